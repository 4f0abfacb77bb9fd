// User-defined conversions: a standard conversion, one `implicit` or `explicit` operator, and another standard one.
#include "compiler/binding/binder.h"

typedef struct {
    Member *method;
    Type *from, *to; // Nullable, if the operator is lifted.
    Type *via;       // The one of the two converted types in which it was found.
} Route;

typedef struct {
    Binder *binder;
    Bound *value;
    Type *from, *to;
    Explicitness mode;
    VECTOR(Route) routes;
} Search;

static bool encompasses(Binder *binder, Type *wide, Bound *value, Type *narrow) {
    if (wide->kind == TYPE_INTERFACE || (narrow && narrow->kind == TYPE_INTERFACE)) return false;
    if (value && !narrow && is_function(value)) return converts(binder, value, wide);
    return conversion_classify_standard(binder, value, narrow, wide, IMPLICIT) != CONVERSION_NONE;
}

static bool connects(const Search *search, Route route) {
    Binder *binder = search->binder;
    bool is_explicit = search->mode == EXPLICIT;
    bool takes = encompasses(binder, route.from, search->value, search->from) ||
                 (is_explicit && search->from && encompasses(binder, search->from, NULL, route.from));
    if (!takes || encompasses(binder, search->to, NULL, route.to)) return takes;
    return is_explicit &&
           encompasses(binder, route.to, NULL, is_nullable(route.to) ? search->to : type_without_nullable(search->to));
}

static void consider(Search *search, Member *method, Type *via) {
    VECTOR_EACH (seen, search->routes)
        if (seen.method == method) return;
    Route route = {method, method->parameters.items[0].type, method->type, via};
    if (is_nullable(search->from) && type_is_value(route.from) && !is_nullable(route.from) && can_be_null(search->to))
        route = (Route){method, nullable_of(route.from), nullable_of(route.to), via};
    if (connects(search, route)) VECTOR_PUSH(search->binder->arena, &search->routes, route);
}

static bool may_declare_conversions(const Type *type) {
    bool is_built_in = type->known && type->known <= KNOWN_EXCEPTION;
    return !is_built_in && (type->kind == TYPE_CLASS || type->kind == TYPE_STRUCT);
}

static void gather_declared(Search *search, Type *owner, Type *via) {
    for (int is_explicit = 0; is_explicit <= (search->mode == EXPLICIT); is_explicit++) {
        MemberList operators =
            type_members_named(owner, binder_name(search->binder, is_explicit ? "op_Explicit" : "op_Implicit"));
        VECTOR_EACH (method, operators) consider(search, method, via);
    }
}

static void gather(Search *search, Type *type) {
    if (!type) return;
    bool is_parameter = type->kind == TYPE_PARAMETER;
    for (Type *owner = is_parameter ? type_base(type) : type; owner && may_declare_conversions(owner);
         owner = type_base(owner))
        gather_declared(search, owner, type);
    TypeList interfaces = is_parameter ? type_interfaces(type) : (TypeList){0};
    VECTOR_EACH (interface, interfaces) gather_declared(search, interface, type);
}

// The type that encompasses all the others, or that they all encompass. NULL if there is none.
static Type *extreme(Binder *binder, TypeList types, bool widest) {
    VECTOR_EACH (candidate, types) {
        bool is_extreme = true;
        VECTOR_EACH (other, types)
            is_extreme &= type_same(candidate, other) ||
                          encompasses(binder, widest ? candidate : other, NULL, widest ? other : candidate);
        if (is_extreme) return candidate;
    }
    return NULL;
}

// Of the operators' parameter types, or else of their result types: the one that is nearest to what is wanted.
static Type *nearest_type(const Search *search, bool of_results) {
    Binder *binder = search->binder;
    Type *wanted = of_results ? search->to : search->from;
    TypeList lossless = {0};
    TypeList all = {0};
    VECTOR_EACH (route, search->routes) {
        Type *type = of_results ? route.to : route.from;
        if (type_same(type, wanted)) return type;
        VECTOR_PUSH(binder->arena, &all, type);
        if (of_results ? encompasses(binder, wanted, NULL, type) : encompasses(binder, type, search->value, wanted))
            VECTOR_PUSH(binder->arena, &lossless, type);
    }
    return lossless.count ? extreme(binder, lossless, of_results) : extreme(binder, all, !of_results);
}

static Route find_route(Binder *binder, Bound *value, Type *from, Type *to, Explicitness mode) {
    Search search = {binder, value, from, to, mode, {0}};
    gather(&search, type_without_nullable(from));
    gather(&search, type_without_nullable(to));
    if (!search.routes.count) return (Route){0};
    Type *source = nearest_type(&search, false);
    Type *target = nearest_type(&search, true);
    VECTOR_EACH (route, search.routes)
        if (type_same(route.from, source) && type_same(route.to, target)) return route;
    return (Route){0};
}

Member *user_conversion_find(Binder *binder, Bound *value, Type *from, Type *to, Explicitness mode) {
    return find_route(binder, value, from, to, mode).method;
}

Type *user_conversion_sole_switchable(Binder *binder, Type *from) {
    Type *found = NULL;
    for (Type *owner = from; owner && may_declare_conversions(owner); owner = type_base(owner)) {
        MemberList operators = type_members_named(owner, binder_name(binder, "op_Implicit"));
        VECTOR_EACH (method, operators) {
            Type *result = type_without_nullable(method->type);
            if (!type_is_integral(result) && !type_is(result, KNOWN_STRING)) continue;
            if (found) return NULL;
            found = method->type;
        }
    }
    return found;
}

Bound *user_conversion_apply(Binder *binder, Bound *value, Type *to, Explicitness mode) {
    Route route = find_route(binder, value, value->type, to, mode);
    Bound *operand = cast(binder, value, route.from);
    bool is_lifted = !type_same(route.from, route.method->parameters.items[0].type);
    Bound *argument = is_lifted ? nullable_placeholder(binder, operand) : operand;
    Bound *result = call_operator(binder, route.method, route.via, BUILD_LIST(binder->build, argument));
    if (is_lifted)
        result = nullable_if_present(binder, operand, argument, nullable_wrap(binder, result),
                                     build_default(binder->build, route.to));
    return cast(binder, result, to);
}
