// Fields, methods, properties and events. A member of an instantiated type, or a generic method with its type
// arguments, is an interned copy of its definition with the types substituted.
#pragma once

#include "compiler/symbols/type.h"

typedef enum { MEMBER_FIELD, MEMBER_METHOD, MEMBER_PROPERTY, MEMBER_EVENT } MemberKind;

// Methods have the CLR's names: ".ctor", ".cctor", "Finalize", "get_Item", "op_Addition", "op_CheckedExplicit".
typedef enum {
    ROLE_ORDINARY,
    ROLE_CONSTRUCTOR,        // Its syntax is a CONSTRUCTOR, the TYPE of a primary constructor, or NULL if implicit.
    ROLE_STATIC_CONSTRUCTOR, // Its syntax is NULL if the type only has initialisers.
    ROLE_DESTRUCTOR,
    ROLE_OPERATOR,
    ROLE_ACCESSOR,
    ROLE_LOCAL_FUNCTION,
    ROLE_LAMBDA,
    ROLE_DELEGATE_INVOKE,
} MethodRole;

// An `in` parameter and a `ref readonly` result or local are both REF_READONLY.
typedef enum { REF_NONE, REF_MUTABLE, REF_OUT, REF_READONLY } RefKind;

typedef struct {
    Name name;
    Type *type;
    RefKind ref;
    Modifiers modifiers;       // As written: THIS, PARAMS, SCOPED, and REF with READONLY.
    const Syntax *syntax;      // The PARAMETER, with its default value and attributes; or NULL.
    const Scope *scope;        // Where its default value is read...
    struct LocalScope *locals; // ...after these, if it is a local function's or a lambda's.
} Parameter;

typedef VECTOR(Parameter) ParameterList;

RefKind ref_kind_of_modifiers(Modifiers modifiers); // Of a parameter or an argument.
RefKind ref_kind_of_type(const Syntax *type);       // Which may be NULL.

static inline const Syntax *parameter_default(Parameter parameter) {
    return parameter.syntax ? parameter.syntax->as.parameter.value : NULL;
}
static inline const Syntax *parameter_attributes(Parameter parameter) {
    return parameter.syntax ? parameter.syntax->as.parameter.attributes : NULL;
}

struct Member {
    MemberKind kind;
    MethodRole role;
    Name name; // An indexer's is "this[]". An explicit implementation has the plain name, and no lookup finds it.
    // With what the language implies filled in: accessibility, STATIC on a constant, ABSTRACT or VIRTUAL in an
    // interface, READONLY in a readonly struct and on a struct's automatic getter, and a property's on its accessors.
    Modifiers modifiers;
    Member *definition; // Itself, in a definition.
    Type *owner;

    // The owner's type arguments, then any enclosing function's, then the `arity` of the method itself.
    // Until a generic method is instantiated, those last are its own type parameters.
    TypeList arguments;
    int arity;

    Type *type; // Of the value or the result.
    RefKind ref;
    ParameterList parameters; // A setter's end with `value`.

    // The rest is the same as the definition's.
    Span span;            // Of its name.
    const Syntax *syntax; // A field's is its DECLARATOR or ENUM_MEMBER, and an accessor's its ACCESSOR or NULL.
    const Syntax *attributes;
    const Scope *scope;  // Where its signature, body and initialiser are read; it has the method's type parameters.
    bool is_init_only;   // An `init` accessor.
    bool is_automatic;   // An accessor with no body, over a backing field.
    bool is_synthesised; // Nobody wrote it, so it has no line of its own.
    struct MemberLinks *links; // Private to this folder.

    // The later phases keep their results here, in the definition.
    const Bound *constant_value;
    bool is_being_evaluated;
    struct BoundFunction *bound, *lowered;
    Member *resumed; // In a state machine's MoveNext: the function that it runs, which traces name in its place.
};

// Finding members. These look in the type itself and not in its bases, and load only what they return.
MemberList type_members_named(Type *type, Name name);
Member *type_member(Type *type, const char *name, int parameter_count); // The first such; -1 is any count. Or NULL.
// All, in declaration order, with accessors and backing fields; but a record's synthesised methods only once a
// lookup has asked for them. Slow on a library type.
MemberList type_members(Type *type);
MemberList type_fields(Type *type);   // In declaration order, static and backing ones too; constants only in an enum.
MemberList type_virtuals(Type *type); // The methods that it declares virtual or abstract.
Member *type_static_constructor(Type *type); // NULL if it has neither one nor a static initialiser.
bool type_declares_required(Type *type);     // Whether any of its own members is `required`.
Member *type_primary_constructor(Type *type);
const Parameter *type_primary_parameter(Type *type, Name name);
bool member_is_copy_constructor(const Member *member);  // Of a record class.
Member *type_captured_parameter(Type *type, Name name); // The field behind a primary constructor's parameter, or NULL.

