// Members that the language writes for the programmer. Each is formatted as C#, parsed, and bound like any other.
// The text is read in a scope of the library's, so that no name in a script changes its meaning; it reaches the
// script's types through aliases, of which `Self` is always one.
#include "compiler/symbols/check.h"
#include "grammar/parser.h"

#define SYNTHESISED "System.Runtime.CompilerServices.Synthesised"

typedef struct {
    Symbols *symbols;
    TypeDefinition *owner;
    Scope *scope;
    TextBuffer text;
    Name unspellable; // What the identifier `Unspellable` stands for: a name such as "<Clone>$".
} Template;

#define WRITE(template, ...) text_append((template)->symbols->arena, &(template)->text, __VA_ARGS__)

static void add_alias(Template *template, const char *name, Type *type) {
    Arena *arena = template->symbols->arena;
    Alias *alias = ARENA_NEW(arena, Alias);
    alias->target.type = type;
    map_put(arena, &template->scope->imports->aliases, name_of(template->symbols->names, name), NULL, alias);
}

static Template template_begin(TypeDefinition *owner) {
    Symbols *symbols = definition_symbols(owner);
    Template template = {.symbols = symbols, .owner = owner};
    template.scope = scope_of_imports(scope_of_file(symbols, true, (Imports){0}), symbols->global, (Imports){0});
    template.scope->within = owner;
    add_alias(&template, "Self", owner->type);
    return template;
}

static void rename_all(const Syntax *node, Name from, Name to) {
    if (!node) return;
    if (node->name == from) ((Syntax *)node)->name = to;
    SyntaxChildren children = syntax_children(node);
    VECTOR_EACH (child, children) rename_all(child, from, to);
}

static MemberList template_finish(Template *template) {
    Symbols *symbols = template->symbols;
    Source *source = source_add(symbols->sources, "<synthesised>", template->text.items, (size_t) template->text.count);
    source->is_library = true;
    Parser parser = {.arena = symbols->arena, .names = symbols->names, .diagnostics = symbols->diagnostics};
    const Syntax *declarations = parser_parse(&parser, PARSE_MEMBERS, source, 0, source->length);
    if (template->unspellable) rename_all(declarations, name_of(symbols->names, "Unspellable"), template->unspellable);

    MemberList members = {0};
    SYNTAX_EACH (declaration, declarations) member_declare(template->scope, declaration, &members);
    VECTOR_EACH (member, members) member->is_synthesised = true;
    return members;
}

// Records.

static Syntax *syntax_for(Arena *arena, SyntaxKind kind, Name name, const Syntax *origin) {
    Syntax *node = syntax_new(arena, kind, origin->span);
    node->name = name;
    node->name_span = origin->name_span;
    return node;
}

// `public T Name { get; init; } = Name;`, placed where the parameter is, since its type is the script's own text.
static const Syntax *positional_property(TypeDefinition *record, const Syntax *parameter, Modifiers modifiers) {
    Symbols *symbols = definition_symbols(record);
    Arena *arena = symbols->arena;
    bool is_mutable = record->type->kind == TYPE_STRUCT && !definition_has(record, MODIFIER_READONLY);
    Syntax *accessors = syntax_new(arena, SYNTAX_LIST, parameter->span);
    accessors =
        syntax_append(arena, accessors, syntax_for(arena, SYNTAX_ACCESSOR, name_of(symbols->names, "get"), parameter));
    accessors = syntax_append(
        arena, accessors,
        syntax_for(arena, SYNTAX_ACCESSOR, name_of(symbols->names, is_mutable ? "set" : "init"), parameter));
    Syntax *property = syntax_for(arena, SYNTAX_PROPERTY, parameter->name, parameter);
    property->modifiers = modifiers;
    property->as.property.type = parameter->as.parameter.type;
    property->as.property.accessors = accessors;
    property->as.property.initializer = syntax_for(arena, SYNTAX_NAME, parameter->name, parameter);
    return property;
}

static bool is_readable_data(const Member *member) {
    return !member_is_static(member) &&
           (member->kind == MEMBER_FIELD || (member->kind == MEMBER_PROPERTY && member->links->getter));
}

