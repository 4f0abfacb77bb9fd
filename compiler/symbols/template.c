// Templates, and the members of anonymous types, structs and the entry point that are written with them.
#include "compiler/symbols/template.h"

#include "grammar/parser.h"

void template_alias(Template *template, const char *name, Type *type) {
    Arena *arena = template->symbols->arena;
    Alias *alias = ARENA_NEW(arena, Alias);
    alias->target.type = type;
    map_put(arena, &template->scope->imports->aliases, name_of(template->symbols->names, name), NULL, alias);
}

Template template_begin(TypeDefinition *owner) {
    Symbols *symbols = definition_symbols(owner);
    Template template = {.symbols = symbols, .owner = owner};
    template.scope = scope_of_imports(library_root_scope(symbols), symbols->global, (Imports){0});
    template.scope->within = owner;
    template_alias(&template, "Self", owner->type);
    return template;
}

Name template_spell(Template *template, Name name) {
    Symbols *symbols = template->symbols;
    Name placeholder = name_of(symbols->names, arena_format(symbols->arena, "Name%u", template->placeholders.count));
    map_put(symbols->arena, &template->placeholders, placeholder, NULL, name);
    return placeholder;
}

static void replace_placeholders(const Syntax *node, const Map *placeholders) {
    if (!node) return;
    if (node->name) ((Syntax *)node)->name = map_get(placeholders, node->name, NULL) ?: node->name;
    SyntaxChildren children = syntax_children(node);
    VECTOR_EACH (child, children) replace_placeholders(child, placeholders);
}

MemberList template_finish(Template *template) {
    Symbols *symbols = template->symbols;
    Source *source = source_add(symbols->sources, "<synthesised>", template->text.items, (size_t) template->text.count);
    source->is_library = true;
    Parser parser = {.arena = symbols->arena, .names = symbols->names, .diagnostics = symbols->diagnostics};
    const Syntax *declarations = parser_parse(&parser, PARSE_MEMBERS, source);
    replace_placeholders(declarations, &template->placeholders);

    MemberList members = {0};
    SYNTAX_EACH (declaration, declarations) member_declare(template->scope, declaration, &members);
    VECTOR_EACH (member, members) member->is_synthesised = true;
    return members;
}

void template_write_parameters(Template *template, const char *modifier, ParameterList parameters) {
    VECTOR_EACH (parameter, parameters) {
        template_alias(template, arena_format(template->symbols->arena, "T%d", parameter_index), parameter.type);
        WRITE(template, "%s%sT%d %s", parameter_index ? ", " : "", modifier, parameter_index,
              template_spell(template, parameter.name));
    }
}

// Anonymous types. All those with the same property names are instantiations of one generic class.

static void write_anonymous_members(Template *template, ParameterList properties) {
    WRITE(template, "public Self(");
    template_write_parameters(template, "", properties);
    WRITE(template, ") {\n");
    VECTOR_EACH (property, properties) WRITE(template, "this.%1$s = %1$s;\n", template_spell(template, property.name));
    WRITE(template, "}\n");
    VECTOR_EACH (property, properties)
        WRITE(template, "public T%d %s { get; }\n", property_index, template_spell(template, property.name));
    WRITE(template, "public override bool Equals(object obj) => obj is Self && " SYNTHESISED
                    ".FieldsEqual<Self>(this, (Self)obj);\n"
                    "public override int GetHashCode() => " SYNTHESISED ".FieldsHash<Self>(this);\n"
                    "public override string ToString() { string text = \"{\";\n");
    VECTOR_EACH (property, properties)
        WRITE(template, "text = text + \"%s %s = \" + this.%s;\n", property_index ? "," : "", property.name,
              template_spell(template, property.name));
    WRITE(template, "return text + \" }\"; }\n");
}

static TypeDefinition *declare_anonymous(Symbols *symbols, const Name *names, int count) {
    Arena *arena = symbols->arena;
    TypeList parameters = {0};
    ParameterList properties = {0};
    for (int i = 0; i < count; i++) {
        Name name = name_of(symbols->names, arena_format(arena, "<%s>j__TPar", names[i]));
        VECTOR_PUSH(arena, &parameters, type_new_parameter(symbols, name, i, 0));
        VECTOR_PUSH(arena, &properties, (Parameter){.name = names[i], .type = parameters.items[i]});
    }
    TypeDefinition header = {.name = name_of(symbols->names, arena_format(arena, "<>f__AnonymousType%d",
                                                                          symbols->tables->anonymous_count++)),
                             .modifiers = MODIFIER_SEALED,
                             .is_anonymous = true,
                             .namespace = symbols->global};
    TypeDefinition *definition = definition_new(symbols, header, TYPE_CLASS, parameters);
    definition->details->has_members = true;

    Template template = template_begin(definition);
    write_anonymous_members(&template, properties);
    MemberList members = template_finish(&template);
    VECTOR_EACH (member, members) definition_add_member(definition, member);
    return definition;
}

Type *type_anonymous(Symbols *symbols, TypeList types, const Name *names) {
    void **slot = types.count ? symbols_intern(symbols, symbols, names, types.count)
                              : symbols_intern(symbols, symbols, &symbols, 1);
    if (!*slot) *slot = declare_anonymous(symbols, names, types.count);
    return type_instantiate(*slot, types);
}

// Members that no lookup finds.

static Member *synthesise_struct_override(TypeDefinition *definition, Member *inherited) {
    bool is_equals = name_is(inherited->name, "Equals");
    Member **method = is_equals ? &definition->details->default_equals : &definition->details->default_hash;
    if (*method) return *method;
    Template template = template_begin(definition);
    if (is_equals)
        WRITE(&template, "public override readonly bool Equals(object obj) =>\n"
                         "    obj is Self && " SYNTHESISED ".FieldsEqual<Self>(this, (Self)obj);");
    else
        WRITE(&template, "public override readonly int GetHashCode() => " SYNTHESISED ".FieldsHash<Self>(this);");
    return *method = template_finish(&template).items[0];
}

Member *member_struct_default(Type *type, Member *inherited) {
    return member_instantiate(synthesise_struct_override(type->definition, inherited), type->arguments);
}

Member *synthesise_entry(Member *main) {
    Template template = template_begin(main->owner->definition);

    bool is_task = type_is(main->type, KNOWN_TASK) || type_is(main->type, KNOWN_TASK_OF);
    bool has_status = type_is(main->type, KNOWN_INT) || type_is(main->type, KNOWN_TASK_OF);
    const char *call = arena_format(template.symbols->arena, "Self.%s(%s)%s", template_spell(&template, main->name),
                                    main->parameters.count ? "args" : "", is_task ? ".GetAwaiter().GetResult()" : "");
    // Catching lets `finally` blocks run, since the session goes on and needs its locks and files back.
    if (template.symbols->tables->session)
        WRITE(&template,
              "static void Entry(%s) { try { %s%s; } catch (Exception e) { VirtualMachine.ReportUnhandled(e); } }",
              main->parameters.count ? "string[] args" : "", has_status ? "VirtualMachine.ExitCode = " : "", call);
    else
        WRITE(&template, "static int Entry(string[] args) { %s%s; %s}", has_status ? "return " : "", call,
              has_status ? "" : "return VirtualMachine.ExitCode; ");
    Member *entry = template_finish(&template).items[0];
    entry->name = name_of(template.symbols->names, "<Entry>$");
    return entry;
}
