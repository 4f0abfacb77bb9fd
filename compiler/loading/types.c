// Describes types to the VM, and finds where their fields are.
#include "compiler/binding/binding.h"
#include "compiler/loading/loader.h"

enum { LAYOUT_KIND_SEQUENTIAL = 0 };

Storage loader_storage(Type *type) {
    static const Storage primitives[] = {
        [KNOWN_BOOL] = STORAGE_BOOL, [KNOWN_CHAR] = STORAGE_CHAR,  [KNOWN_SBYTE] = STORAGE_I8,
        [KNOWN_BYTE] = STORAGE_U8,   [KNOWN_SHORT] = STORAGE_I16,  [KNOWN_USHORT] = STORAGE_U16,
        [KNOWN_INT] = STORAGE_I32,   [KNOWN_UINT] = STORAGE_U32,   [KNOWN_LONG] = STORAGE_I64,
        [KNOWN_ULONG] = STORAGE_U64, [KNOWN_NINT] = STORAGE_NINT,  [KNOWN_NUINT] = STORAGE_NUINT,
        [KNOWN_FLOAT] = STORAGE_F32, [KNOWN_DOUBLE] = STORAGE_F64,
    };
    if (type->kind == TYPE_ENUM) type = type_enum_underlying(type);
    if (type_is_primitive(type)) return primitives[type->known];
    return type->kind == TYPE_STRUCT || type->kind == TYPE_BUFFER ? STORAGE_STRUCT : STORAGE_OBJECT;
}

static Field describe_variable(Loader *loader, const char *name, Type *type, RefKind ref) {
    Storage storage = ref == REF_NONE ? loader_storage(type) : STORAGE_INTERIOR;
    return (Field){name, storage, storage == STORAGE_STRUCT ? loader_table(loader, type) : NULL, 0};
}

static FieldKind field_kind(const Member *field) {
    if (!member_is_static(field)) return FIELD_INSTANCE;
    return attribute_find(field->attributes, "ThreadStatic") ? FIELD_THREAD_STATIC : FIELD_STATIC;
}

static Field *describe_fields(Loader *loader, MemberList members, FieldKind kind, int *count) {
    VECTOR(Field) fields = {0};
    VECTOR_EACH (member, members)
        if (field_kind(member) == kind)
            VECTOR_PUSH(loader->arena, &fields, describe_variable(loader, member->name, member->type, member->ref));
    *count = fields.count;
    return fields.items;
}

static void record_fields(Loader *loader, Type *owner, FieldKind kind, const Field *laid_out) {
    VECTOR_EACH (member, type_fields(owner)) {
        if (field_kind(member) != kind) continue;
        FieldPlace *place = ARENA_NEW(loader->arena, FieldPlace);
        *place = (FieldPlace){.kind = kind, .offset = (laid_out++)->offset};
        map_put(loader->arena, &loader->fields, member->definition, owner, place);
    }
}

static int64_t layout_argument(Type *type, const Syntax *attribute, const char *name, int position) {
    const Constant *value = binding_attribute_argument(type_parts(type).items[0].scope, attribute, name, position);
    return value ? value->integer : 0;
}

static void describe_layout(Type *type, TypeDescription *description) {
    description->is_sequential = type->kind == TYPE_STRUCT && !type_is_tuple(type);
    const Syntax *attribute = type_attribute(type, "StructLayout");
    if (!attribute) return;
    description->is_sequential = layout_argument(type, attribute, "layoutKind", 0) == LAYOUT_KIND_SEQUENTIAL;
    description->pack = (uint32_t)layout_argument(type, attribute, "Pack", -1);
    description->minimum_size = (uint32_t)layout_argument(type, attribute, "Size", -1);
}

static void describe_instance(Loader *loader, Type *type, TypeDescription *description) {
    MemberList fields = type_fields(type);
    description->fields = describe_fields(loader, fields, FIELD_INSTANCE, &description->field_count);
    description->thread_statics =
        describe_fields(loader, fields, FIELD_THREAD_STATIC, &description->thread_static_count);
    description->has_initialiser = type_static_constructor(type) != NULL;
    describe_layout(type, description);
}

static void describe_enum(Loader *loader, Type *type, TypeDescription *description) {
    MemberList members = type_fields(type);
    description->kind = TABLE_ENUM;
    description->is_flags = type_attribute(type, "Flags") != NULL;
    description->members = ARENA_ARRAY(loader->arena, EnumMember, members.count);
    VECTOR_EACH (member, members) {
        uint64_t value = (uint64_t)binding_constant_value(member)->constant->integer;
        description->members[description->member_count++] = (EnumMember){member->name, value};
    }
}