void synthesise_positional_properties(TypeDefinition *record) {
    Member *constructor = record->details->primary_constructor;
    VECTOR_EACH (parameter, constructor->parameters) {
        Member *existing = type_find_accessible(record->type, parameter.name, record);
        bool overrides = existing && existing->owner != record->type && existing->kind == MEMBER_PROPERTY &&
                         member_has(existing, MODIFIER_ABSTRACT);
        if (existing && !overrides) {
            if (!is_readable_data(existing) ||
                !(type_same(existing->type, parameter.type) || type_is_erroneous(parameter.type)))
                REPORT(record->type->symbols, parameter.syntax->name_span, POSITIONAL_MEMBER_MISMATCH,
                       member_display(existing), type_display(parameter.type));
            continue;
        }
        MemberList members = {0};
        Modifiers modifiers = MODIFIER_PUBLIC | (overrides ? MODIFIER_OVERRIDE : 0);
        member_declare(constructor->scope, positional_property(record, parameter.syntax, modifiers), &members);
        VECTOR_EACH (member, members) definition_add_member(record, member);
    }
}

// The modifiers of a member that derived records override.
static const char *overridable(const Template *template, const Type *base, bool is_public) {
    if (base) return is_public ? "public override" : "protected override";
    if (definition_has(template->owner, MODIFIER_SEALED)) return is_public ? "public" : "private";
    return is_public ? "public virtual" : "protected virtual";
}

static void write_struct_equality(Template *template) {
    WRITE(template, "public readonly bool Equals(Self other) => " SYNTHESISED ".FieldsEqual<Self>(this, other);\n"
                    "public override readonly bool Equals(object obj) => obj is Self && this.Equals((Self)obj);\n"
                    "public override readonly int GetHashCode() => " SYNTHESISED ".FieldsHash<Self>(this);\n"
                    "public static bool operator ==(Self left, Self right) => left.Equals(right);\n");
}

static void write_class_equality(Template *template, const Type *base) {
    WRITE(template, "%s Type EqualityContract => typeof(Self);\n", overridable(template, base, false));
    WRITE(template,
          "%s bool Equals(Self other) => (object)this == (object)other || %s && " SYNTHESISED
          ".FieldsEqual<Self>(this, other);\n",
          overridable(template, NULL, true),
          base ? "base.Equals((Base)other)"
               : "(object)other != null && (object)this.EqualityContract == (object)other.EqualityContract");
    if (base) WRITE(template, "public sealed override bool Equals(Base other) => this.Equals((object)other);\n");
    WRITE(template,
          "public override bool Equals(object obj) => this.Equals(obj as Self);\n"
          "public override int GetHashCode() => %s * 31 + " SYNTHESISED ".FieldsHash<Self>(this);\n"
          "public static bool operator ==(Self left, Self right) =>\n"
          "    (object)left == (object)right || (object)left != null && left.Equals(right);\n",
          base ? "base.GetHashCode()" : "this.EqualityContract.GetHashCode()");
}

static void write_copying(Template *template, const Type *base) {
    template->unspellable = name_of(template->symbols->names, "<Clone>$");
    WRITE(template, "%s Self(Self original) %s { " SYNTHESISED ".CopyFields<Self>(this, original); }\n",
          definition_has(template->owner, MODIFIER_SEALED) ? "private" : "protected",
          base ? ": base((Base)original)" : "");
    if (definition_has(template->owner, MODIFIER_ABSTRACT))
        WRITE(template, "public abstract %s Self Unspellable();\n", base ? "override" : "");
    else
        WRITE(template, "%s Self Unspellable() => new Self(this);\n", overridable(template, base, true));
}

static bool inherits_sealed_to_string(Type *base) {
    if (!base) return false;
    Member *to_string = type_member(type_known(base->symbols, KNOWN_OBJECT), "ToString", 0);
    return member_has(member_find_override(base, to_string), MODIFIER_SEALED);
}

static void write_printing(Template *template, Type *base) {
    WRITE(template, "%s bool PrintMembers(System.Text.StringBuilder builder) {\n", overridable(template, base, false));
    int printed = 0;
    VECTOR_EACH (member, template->owner->details->members) {
        if (!member_has(member, MODIFIER_PUBLIC) || member_has(member, MODIFIER_OVERRIDE) ||
            !is_readable_data(member) || member->parameters.count)
            continue;
        if (base && !printed) WRITE(template, "if (base.PrintMembers(builder)) builder.Append(\", \");\n");
        WRITE(template, "builder.Append(\"%s%s = \");\n", printed++ ? ", " : "", member->name);
        if (type_is_value(member->type))
            WRITE(template, "builder.Append(this.@%s.ToString());\n", member->name);
        else
            WRITE(template, "builder.Append((object)this.@%s);\n", member->name);
    }
    WRITE(template, "return %s; }\n", printed ? "true" : base ? "base.PrintMembers(builder)" : "false");
    if (inherits_sealed_to_string(base)) return;
    WRITE(template,
          "public override string ToString() {\n"
          "    var builder = new System.Text.StringBuilder();\n"
          "    builder.Append(\"%s { \");\n"
          "    if (this.PrintMembers(builder)) builder.Append(\" \");\n"
          "    return builder.Append(\"}\").ToString(); }\n",
          template->owner->name);
}

