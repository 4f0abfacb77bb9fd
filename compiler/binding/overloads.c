// Overload resolution: which members of a set a list of arguments fits, which of those is best, and why none does.
#include "compiler/binding/binder.h"

// A collection's own methods may take it as `params`, so that making one would never end.
static bool can_expand(const Binder *binder, const CallSite *site, const Member *member) {
    enum { DEEPEST_PARAMS = 3 };
    if (site->is_for_delegate || binder->params_depth > DEEPEST_PARAMS) return false;
    return member->parameters.count && (VECTOR_LAST(member->parameters).modifiers & MODIFIER_PARAMS);
}

Type *candidate_parameter_type(Binder *binder, const Candidate *candidate, Member *member, int argument) {
    int position = candidate->parameter_of[argument];
    Type *type = member->parameters.items[position].type;
    if (!candidate->is_expanded || position < member->parameters.count - 1) return type;
    Type *element = collection_element_type(binder, type);
    return element ? element : type_error(binder->symbols);
}

static Fit misfit(Candidate *candidate, Fit fit, int culprit) {
    candidate->culprit = culprit;
    return fit;
}

static int find_parameter(ParameterList parameters, Name name) {
    VECTOR_EACH (parameter, parameters)
        if (parameter.name == name) return parameter_index;
    return -1;
}

static Fit match_positions(const CallSite *site, Candidate *candidate) {
    ParameterList parameters = candidate->member->parameters;
    int variadic = candidate->is_expanded ? parameters.count - 1 : -1;
    bool is_taken[parameters.count + 1];
    memset(is_taken, 0, sizeof is_taken);
    bool is_in_order = true;
    VECTOR_EACH (argument, site->arguments) {
        int position = variadic >= 0 && argument_index > variadic ? variadic : argument_index;
        if (argument.name) position = find_parameter(parameters, argument.name);
        if (position >= parameters.count) return MISFIT_ARGUMENT_COUNT;
        if (position < 0 || (argument.name ? is_taken[position] : !is_in_order))
            return misfit(candidate, MISFIT_ARGUMENT_NAME, argument_index);
        is_in_order &= !argument.name || position == argument_index;
        is_taken[position] = true;
        candidate->parameter_of[argument_index] = position;
    }
    VECTOR_EACH (parameter, parameters) {
        if (is_taken[parameter_index] || parameter_index == variadic) continue;
        if (!parameter_default(parameter) || site->is_for_delegate)
            return misfit(candidate, MISFIT_MISSING_ARGUMENT, parameter_index);
        candidate->uses_defaults = true;
    }
    return FITS;
}

bool extension_takes(Binder *binder, Type *receiver, Parameter parameter) {
    if (parameter.ref == REF_MUTABLE) return type_same(receiver, parameter.type);
    ConversionKind kind = conversion_classify_standard(binder, NULL, receiver, parameter.type, IMPLICIT);
    return kind == CONVERSION_IDENTITY || kind == CONVERSION_SUBTYPE || kind == CONVERSION_TUPLE ||
           kind == CONVERSION_SPAN;
}

static bool ref_kinds_agree(RefKind given, RefKind wanted) {
    return given == wanted || (wanted == REF_READONLY && given != REF_OUT);
}

static bool argument_fits(Binder *binder, const CallSite *site, const Candidate *candidate, int index) {
    Argument argument = site->arguments.items[index];
    Type *type = candidate_parameter_type(binder, candidate, candidate->member, index);
    RefKind ref = candidate->member->parameters.items[candidate->parameter_of[index]].ref;
    if (site->is_extension && index == 0) {
        // A delegate's target is passed as it is, so it cannot become a span.
        if (site->is_for_delegate && type_is_span(type) && !type_same(argument.value->type, type)) return false;
        return extension_takes(binder, argument.value->type, (Parameter){.type = type, .ref = ref});
    }
    if (ref == REF_MUTABLE && as_interpolated(argument.value)) return is_string_handler(type);
    if (!ref_kinds_agree(argument.ref, ref)) return false;
    if (argument.ref == REF_NONE) return converts(binder, argument.value, type);
    return !argument.value->type || is_error(argument.value) || type_same(argument.value->type, type);
}

static Fit instantiate(Binder *binder, const CallSite *site, Candidate *candidate) {
    Member *member = candidate->member;
    if (!member->arity) return FITS;
    if (!site->type_arguments.count) {
        member = infer_type_arguments(binder, site, candidate);
        if (member) candidate->member = member;
        return member ? FITS : MISFIT_INFERENCE;
    }
    candidate->member = member_with_arguments(member, site->type_arguments);
    return FITS;
}

static bool meets_constraints(Member *method, Diagnostics *diagnostics, Span span) {
    int first = method->arguments.count - method->arity;
    return !method->arity ||
           type_check_constraints(method->definition->arguments, method->arguments, first, diagnostics, span);
}

