// The members that C# gives a record. Its properties are declared with it; each of the others is written when its
// name is first looked up, since a script uses few of them.
#include "compiler/symbols/check.h"
#include "compiler/symbols/template.h"

// `public T Name { get; init; } = Name;`, placed where the parameter is, since its type is the script's own text.
static const Syntax *positional_property(TypeDefinition *record, const Syntax *parameter, Modifiers modifiers) {
    Symbols *symbols = definition_symbols(record);
    Arena *arena = symbols->arena;
    bool is_mutable = record->type->kind == TYPE_STRUCT && !definition_has(record, MODIFIER_READONLY);
    Span span = parameter->name_span;
    Syntax *accessors = syntax_new(arena, SYNTAX_LIST, span);
    syntax_append(arena, accessors, syntax_new_named(arena, SYNTAX_ACCESSOR, name_of(symbols->names, "get"), span));
    Name setter = name_of(symbols->names, is_mutable ? "set" : "init");
    syntax_append(arena, accessors, syntax_new_named(arena, SYNTAX_ACCESSOR, setter, span));
    Syntax *property = syntax_new_named(arena, SYNTAX_PROPERTY, parameter->name, span);
    property->modifiers = modifiers;
    property->as.property.type = parameter->as.parameter.type;
    property->as.property.accessors = accessors;
    property->as.property.initializer = syntax_new_named(arena, SYNTAX_NAME, parameter->name, span);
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

// The modifiers of a member that derived records override. Here and below, `base` is NULL unless it is a record.
static const char *overridable(const Template *template, const Type *base, bool is_public) {
    if (base) return is_public ? "public override" : "protected override";
    if (definition_has(template->owner, MODIFIER_SEALED)) return is_public ? "public" : "private";
    return is_public ? "public virtual" : "protected virtual";
}

static bool is_struct(const Template *template) { return template->owner->type->kind == TYPE_STRUCT; }

static void write_contract(Template *template, Type *base) {
    if (!is_struct(template))
        WRITE(template, "%s Type EqualityContract => typeof(Self);", overridable(template, base, false));
}

static void write_equals(Template *template, Type *base) {
    if (is_struct(template)) {
        WRITE(template, "public readonly bool Equals(Self other) => " SYNTHESISED ".FieldsEqual<Self>(this, other);"
                        "public override readonly bool Equals(object obj) => obj is Self && this.Equals((Self)obj);");
        return;
    }
    WRITE(template,
          "%s bool Equals(Self other) =>"
          " (object)this == (object)other || %s && " SYNTHESISED ".FieldsEqual<Self>(this, other);"
          "public override bool Equals(object obj) => this.Equals(obj as Self);",
          overridable(template, NULL, true),
          base ? "base.Equals((Base)other)"
               : "(object)other != null && (object)this.EqualityContract == (object)other.EqualityContract");
    if (base) WRITE(template, "public sealed override bool Equals(Base other) => this.Equals((object)other);");
}

static void write_hash(Template *template, Type *base) {
    if (is_struct(template))
        WRITE(template, "public override readonly int GetHashCode() =>");
    else
        WRITE(template, "public override int GetHashCode() => %s.GetHashCode() * 31 +",
              base ? "base" : "this.EqualityContract");
    WRITE(template, SYNTHESISED ".FieldsHash<Self>(this);");
}

static void write_operators(Template *template, Type *base) {
    (void)base;
    WRITE(template,
          "public static bool operator ==(Self left, Self right) => %s left.Equals(right);"
          "public static bool operator !=(Self left, Self right) => !(left == right);",
          is_struct(template) ? "" : "(object)left == (object)right || (object)left != null &&");
}

static void write_copy_constructor(Template *template, Type *base) {
    if (is_struct(template)) return;
    WRITE(template, "%s Self(Self original) %s { " SYNTHESISED ".CopyFields<Self>(this, original); }",
          definition_has(template->owner, MODIFIER_SEALED) ? "private" : "protected",
          base ? ": base((Base)original)" : "");
}

static void write_clone(Template *template, Type *base) {
    if (is_struct(template)) return;
    Name name = template_spell(template, name_of(template->symbols->names, "<Clone>$"));
    if (definition_has(template->owner, MODIFIER_ABSTRACT))
        WRITE(template, "public abstract %s Self %s();", base ? "override" : "", name);
    else
        WRITE(template, "%s Self %s() => new Self(this);", overridable(template, base, true), name);
}

static bool is_printed(const Member *member) {
    return member_has(member, MODIFIER_PUBLIC) && !member_has(member, MODIFIER_OVERRIDE) && is_readable_data(member) &&
           !member->parameters.count;
}

static void write_print_members(Template *template, Type *base) {
    WRITE(template, "%s bool PrintMembers(System.Text.StringBuilder builder) {", overridable(template, base, false));
    int printed = 0;
    VECTOR_EACH (member, template->owner->details->members) {
        if (!is_printed(member)) continue;
        if (base && !printed) WRITE(template, "if (base.PrintMembers(builder)) builder.Append(\", \");");
        WRITE(template, "builder.Append(\"%s%s = \");", printed++ ? ", " : "", member->name);
        WRITE(template,
              type_is_value(member->type) ? "builder.Append(this.%s.ToString());" : "builder.Append((object)this.%s);",
              template_spell(template, member->name));
    }
    const char *inherited = base ? "base.PrintMembers(builder)" : "false";
    WRITE(template, "return %s; }", printed ? "true" : inherited);
}

static void write_to_string(Template *template, Type *base) {
    Member *original = type_member(type_known(template->symbols, KNOWN_OBJECT), "ToString", 0);
    if (base && member_has(member_find_override(base, original), MODIFIER_SEALED)) return;
    WRITE(template,
          "public override string ToString() {"
          "    var builder = new System.Text.StringBuilder();"
          "    builder.Append(\"%s { \");"
          "    if (this.PrintMembers(builder)) builder.Append(\" \");"
          "    return builder.Append(\"}\").ToString();"
          "}",
          template->owner->name);
}

static void write_deconstruct(Template *template, Type *base) {
    (void)base;
    Member *constructor = template->owner->details->primary_constructor;
    if (!constructor || !constructor->parameters.count) return;
    WRITE(template, "public void Deconstruct(");
    template_write_parameters(template, "out ", constructor->parameters);
    WRITE(template, ") {");
    VECTOR_EACH (parameter, constructor->parameters)
        WRITE(template, "%1$s = this.%1$s;", template_spell(template, parameter.name));
    WRITE(template, "}");
}

static const struct {
    void (*write)(Template *template, Type *base);
    const char *names[2]; // Of the members that it writes.
} writers[] = {
    {write_contract, {"EqualityContract", "get_EqualityContract"}},
    {write_equals, {"Equals"}},
    {write_hash, {"GetHashCode"}},
    {write_operators, {"op_Equality", "op_Inequality"}},
    {write_copy_constructor, {".ctor"}},
    {write_clone, {"<Clone>$"}},
    {write_print_members, {"PrintMembers"}},
    {write_to_string, {"ToString"}},
    {write_deconstruct, {"Deconstruct"}},
};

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

void synthesise_record_members(TypeDefinition *record, Name name) {
    for (int i = 0; i < COUNT_OF(writers); i++) {
        if (!(record->details->idle_writers >> i & 1) ||
            !(name_is(writers[i].names[0], name) || name_is(writers[i].names[1], name)))
            continue;
        record->details->idle_writers &= ~(1U << i);

        Template template = template_begin(record);
        Type *base = type_has(type_base(record->type), MODIFIER_RECORD) ? type_base(record->type) : NULL;
        if (base) template_alias(&template, "Base", base);
        writers[i].write(&template, base);
        MemberList members = template.text.count ? template_finish(&template) : (MemberList){0};
        VECTOR_EACH (member, members) add_unless_written(record, member);
    }
}
