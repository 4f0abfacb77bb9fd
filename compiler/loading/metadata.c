// Answers the inspector's questions about types.
#include "compiler/loading/loader.h"
#include "grammar/parser.h"

const MethodTable *loader_parse_type(Loader *loader, const Scope *scope, const char *text) {
    Symbols *symbols = loader->symbols;
    const char *declaration = arena_format(symbols->arena, "%s field;", text);
    const Source *source = source_add_encoded(symbols->sources, "<type>", declaration, strlen(declaration));
    Diagnostics diagnostics = {.arena = symbols->arena};
    Parser parser = {.arena = symbols->arena, .names = symbols->names, .diagnostics = &diagnostics};
    const Syntax *members = parser_parse(&parser, PARSE_MEMBERS, source);
    if (syntax_count(members) != 1 || syntax_at(members, 0)->kind != SYNTAX_FIELD) return NULL;
    Type *type = scope_resolve_type(scope, syntax_at(members, 0)->as.field.type, &diagnostics);
    bool is_real = !diagnostics.errors.count && !type_is_erroneous(type) && !type->is_open;
    return is_real && !type_is(type, KNOWN_VOID) ? loader_table(loader, type) : NULL;
}

static void list_fields(Loader *loader, Type *type, TypeMetadata *metadata, Arena *arena) {
    MemberList fields = type_fields(type);
    VECTOR_EACH (field, fields) {
        const MethodTable *table = loader_table(loader, field->type);
        if (member_is_static(field))
            VECTOR_PUSH(arena, &metadata->statics, (Field){field->name, table->storage, table, 0});
        else
            VECTOR_PUSH(arena, &metadata->field_types, table);
    }
}

static void list_methods(Type *type, TypeMetadata *metadata, Arena *arena) {
    MemberList members = type_members(type);
    VECTOR_EACH (member, members) {
        if (member->kind != MEMBER_METHOD) continue;
        VECTOR_PUSH(arena, &metadata->methods, member_display(member));
        metadata->new_virtual_count += member_is_virtual(member) && !member_has(member, MODIFIER_OVERRIDE) &&
                                       (member->role != ROLE_DESTRUCTOR || !type_base(type));
    }
}

TypeMetadata loader_metadata(Loader *loader, const MethodTable *table, Arena *arena) {
    TypeMetadata metadata = {0};
    Type *type = loader_type_of(table);
    if (!type) return metadata;
    if (type->kind == TYPE_BUFFER) {
        VECTOR_PUSH(arena, &metadata.field_types, loader_table(loader, type->element));
        return metadata;
    }
    TypeList interfaces = type_interfaces(type);
    VECTOR_EACH (interface, interfaces) VECTOR_PUSH(arena, &metadata.interfaces, loader_table(loader, interface));
    const TypeDefinition *definition = type->definition;
    if (!definition) return metadata;
    if (!definition->is_library && definition->span.start)
        metadata.file = source_at(loader->symbols->sources, definition->span.start)->path;
    if (type->kind != TYPE_ENUM) list_fields(loader, type, &metadata, arena);
    list_methods(type, &metadata, arena);
    return metadata;
}