static void describe_buffer(Loader *loader, Type *type, TypeDescription *description) {
    Field element = describe_variable(loader, "element", type->element, REF_NONE);
    description->kind = TABLE_STRUCT;
    description->name = "InlineArray";
    description->is_sequential = true;
    description->fields = arena_copy(loader->arena, &element, sizeof element);
    description->field_count = 1;
    description->inline_length = (uint32_t)type->length;
}

static void describe_definition(Type *type, TypeDescription *description) {
    const TypeDefinition *definition = type->definition;
    const Namespace *namespace = definition->namespace;
    description->name = definition->name;
    description->namespace_name = namespace && namespace->outer ? namespace_display(namespace) : NULL;
    description->arity = definition->arity;
    description->is_sealed = (definition->modifiers & (MODIFIER_SEALED | MODIFIER_STATIC)) != 0;
    description->is_abstract = (definition->modifiers & (MODIFIER_ABSTRACT | MODIFIER_STATIC)) != 0;
    description->is_ref_struct = type_is_ref_struct(type);
    description->is_library = definition->is_library;
}

static TypeDescription describe(Loader *loader, Type *type) {
    Type *base = type->kind == TYPE_BUFFER ? type_known(loader->symbols, KNOWN_VALUE_TYPE) : type_base(type);
    TypeDescription description = {
        .symbol = type, .base = base ? loader_table(loader, base) : NULL, .storage = loader_storage(type)};
    if (type->definition) describe_definition(type, &description);
    switch (type->kind) {
    case TYPE_CLASS:
        description.kind = type_is(type, KNOWN_STRING) ? TABLE_STRING : TABLE_CLASS;
        description.has_finalizer = base && (description.base->is.has_finalizer || type_member(type, "Finalize", 0));
        describe_instance(loader, type, &description);
        break;
    case TYPE_STRUCT:
        description.kind = type_is_primitive(type) ? TABLE_PRIMITIVE : TABLE_STRUCT;
        if (type_is(type, KNOWN_NULLABLE)) description.element = loader_table(loader, type_first_argument(type));
        describe_instance(loader, type, &description);
        break;
    case TYPE_INTERFACE:
        description.kind = TABLE_INTERFACE;
        describe_instance(loader, type, &description);
        break;
    case TYPE_ARRAY:
        description.kind = TABLE_ARRAY;
        description.element = loader_table(loader, type->element);
        description.rank = type->rank;
        break;
    case TYPE_DELEGATE: description.kind = TABLE_CLASS; break;
    case TYPE_ENUM: describe_enum(loader, type, &description); break;
    case TYPE_BUFFER: describe_buffer(loader, type, &description); break;
    case TYPE_PARAMETER: description.name = type->name; break; // Only `typeof(List<>)` shows one.
    case TYPE_ERROR: UNREACHABLE();
    }
    return description;
}

const MethodTable *loader_table(Loader *loader, Type *type) {
    type = type->canonical;
    const MethodTable *table = map_get(&loader->tables, type, NULL);
    if (table) return table;

    TypeDescription description = describe(loader, type);
    table = method_table_create(loader->vm, &description);
    map_put(loader->arena, &loader->tables, type, NULL, table);
    if (type->definition && table->is.field_count) record_fields(loader, type, FIELD_INSTANCE, table->is.fields);
    if (table->is.thread_static_count) record_fields(loader, type, FIELD_THREAD_STATIC, table->is.thread_statics);
    return table;
}

const FieldPlace *loader_field(Loader *loader, Type *owner, Member *definition) {
    owner = owner->canonical;
    FieldPlace *place = map_get(&loader->fields, definition, owner);
    if (place) return place;
    if (field_kind(definition) != FIELD_STATIC) {
        loader_table(loader, owner);
        return map_get(&loader->fields, definition, owner);
    }

    Type *type = type_substitute(definition->type, owner->arguments);
    Field field = describe_variable(loader, definition->name, type, REF_NONE);
    place = ARENA_NEW(loader->arena, FieldPlace);
    void *address = vm_new_static(loader->vm, loader_table(loader, owner), field.name, field.storage, field.table);
    *place = (FieldPlace){FIELD_STATIC, 0, address};
    map_put(loader->arena, &loader->fields, definition, owner, place);
    return place;
}

static int depth_of(Loader *loader, Type *type) {
    if (!type->element && !type->arguments.count) return 0;
    const int *known = map_get(&loader->depths, type, NULL);
    if (known) return *known;
    int depth = 1 + (type->element ? depth_of(loader, type->element) : loader_nesting_depth(loader, type->arguments));
    map_put(loader->arena, &loader->depths, type, NULL, arena_copy(loader->arena, &depth, sizeof depth));
    return depth;
}

int loader_nesting_depth(Loader *loader, TypeList arguments) {
    int deepest = 0;
    VECTOR_EACH (argument, arguments) {
        int depth = depth_of(loader, argument);
        if (depth > deepest) deepest = depth;
    }
    return deepest;
}