static Fit try_form(Binder *binder, const CallSite *site, Candidate *candidate) {
    if (site->type_arguments.count && site->type_arguments.count != candidate->member->arity)
        return MISFIT_TYPE_ARGUMENT_COUNT;
    Fit fit = match_positions(site, candidate);
    if (fit == FITS) fit = instantiate(binder, site, candidate);
    if (fit != FITS) return fit;
    for (int i = 0; i < site->arguments.count; i++)
        if (!argument_fits(binder, site, candidate, i)) return misfit(candidate, MISFIT_ARGUMENT, i);
    if (!meets_constraints(candidate->member, NULL, (Span){0})) return MISFIT_CONSTRAINT;
    if (member_is_static(candidate->member) ? site->needs_instance : site->needs_static) return MISFIT_STATICNESS;
    return site->invoke && !delegate_result_fits(candidate->member, site->invoke) ? MISFIT_RESULT : FITS;
}

static Candidate *keep(Binder *binder, const CallSite *site, const Candidate *candidate) {
    Candidate *kept = arena_copy(binder->arena, candidate, sizeof *candidate);
    kept->parameter_of =
        arena_copy(binder->arena, candidate->parameter_of, sizeof(int) * (size_t)site->arguments.count);
    return kept;
}

// How many arguments fitted before one did not, each counting twice if it had the very type.
static int progress_of(Binder *binder, const CallSite *site, const Candidate *candidate) {
    int progress = candidate->culprit;
    for (int i = 0; i < candidate->culprit; i++)
        progress += type_same(site->arguments.items[i].value->type,
                              candidate_parameter_type(binder, candidate, candidate->member, i));
    return progress;
}

static bool is_closer(Binder *binder, const CallSite *site, const Candidate *candidate, const Candidate *than) {
    if (!than || candidate->fit != than->fit) return !than || candidate->fit > than->fit;
    return candidate->fit == MISFIT_ARGUMENT && progress_of(binder, site, candidate) > progress_of(binder, site, than);
}

typedef VECTOR(Candidate *) CandidateList;

// Whatever fits in a derived type hides all that its bases declare. An override counts where it was first declared.
static bool is_hidden(CandidateList fitting, const Candidate *candidate) {
    Type *owner = member_original(candidate->member)->owner;
    VECTOR_EACH (other, fitting) {
        Type *other_owner = member_original(other->member)->owner;
        if (other_owner == owner || type_is(other_owner, KNOWN_OBJECT)) continue;
        if (type_is_subtype(other_owner, owner) ||
            (owner->kind == TYPE_INTERFACE && other_owner->kind != TYPE_INTERFACE))
            return true;
    }
    return false;
}

static Resolution choose_best(Binder *binder, const CallSite *site, CandidateList fitting) {
    if (fitting.count == 1) return (Resolution){.best = fitting.items[0]};
    CandidateList visible = {0};
    VECTOR_EACH (candidate, fitting)
        if (!is_hidden(fitting, candidate)) VECTOR_PUSH(binder->arena, &visible, candidate);
    if (!visible.count) visible = fitting; // Through variance, two interfaces can hide each other.
    Candidate *best = visible.items[0];
    VECTOR_EACH (candidate, visible)
        if (candidate != best && better_candidate(binder, site, candidate, best) > 0) best = candidate;
    VECTOR_EACH (candidate, visible)
        if (candidate != best && better_candidate(binder, site, best, candidate) <= 0)
            return (Resolution){.closest = best, .rival = candidate};
    return (Resolution){.best = best};
}

Resolution overloads_resolve(Binder *binder, const CallSite *site) {
    CandidateList fitting = {0};
    Candidate *closest = NULL;
    int positions[site->arguments.count + 1];
    VECTOR_EACH (member, site->members) {
        for (int is_expanded = 0; is_expanded <= can_expand(binder, site, member); is_expanded++) {
            Candidate candidate = {.member = member, .parameter_of = positions, .is_expanded = is_expanded};
            candidate.fit = try_form(binder, site, &candidate);
            if (candidate.fit == FITS) {
                VECTOR_PUSH(binder->arena, &fitting, keep(binder, site, &candidate));
                break;
            }
            if (!fitting.count && is_closer(binder, site, &candidate, closest))
                closest = keep(binder, site, &candidate);
        }
    }
    return fitting.count ? choose_best(binder, site, fitting) : (Resolution){.closest = closest};
}

// ---- Saying why nothing fits ----

static void report_argument(Binder *binder, const CallSite *site, const Candidate *candidate) {
    int index = candidate->culprit;
    int number = index + 1 - site->is_extension;
    Argument argument = site->arguments.items[index];
    Bound *value = argument.value;
    Type *type = candidate_parameter_type(binder, candidate, candidate->member, index);
    RefKind ref = candidate->member->parameters.items[candidate->parameter_of[index]].ref;
    if (site->is_extension && index == 0) {
        FAIL_AT(binder, value->span, EXTENSION_RECEIVER, binder_describe(value), member_display(candidate->member),
                type_display(type));
    } else if (!ref_kinds_agree(argument.ref, ref)) {
        static const char *const keywords[] = {[REF_MUTABLE] = "ref", [REF_OUT] = "out", [REF_READONLY] = "in"};
        bool is_needed = ref == REF_MUTABLE || ref == REF_OUT;
        binder_error(binder, value->span, is_needed ? ERROR_ARGUMENT_NEEDS_KEYWORD : ERROR_ARGUMENT_REFUSES_KEYWORD,
                     number, keywords[is_needed ? ref : argument.ref]);
    } else if (is_pending(value, PENDING_LAMBDA) ||
               (is_pending(value, PENDING_COLLECTION) && collection_element_type(binder, type))) {
        convert(binder, value, type);
    } else {
        FAIL_AT(binder, value->span, ARGUMENT_TYPE, number, binder_describe(value), type_display(type));
    }
}

