// BigInteger on GMP. Operands are read in place, from their managed arrays; a result is made in a scratch number
// and then copied to an array of exactly its size.
#include "stdlib/native/natives.h"

#include <gmp.h>
#include <stdlib.h>
#include <string.h>

// These two mirror System.Numerics.BigInteger.
typedef struct {
    Array *limbs;  // NULL if the value fits in `small`.
    int64_t small; // Or else the sign.
} BigInteger;

typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, AND, OR, XOR, SHIFT, POWER, COMMON_DIVISOR } Operation;

// GMP aborts when it cannot allocate, so a result past .NET's limit is refused before it is computed.
enum { MOST_BITS = INT32_MAX };

typedef struct {
    mpz_t result;
    const MethodTable *limb_array;
} Scratch;

static void create_scratch(void *state) { mpz_init(((Scratch *)state)->result); }
static void destroy_scratch(void *state) { mpz_clear(((Scratch *)state)->result); }

static const NativeState scratch_state = {sizeof(Scratch), create_scratch, destroy_scratch};

typedef struct {
    mpz_t number;
    mp_limb_t only_limb;
} View;

// Good until the next allocation in the managed heap.
static mpz_srcptr view_argument(View *view, const NativeCall *call, int slot) {
    BigInteger value = {call->arguments[slot].array, call->arguments[slot + 1].i64};
    if (value.limbs) return mpz_roinit_n(view->number, array_elements(value.limbs), value.limbs->length * value.small);
    view->only_limb = value.small < 0 ? -(uint64_t)value.small : (uint64_t)value.small;
    return mpz_roinit_n(view->number, &view->only_limb, value.small < 0 ? -1 : 1);
}

static void return_scratch(NativeCall *call, Scratch *scratch) {
    BigInteger value = {NULL, mpz_get_si(scratch->result)};
    if (!mpz_fits_slong_p(scratch->result)) {
        if (!scratch->limb_array) scratch->limb_array = native_array_type(call, native_type(call, "System.UInt64"));
        size_t count = mpz_size(scratch->result);
        value = (BigInteger){native_new_array(call, scratch->limb_array, (int64_t)count), mpz_sgn(scratch->result)};
        if (!value.limbs) return;
        memcpy(array_elements(value.limbs), mpz_limbs_read(scratch->result), count * sizeof(mp_limb_t));
    }
    call->result[0].array = value.limbs;
    call->result[1].i64 = value.small;
}

static int64_t bits_of(mpz_srcptr value) { return (int64_t)mpz_sizeinbase(value, 2); }

static bool is_too_large(Operation operation, mpz_srcptr left, mpz_srcptr right) {
    if (operation == MULTIPLY) return bits_of(left) + bits_of(right) > MOST_BITS;
    if (operation == SHIFT) return mpz_sgn(left) != 0 && bits_of(left) + mpz_get_si(right) > MOST_BITS;
    return operation == POWER && (bits_of(left) - 1) * mpz_get_si(right) > MOST_BITS;
}

static void compute(Operation operation, mpz_ptr result, mpz_srcptr left, mpz_srcptr right) {
    switch (operation) {
    case ADD: mpz_add(result, left, right); break;
    case SUBTRACT: mpz_sub(result, left, right); break;
    case MULTIPLY: mpz_mul(result, left, right); break;
    case DIVIDE: mpz_tdiv_q(result, left, right); break;
    case REMAINDER: mpz_tdiv_r(result, left, right); break;
    case AND: mpz_and(result, left, right); break;
    case OR: mpz_ior(result, left, right); break;
    case XOR: mpz_xor(result, left, right); break;
    case SHIFT: (mpz_sgn(right) < 0 ? mpz_fdiv_q_2exp : mpz_mul_2exp)(result, left, mpz_get_ui(right)); break;
    case POWER: mpz_pow_ui(result, left, mpz_get_ui(right)); break;
    case COMMON_DIVISOR: mpz_gcd(result, left, right); break;
    }
}

void native_big_integer_apply(NativeCall *call) {
    Scratch *scratch = native_state(call, &scratch_state);
    Operation operation = call->arguments[0].u32;
    View views[2];
    mpz_srcptr left = view_argument(&views[0], call, 1);
    mpz_srcptr right = view_argument(&views[1], call, 3);
    if ((operation == DIVIDE || operation == REMAINDER) && mpz_sgn(right) == 0) {
        native_fail(call, FAULT_DIVIDE_BY_ZERO);
    } else if (is_too_large(operation, left, right)) {
        native_fail(call, FAULT_OVERFLOW);
    } else {
        compute(operation, scratch->result, left, right);
        return_scratch(call, scratch);
    }
}

void native_big_integer_power_modulo(NativeCall *call) {
    Scratch *scratch = native_state(call, &scratch_state);
    View views[3];
    mpz_srcptr modulus = view_argument(&views[2], call, 4);
    if (mpz_sgn(modulus) == 0) {
        native_fail(call, FAULT_DIVIDE_BY_ZERO);
        return;
    }
    mpz_powm(scratch->result, view_argument(&views[0], call, 0), view_argument(&views[1], call, 2), modulus);
    return_scratch(call, scratch);
}

void native_big_integer_compare(NativeCall *call) {
    View views[2];
    int order = mpz_cmp(view_argument(&views[0], call, 0), view_argument(&views[1], call, 2));
    call->result->i32 = (order > 0) - (order < 0);
}

void native_big_integer_digits(NativeCall *call) {
    View view;
    char *text = mpz_get_str(NULL, call->arguments[2].i32, view_argument(&view, call, 0));
    const char *digits = text[0] == '-' ? text + 1 : text;
    call->result->string = native_string_from_utf8(call, digits, strlen(digits));
    free(text);
}

void native_big_integer_from_digits(NativeCall *call) {
    Scratch *scratch = native_state(call, &scratch_state);
    char *digits = string_to_utf8(call->arguments[0].string->characters, call->arguments[0].string->length);
    mpz_set_str(scratch->result, digits, call->arguments[1].i32);
    free(digits);
    return_scratch(call, scratch);
}
