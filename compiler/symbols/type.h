// Types. They are interned, and whatever is known of one is worked out when first asked for.
//
// Type parameters are numbered through everything that encloses them, and type arguments are listed the same way:
//
//     class Outer<A> { class Inner<B> { void Method<C>() { void Local<D>() { } } } }      A=0  B=1  C=2  D=3
//
// So substitution is one array lookup, and a synthesised type or method just shares its context's parameters.
#pragma once

#include "base/diagnostics.h"
#include "base/map.h"
#include "grammar/syntax.h"

typedef struct Symbols Symbols;
typedef struct Namespace Namespace;
typedef struct Scope Scope;
typedef struct Type Type;
typedef struct Member Member;
typedef struct Bound Bound;

typedef VECTOR(Type *) TypeList;
typedef VECTOR(Member *) MemberList;

typedef enum {
    KNOWN_NONE,
#define KNOWN(name, ...) KNOWN_##name,
#include "compiler/symbols/known_types.def"
#undef KNOWN
    KNOWN_COUNT
} KnownType;

typedef enum {
    TYPE_CLASS,
    TYPE_STRUCT,
    TYPE_INTERFACE,
    TYPE_ENUM,
    TYPE_DELEGATE,
    TYPE_ARRAY,
    TYPE_PARAMETER,
    TYPE_BUFFER, // A struct of `length` elements, behind a span that lives in a frame.
    TYPE_ERROR,  // Of whatever has been reported already. It converts to anything, so one mistake gives one error.
} TypeKind;

// A class, struct, interface, enum or delegate as declared, with its partial declarations merged.
typedef struct TypeDefinition {
    Name name;
    Modifiers modifiers; // With the default accessibility filled in, and SEALED on value types and delegates.
    bool is_library;
    bool is_tuple; // A `System.ValueTuple` with at least one type parameter.
    bool is_anonymous;
    int arity;                    // Its own type parameters: the last ones of `type->arguments`.
    Type *type;                   // The type as its own members see it.
    Namespace *namespace;         // Also of a nested type.
    struct TypeDefinition *outer; // The type that it is nested in.
    Span span;                    // Of its name.
    struct TypeDetails *details;  // Private to this folder.
} TypeDefinition;

struct Type {
    TypeKind kind;
    KnownType known;   // Also set on instantiations: `Span<int>` is KNOWN_SPAN.
    bool is_open;      // It mentions a type parameter.
    bool is_erroneous; // It is or mentions the error type.
    Symbols *symbols;
    Type *canonical; // The same type without tuple element names at any depth. Only these exist at run time.

    TypeDefinition *definition; // NULL for arrays, type parameters, buffers and the error type.
    TypeList arguments;
    const Name *element_names; // A tuple's, one for each of `type_tuple_elements`. It, or any name, may be NULL.

    Type *element; // Of an array or a buffer.
    int rank;      // Of an array.
    int length;    // Of a buffer.

    Name name; // Of a type parameter, as are the next two.
    int ordinal;
    Modifiers variance; // IN or OUT.

    struct TypeCache *cache; // Private to this folder.
};

// Making types.
Type *type_known(Symbols *symbols, KnownType known);    // A generic one comes with its own parameters as arguments.
Type *type_known_of(KnownType generic, Type *argument); // Such as `Span<T>` or `T?`.
Type *type_error(Symbols *symbols);
Type *type_library(Symbols *symbols, const char *namespace, const char *name, int arity); // NULL if there is none.
Type *type_helper(Symbols *symbols, const char *name); // One in System.Runtime.CompilerServices that is not generic.
Type *type_instantiate(TypeDefinition *definition, TypeList arguments); // Copies the list.
Type *type_array(Type *element, int rank);
Type *type_buffer(Type *element, int length);
Type *type_tuple(TypeList elements, const Name *names); // Nests past seven elements. Copies both; `names` may be NULL.
Type *type_anonymous(Symbols *symbols, TypeList types, const Name *names); // One constructor, and a property for each.

bool type_check_element(Type *element, Span span, Diagnostics *diagnostics); // Reports one that no array can hold.

enum { TUPLE_REST = 7 };         // The argument of the longest ValueTuple that holds the elements past the seventh.
int tuple_item_index(Name name); // 2 for "Item3"; negative for any other kind of name.
bool tuple_name_is_reserved(Name name);

// Reports the names that a tuple's elements may not have: repeated, reserved or misplaced ones.
void type_check_element_names(const Name *names, int count, Span span, Diagnostics *diagnostics);