// Writes "T0 @a, T1 @b".
static void write_parameters(Template *template, const char *modifier, ParameterList parameters) {
    VECTOR_EACH (parameter, parameters) {
        add_alias(template, arena_format(template->symbols->arena, "T%d", parameter_index), parameter.type);
        WRITE(template, "%s%sT%d @%s", parameter_index ? ", " : "", modifier, parameter_index, parameter.name);
    }
}

static void write_deconstruct(Template *template, ParameterList parameters) {
    WRITE(template, "public void Deconstruct(");
    write_parameters(template, "out ", parameters);
    WRITE(template, ") {\n");
    VECTOR_EACH (parameter, parameters) WRITE(template, "@%s = this.@%s;\n", parameter.name, parameter.name);
    WRITE(template, "}\n");
}

// The programmer may write most of a record's members, but not the ones that only pass a call on to those.
static bool is_replaceable(const Member *member) {
    return member->role != ROLE_OPERATOR && !(name_is(member->name, "Equals") && member_has(member, MODIFIER_OVERRIDE));
}

static void add_unless_written(TypeDefinition *record, Member *member) {
    MemberList homonyms = type_members_named(record->type, member->name);
    VECTOR_EACH (written, homonyms) {
        if (!member_matches(written, member)) continue;
        if (is_replaceable(member))
            check_record_member(written, member);
        else
            REPORT(record->type->symbols, written->span, MEMBER_REPEATED, member_display(written));
        return;
    }
    definition_add_member(record, member);
}

void synthesise_record_members(TypeDefinition *record) {
    Template template = template_begin(record);
    Type *base = type_base(record->type);
    if (type_has(base, MODIFIER_RECORD))
        add_alias(&template, "Base", base);
    else
        base = NULL;

    if (record->type->kind == TYPE_STRUCT) {
        write_struct_equality(&template);
    } else {
        write_class_equality(&template, base);
        write_copying(&template, base);
    }
    WRITE(&template, "public static bool operator !=(Self left, Self right) => !(left == right);\n");
    write_printing(&template, base);
    Member *constructor = record->details->primary_constructor;
    if (constructor && constructor->parameters.count) write_deconstruct(&template, constructor->parameters);

    MemberList members = template_finish(&template);
    VECTOR_EACH (member, members) add_unless_written(record, member);
}

// Anonymous types. All those with the same property names are instantiations of one generic class.

static void write_anonymous_members(Template *template, ParameterList properties) {
    WRITE(template, "public Self(");
    write_parameters(template, "", properties);
    WRITE(template, ") {\n");
    VECTOR_EACH (property, properties) WRITE(template, "this.@%s = @%s;\n", property.name, property.name);
    WRITE(template, "}\n");
    VECTOR_EACH (property, properties) WRITE(template, "public T%d @%s { get; }\n", property_index, property.name);
    WRITE(template, "public override bool Equals(object obj) => obj is Self && " SYNTHESISED
                    ".FieldsEqual<Self>(this, (Self)obj);\n"
                    "public override int GetHashCode() => " SYNTHESISED ".FieldsHash<Self>(this);\n"
                    "public override string ToString() { string text = \"{\";\n");
    VECTOR_EACH (property, properties)
        WRITE(template, "text = text + \"%s %s = \" + this.@%s;\n", property_index ? "," : "", property.name,
              property.name);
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

Member *synthesise_struct_override(TypeDefinition *definition, Member *inherited) {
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

Member *synthesise_entry(Member *main) {
    Template template = template_begin(main->owner->definition);
    template.unspellable = main->name;
    bool is_task = type_is(main->type, KNOWN_TASK) || type_is(main->type, KNOWN_TASK_OF);
    bool has_status = type_is(main->type, KNOWN_INT) || type_is(main->type, KNOWN_TASK_OF);
    WRITE(&template, "static int Entry(string[] args) { %sSelf.Unspellable(%s)%s; %s}", has_status ? "return " : "",
          main->parameters.count ? "args" : "", is_task ? ".GetAwaiter().GetResult()" : "",
          has_status ? "" : "return VirtualMachine.ExitCode; ");
    Member *entry = template_finish(&template).items[0];
    entry->name = name_of(template.symbols->names, "<Entry>$");
    return entry;
}