// Parts of a member, in the same instantiation. Each may be NULL. An override inherits the accessor that it leaves out.
Member *member_getter(Member *property); // An event's is its `add`.
Member *member_setter(Member *property); // An event's is its `remove`.
Member *member_backing_field(Member *property_or_event);
Member *member_property(Member *accessor_or_backing_field);
const Syntax *member_initializer(Member *field); // Also a backing field's. A constant's value.
Type *member_explicit_interface(Member *member); // The `I` of `void I.M()`.

// Whether they agree in kind, in arity and in parameters, where `ref`, `out` and `in` all differ.
bool member_matches(Member *candidate, Member *model);

// Inheritance.
Member *member_overridden(Member *member); // The nearest member that it overrides, or NULL.
Member *member_original(Member *member);   // The end of that chain: the member that opened the slot.

// The method that runs when `method` is called on exactly `type`: the most derived override, or the implementation
// of an interface's method, static ones, default ones, variance and a generic method's type arguments included.
// NULL where nothing is declared for it, as with an array's interfaces or a primitive's operators.
Member *member_dispatch(Type *type, Member *method);

// What a struct has in place of `ValueType`'s `Equals` or `GetHashCode`: one that goes through its fields.
Member *member_struct_default(Type *type, Member *inherited);

// Instantiating. `arguments` is a whole list; the owner follows from its first part.
Member *member_instantiate(Member *definition, TypeList arguments);
Member *member_substitute(Member *member, TypeList arguments); // Applies `type_substitute` to its type arguments.
Member *member_with_arguments(Member *method, TypeList own);   // Gives a generic method its own type arguments.

// A method whose signature is written in a body. `outer` is the enclosing function, and `scope` that function's.
Member *member_declare_local_function(Member *outer, const Scope *scope, const Syntax *syntax);

// The CLR's name for the operator that takes so many operands.
Name member_operator_name(Symbols *symbols, TokenKind token, int operands, bool is_checked);

// Synthesising, for lambdas and lowering. A new member shares `type_parameters`, which start with its owner's; the
// caller fills in its signature. With `is_listed` it joins its owner's members, where one marked OVERRIDE takes the
// slot of the base's method of that name. A new type is nested in `outer` and shares `type_parameters` likewise.
Member *member_synthesise(Type *owner, MemberKind kind, Name name, Modifiers modifiers, TypeList type_parameters,
                          bool is_listed);
Type *type_synthesise(Type *outer, TypeKind kind, Name name, TypeList type_parameters, Type *base);

// The delegate type, made likewise, of a function that no `Func` or `Action` fits. Equal signatures share one.
Type *type_anonymous_delegate(Type *outer, TypeList type_parameters, ParameterList parameters, Type *result,
                              RefKind ref);

static inline bool member_has(const Member *member, Modifiers any) { return (member->modifiers & any) != 0; }
static inline bool member_is_static(const Member *member) { return member_has(member, MODIFIER_STATIC); }
static inline bool member_is_virtual(const Member *member) {
    return member_has(member, MODIFIER_VIRTUAL | MODIFIER_ABSTRACT | MODIFIER_OVERRIDE);
}

// Whether others may share its name: a method or an indexer.
static inline bool member_is_overloadable(const Member *member) {
    return member->kind == MEMBER_METHOD || member->parameters.count > 0;
}
static inline bool member_is_primary_constructor(const Member *member) {
    return member->syntax && member->syntax->kind == SYNTAX_TYPE;
}

// A method's body as written, or NULL. A library method's may still be PACKED.
static inline const Syntax *member_body(const Member *method) {
    const Syntax *syntax = method->syntax;
    return syntax && syntax->kind >= SYNTAX_METHOD && syntax->kind <= SYNTAX_ACCESSOR ? syntax->as.function.body : NULL;
}

// Whether code in `within` may use it. `receiver`, which may be NULL, is the type that it is reached through.
bool member_is_accessible(Member *member, TypeDefinition *within, Type *receiver);
bool type_is_accessible(Type *type, TypeDefinition *within);

// For messages: "List<int>.Insert(int, int)".
const char *member_display(Member *member);