void type_check_rank(int rank, Span span, Diagnostics *diagnostics); // Reports an array of too many dimensions.

// Replaces the type parameter numbered n by `arguments.items[n]`, where there is one and it is not NULL.
Type *type_substitute(Type *type, TypeList arguments);

// Relatives.
Type *type_base(Type *type); // NULL for `object` and interfaces. A type parameter's is its effective base class.
TypeList type_interfaces(Type *type); // All of them, inherited ones too; of arrays and type parameters as well.
Type *type_outer(Type *type);         // The type that it is nested in, with its share of the arguments.
bool type_derives_from(Type *type, Type *base);                      // Through base classes, in zero or more steps.
bool type_descends_from(Type *type, const TypeDefinition *ancestor); // From any instantiation; of an interface too.
bool type_has_unknown_base(Type *type);   // An error was reported in a base list, so it may have any other member.
Type *type_enum_underlying(Type *type);   // The type itself, unless it is an enum.
TypeList type_tuple_elements(Type *type); // Flattened through `Rest`; empty unless the type is a tuple.
Member *type_delegate_invoke(Type *type); // NULL unless the type is a delegate.

// A type parameter's constraints. The flags are CLASS, STRUCT, NEW, and REF for `allows ref struct`.
typedef struct {
    Modifiers flags;
    bool is_unmanaged;
    TypeList types;
} Constraints;
Constraints type_constraints(Type *parameter);

// The first type among `arguments` that breaks a constraint of the matching one of `parameters` is reported at
// `span`, unless `diagnostics` is NULL. Both lists are whole, and the check starts at `first`.
bool type_check_constraints(TypeList parameters, TypeList arguments, int first, Diagnostics *diagnostics, Span span);

// Whether a value of `from` is also a `to`, as it is or once boxed: by identity, inheritance, interfaces, variance,
// array covariance or constraints. A nullable value type is only an `object` or a `ValueType`.
bool type_is_subtype(Type *from, Type *to);

// Kinds. A type parameter is a reference or a value type only if its constraints say so.
bool type_is_reference(Type *type);
bool type_is_value(Type *type);
bool type_is_unmanaged(Type *type);  // It holds no reference at any depth.
bool type_is_ref_struct(Type *type); // Also a type parameter that allows one.
bool type_is_sealed(Type *type);
bool type_is_array_interface(const Type *type); // `IList<T>`, `IReadOnlyList<T>` or a generic base of theirs.
int type_size(const Type *type);                // In bytes, of a built-in number or a bool.

static inline bool type_same(const Type *a, const Type *b) { return a && b && a->canonical == b->canonical; }
static inline bool type_is(const Type *type, KnownType known) { return type && type->known == known; }
static inline bool type_is_erroneous(const Type *type) { return type && type->is_erroneous; }
static inline bool type_has(const Type *type, Modifiers any) {
    return type && type->definition && (type->definition->modifiers & any) != 0;
}
static inline bool type_is_primitive(const Type *type) {
    return type->known >= KNOWN_BOOL && type->known <= KNOWN_DOUBLE;
}
static inline bool type_is_integral(const Type *type) {
    return type->known >= KNOWN_CHAR && type->known <= KNOWN_ULONG;
}
static inline bool type_is_numeric(const Type *type) {
    return type->known >= KNOWN_CHAR && type->known <= KNOWN_DECIMAL;
}
static inline bool type_is_floating(const Type *type) {
    return type->known == KNOWN_FLOAT || type->known == KNOWN_DOUBLE;
}
static inline bool type_is_native(const Type *type) { return type_is(type, KNOWN_NINT) || type_is(type, KNOWN_NUINT); }
static inline bool type_is_signed(const Type *type) {
    KnownType kind = type->known;
    return kind == KNOWN_SBYTE || kind == KNOWN_SHORT || kind == KNOWN_INT || kind == KNOWN_NINT || kind == KNOWN_LONG;
}
static inline bool type_is_span(const Type *type) {
    return type_is(type, KNOWN_SPAN) || type_is(type, KNOWN_READ_ONLY_SPAN);
}
static inline bool type_is_tuple(const Type *type) { return type && type->definition && type->definition->is_tuple; }
static inline Type *type_first_argument(const Type *type) { return type->arguments.items[0]; }
static inline Type *type_without_nullable(Type *type) {
    return type_is(type, KNOWN_NULLABLE) ? type_first_argument(type) : type;
}

// As C# writes it, for messages: "List<int>", "(int X, string)?".
const char *type_display(Type *type);
