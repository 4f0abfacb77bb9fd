// Symbols as C# writes them, for messages.
#include "compiler/symbols/internal.h"

#include <ctype.h>

static const char *const keywords[KNOWN_COUNT] = {
#define KNOWN(name, namespace, type, arity, keyword) [KNOWN_##name] = keyword,
#include "compiler/symbols/known_types.def"
#undef KNOWN
};

void text_append(Arena *arena, TextBuffer *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *piece = arena_format_list(arena, format, arguments);
    va_end(arguments);
    do VECTOR_PUSH(arena, text, *piece);
    while (*piece++);
    text->count--; // The terminator stays, and the next piece overwrites it.
}

const char *modifier_display(Arena *arena, Modifiers modifiers) {
#define MODIFIER_TEXT(name) #name,
    static const char *const names[] = {MODIFIER_NAMES(MODIFIER_TEXT)};
#undef MODIFIER_TEXT
    TextBuffer text = {0};
    for (int bit = 0; bit < COUNT_OF(names); bit++)
        if (modifiers >> bit & 1) text_append(arena, &text, "%s%s", text.count ? " " : "", names[bit]);
    VECTOR_EACH (letter, text) text.items[letter_index] = (char)tolower(letter);
    return text.items;
}

const char *namespace_display(const Namespace *namespace) { return namespace->contents->full_name; }

// A pair of pairs of pairs doubles its name at each step, so arguments deeper than this are left out.
enum { DEEPEST_SHOWN = 8 };

static const char *display(Type *type, int depth);

static const char *list_display(TypeList types, const Name *names, const char *open, const char *close, int depth) {
    if (!types.count) return "";
    Arena *arena = types.items[0]->symbols->arena;
    TextBuffer text = {0};
    VECTOR_EACH (type, types) {
        text_append(arena, &text, "%s%s", type_index ? ", " : open, display(type, depth + 1));
        if (names && names[type_index]) text_append(arena, &text, " %s", names[type_index]);
    }
    text_append(arena, &text, "%s", close);
    return text.items;
}

// The outermost array's brackets come first: an `int[][,]` holds `int[,]`s.
static const char *array_display(Type *type, int depth) {
    Arena *arena = type->symbols->arena;
    TextBuffer brackets = {0};
    for (; type->kind == TYPE_ARRAY; type = type->element) {
        text_append(arena, &brackets, "[");
        for (int i = 1; i < type->rank; i++) text_append(arena, &brackets, ",");
        text_append(arena, &brackets, "]");
    }
    return arena_format(arena, "%s%s", display(type, depth), brackets.items);
}

static const char *anonymous_display(Type *type, int depth) {
    Name names[type->arguments.count + 1];
    VECTOR_EACH (parameter, type_member(type, ".ctor", -1)->parameters) names[parameter_index] = parameter.name;
    return arena_format(type->symbols->arena, "<anonymous type%s>",
                        list_display(type->arguments, names, ": ", "", depth));
}

static const char *display(Type *type, int depth) {
    Arena *arena = type->symbols->arena;
    if (keywords[type->known]) return keywords[type->known];
    if (type->kind == TYPE_ERROR) return "?";
    if (type->kind == TYPE_PARAMETER) return type->name;
    if (depth > DEEPEST_SHOWN) return "...";
    if (type->kind == TYPE_ARRAY) return array_display(type, depth);
    if (type->kind == TYPE_BUFFER) return arena_format(arena, "%s[%d]", display(type->element, depth), type->length);
    if (type_is(type, KNOWN_NULLABLE)) return arena_format(arena, "%s?", display(type_first_argument(type), depth));
    if (type_tuple_elements(type).count > 1)
        return list_display(type_tuple_elements(type), type->element_names, "(", ")", depth);
    if (type->definition->is_anonymous) return anonymous_display(type, depth);

    Type *outer = type_outer(type);
    return arena_format(arena, "%s%s%s%s%s", outer ? display(outer, depth) : "", outer ? "." : "",
                        type->definition->name,
                        list_display(types_last(type->arguments, type->definition->arity), NULL, "<", ">", depth),
                        session_has_replaced(type->definition) ? "#old" : "");
}

const char *type_display(Type *type) { return display(type, 0); }

static const char *parameters_display(Member *member) {
    Arena *arena = member->owner->symbols->arena;
    TextBuffer text = {0};
    VECTOR_EACH (parameter, member->parameters) {
        Modifiers shown = parameter.modifiers & (MODIFIER_REF | MODIFIER_OUT | MODIFIER_IN | MODIFIER_PARAMS);
        text_append(arena, &text, "%s%s%s%s", parameter_index ? ", " : "", shown ? modifier_display(arena, shown) : "",
                    shown ? " " : "", type_display(parameter.type));
    }
    return text.count ? text.items : "";
}

static const char *method_name_display(Member *method) {
    Arena *arena = method->owner->symbols->arena;
    if (method->role == ROLE_CONSTRUCTOR || method->role == ROLE_STATIC_CONSTRUCTOR)
        return method->owner->definition->name;
    if (method->role == ROLE_DESTRUCTOR) return arena_format(arena, "~%s", method->owner->definition->name);
    if (method->role != ROLE_OPERATOR) return method->name;
    TokenKind token = method->syntax->token;
    if (token != TOKEN_IMPLICIT && token != TOKEN_EXPLICIT)
        return arena_format(arena, "operator %s", token_text(token));
    return arena_format(arena, "%s operator %s", token_text(token), type_display(method->type));
}

const char *member_display(Member *member) {
    Arena *arena = member->owner->symbols->arena;
    if (member->role == ROLE_LAMBDA) return "lambda expression";
    Member *property = member_property(member);
    if (property && member->kind == MEMBER_FIELD) return member_display(property);
    if (property)
        return arena_format(arena, "%s.%.*s", member_display(property), (int)strcspn(member->name, "_"), member->name);

    bool is_free = member->role == ROLE_LOCAL_FUNCTION || name_is(member->owner->definition->name, ENTRY_CLASS);
    const char *owner = is_free ? "" : arena_format(arena, "%s.", type_display(member->owner));
    if (member->links->interface) owner = arena_format(arena, "%s%s.", owner, type_display(member->links->interface));
    if (member->kind == MEMBER_METHOD)
        return arena_format(arena, "%s%s%s(%s)", owner, method_name_display(member),
                            list_display(types_last(member->arguments, member->arity), NULL, "<", ">", 0),
                            parameters_display(member));
    if (member->parameters.count) return arena_format(arena, "%sthis[%s]", owner, parameters_display(member));
    return arena_format(arena, "%s%s", owner, member->name);
}