static void report_name(Binder *binder, const CallSite *site, const Candidate *candidate) {
    Argument argument = site->arguments.items[candidate->culprit];
    Span span = argument.value->span;
    bool is_repeated = false;
    for (int i = 0; i < candidate->culprit; i++) is_repeated |= site->arguments.items[i].name == argument.name;
    if (!argument.name)
        FAIL_AT(binder, span, POSITIONAL_AFTER_NAMED);
    else if (is_repeated)
        FAIL_AT(binder, span, ARGUMENT_NAMED_TWICE, argument.name);
    else if (find_parameter(candidate->member->parameters, argument.name) >= 0)
        FAIL_AT(binder, span, ARGUMENT_GIVEN_TWICE, argument.name);
    else
        FAIL_AT(binder, span, NO_SUCH_PARAMETER, member_display(candidate->member), argument.name);
}

static void report_count(Binder *binder, const CallSite *site, const Candidate *candidate, Span span) {
    Member *member = candidate->member;
    int count = site->arguments.count - site->is_extension;
    if (candidate->fit == MISFIT_MISSING_ARGUMENT && site->members.count == 1)
        FAIL_AT(binder, span, MISSING_ARGUMENT, member->parameters.items[candidate->culprit].name,
                member_display(member));
    else if (member->role == ROLE_CONSTRUCTOR)
        FAIL_AT(binder, span, CONSTRUCTOR_ARGUMENT_COUNT, type_display(member->owner), count);
    else if (member->role == ROLE_DELEGATE_INVOKE)
        FAIL_AT(binder, span, DELEGATE_ARGUMENT_COUNT, type_display(member->owner), count);
    else
        FAIL_AT(binder, span, ARGUMENT_COUNT, member->name, count);
}

static void report_closest(Binder *binder, const CallSite *site, const Candidate *closest, Span span) {
    Member *member = closest->member;
    const char *display = member_display(member);
    switch (closest->fit) {
    case MISFIT_TYPE_ARGUMENT_COUNT:
        binder_error(binder, span, member->arity ? ERROR_METHOD_TYPE_ARGUMENT_COUNT : ERROR_METHOD_NOT_GENERIC, display,
                     member->arity);
        break;
    case MISFIT_ARGUMENT_COUNT:
    case MISFIT_MISSING_ARGUMENT: report_count(binder, site, closest, span); break;
    case MISFIT_ARGUMENT_NAME: report_name(binder, site, closest); break;
    case MISFIT_INFERENCE: FAIL_AT(binder, span, CANNOT_INFER, display); break;
    case MISFIT_ARGUMENT: report_argument(binder, site, closest); break;
    case MISFIT_CONSTRAINT: meets_constraints(member, binder->diagnostics, span); break;
    case MISFIT_STATICNESS:
        if (member_is_static(member))
            FAIL_AT(binder, span, STATIC_THROUGH_INSTANCE, display);
        else
            report_missing_instance(binder, member, span);
        break;
    case MISFIT_RESULT:
    case FITS: UNREACHABLE();
    }
}

static void note_candidates(Binder *binder, MemberList members) {
    enum { MOST_SHOWN = 6 };
    for (int i = 0; i < members.count && i < MOST_SHOWN; i++)
        diagnostics_note(binder->diagnostics, "candidate: %s", member_display(members.items[i]));
    if (members.count > MOST_SHOWN) diagnostics_note(binder->diagnostics, "and %d more", members.count - MOST_SHOWN);
}

Bound *overloads_report(Binder *binder, const CallSite *site, Resolution resolution, Span span) {
    bool is_explained = false;
    VECTOR_EACH (argument, site->arguments)
        is_explained |= is_error(argument.value) ||
                        (is_pending(argument.value, PENDING_LAMBDA) && lambda_report_body(binder, argument.value));
    VECTOR_EACH (argument, site->type_arguments) is_explained |= type_is_erroneous(argument);

    if (!is_explained && resolution.rival) {
        FAIL_AT(binder, span, AMBIGUOUS_CALL, member_display(resolution.closest->member),
                member_display(resolution.rival->member));
    } else if (!is_explained) {
        report_closest(binder, site, resolution.closest, span);
        if (resolution.closest->fit <= MISFIT_ARGUMENT) note_candidates(binder, site->members);
    }
    return arguments_abandon(binder, site->arguments);
}
