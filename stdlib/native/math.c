// Math, MathF, and the operations on bits that the processor has instructions for.
#include "stdlib/native/natives.h"

#include <math.h>

#define ARGUMENTS_1(type) call->arguments[0].type
#define ARGUMENTS_2(type) ARGUMENTS_1(type), call->arguments[1].type
#define ARGUMENTS_3(type) ARGUMENTS_2(type), call->arguments[2].type
#define MATH_FUNCTION(function, method, arity)                                                                         \
    void native_math_##function(NativeCall *call) { call->result->f64 = function(ARGUMENTS_##arity(f64)); }            \
    void native_math_##function##f(NativeCall *call) { call->result->f32 = function##f(ARGUMENTS_##arity(f32)); }
#include "stdlib/native/math_functions.def"
#undef MATH_FUNCTION

void native_math_abs_double(NativeCall *call) { call->result->f64 = fabs(call->arguments[0].f64); }
void native_math_abs_float(NativeCall *call) { call->result->f32 = fabsf(call->arguments[0].f32); }
void native_math_hypot(NativeCall *call) { call->result->f64 = hypot(ARGUMENTS_2(f64)); }
void native_math_binary_exponent(NativeCall *call) { call->result->i32 = ilogb(call->arguments[0].f64); }

void native_math_times_power_of_two(NativeCall *call) {
    call->result->f64 = scalbn(call->arguments[0].f64, call->arguments[1].i32);
}

void native_math_multiply_high(NativeCall *call) {
    call->result->u64 = (unsigned __int128)call->arguments[0].u64 * call->arguments[1].u64 >> 64;
}

void native_bits_count(NativeCall *call) { call->result->i32 = __builtin_popcountll(call->arguments[0].u64); }
void native_bits_reverse_bytes(NativeCall *call) { call->result->u64 = __builtin_bswap64(call->arguments[0].u64); }

void native_bits_leading_zeros(NativeCall *call) {
    call->result->i32 = call->arguments[0].u64 ? __builtin_clzll(call->arguments[0].u64) : 64;
}

void native_bits_trailing_zeros(NativeCall *call) {
    call->result->i32 = call->arguments[0].u64 ? __builtin_ctzll(call->arguments[0].u64) : 64;
}

static unsigned __int128 argument_128(const NativeCall *call, int index) {
    return (unsigned __int128)call->arguments[index + 1].u64 << 64 | call->arguments[index].u64;
}

void native_math_divide_128(NativeCall *call) {
    if (!argument_128(call, 2)) return native_fail(call, FAULT_DIVIDE_BY_ZERO);
    unsigned __int128 quotient = argument_128(call, 0) / argument_128(call, 2);
    memcpy(call->result, &quotient, sizeof quotient);
}

void native_math_128_to_double(NativeCall *call) { call->result->f64 = (double)argument_128(call, 0); }
