// Arithmetic and conversions. Integers wrap by being unsigned.

#define ADD(left, right) ((left) + (right))
#define SUBTRACT(left, right) ((left) - (right))
#define MULTIPLY(left, right) ((left) * (right))
#define DIVIDE(left, right) ((left) / (right))
#define AND(left, right) ((left) & (right))
#define OR(left, right) ((left) | (right))
#define XOR(left, right) ((left) ^ (right))
#define SHIFT_LEFT(left, right) ((left) << ((right) & (8 * sizeof(left) - 1)))
#define SHIFT_RIGHT(left, right) ((left) >> ((right) & (8 * sizeof(left) - 1)))

#define COMPUTE(name, type, value)                                                                                     \
    HANDLER(name) {                                                                                                    \
        SET(type, value);                                                                                              \
        NEXT();                                                                                                        \
    }
#define UPDATE(name, type, PLACE, value)                                                                               \
    HANDLER(name) {                                                                                                    \
        type *place = PLACE(type);                                                                                     \
        *place = value;                                                                                                \
        NEXT();                                                                                                        \
    }

#define HANDLE_SLOT_FORMS(name, type, OPERATION)                                                                       \
    COMPUTE(name, type, OPERATION(READ(b).type, READ(c).type))                                                         \
    COMPUTE(name##_CONSTANT, type, OPERATION(READ(b).type, pc->x.value.type))                                          \
    COMPUTE(name##_REVERSED, type, OPERATION(pc->x.value.type, READ(b).type))
#define HANDLE_MEMORY_FORMS(name, type, OPERATION, PLACE)                                                              \
    COMPUTE(name##_##PLACE, type, OPERATION(READ(d).type, *PLACE(type)))                                               \
    UPDATE(name##_TO_##PLACE, type, PLACE, OPERATION(READ(a).type, READ(d).type))                                      \
    UPDATE(name##_IN_##PLACE, type, PLACE, OPERATION(*place, READ(d).type))                                            \
    UPDATE(name##_CONSTANT_IN_##PLACE, type, PLACE, OPERATION(*place, pc->x.value.type))
#define HANDLE_ALL_FORMS(name, type, OPERATION)                                                                        \
    HANDLE_SLOT_FORMS(name, type, OPERATION)                                                                           \
    HANDLE_MEMORY_FORMS(name, type, OPERATION, FIELD)                                                                  \
    HANDLE_MEMORY_FORMS(name, type, OPERATION, ELEMENT)

#define HANDLE_RING(TYPE, type)                                                                                        \
    HANDLE_ALL_FORMS(ADD_##TYPE, type, ADD)                                                                            \
    HANDLE_ALL_FORMS(SUBTRACT_##TYPE, type, SUBTRACT)                                                                  \
    HANDLE_ALL_FORMS(MULTIPLY_##TYPE, type, MULTIPLY)                                                                  \
    COMPUTE(MULTIPLY_ADD_##TYPE, type, READ(d).type + READ(b).type * READ(c).type)                                     \
    COMPUTE(MULTIPLY_CONSTANT_ADD_##TYPE, type, READ(d).type + READ(b).type * pc->x.value.type)                        \
    COMPUTE(MULTIPLY_SUBTRACT_##TYPE, type, READ(d).type - READ(b).type * READ(c).type)

#define HANDLE_INTEGERS(bits)                                                                                          \
    HANDLE_RING(bits, u##bits)                                                                                         \
    HANDLE_ALL_FORMS(AND_##bits, u##bits, AND)                                                                         \
    HANDLE_ALL_FORMS(OR_##bits, u##bits, OR)                                                                           \
    HANDLE_ALL_FORMS(XOR_##bits, u##bits, XOR)                                                                         \
    HANDLE_SLOT_FORMS(SHIFT_LEFT_##bits, u##bits, SHIFT_LEFT)                                                          \
    HANDLE_SLOT_FORMS(SHIFT_RIGHT_I##bits, i##bits, SHIFT_RIGHT)                                                       \
    HANDLE_SLOT_FORMS(SHIFT_RIGHT_U##bits, u##bits, SHIFT_RIGHT)
HANDLE_INTEGERS(32)
HANDLE_INTEGERS(64)

#define HANDLE_REALS(TYPE, type, remainder)                                                                            \
    HANDLE_RING(TYPE, type)                                                                                            \
    HANDLE_ALL_FORMS(DIVIDE_##TYPE, type, DIVIDE)                                                                      \
    HANDLE_SLOT_FORMS(REMAINDER_##TYPE, type, remainder)                                                               \
    COMPUTE(NEGATE_##TYPE, type, -READ(b).type)
HANDLE_REALS(F32, f32, fmodf)
HANDLE_REALS(F64, f64, fmod)
COMPUTE(SQUARE_ROOT, f64, sqrt(READ(b).f64))

#define HANDLE_CHECKED(name, type, builtin)                                                                            \
    HANDLER(name) {                                                                                                    \
        __typeof__(SLOT(a).type) result;                                                                               \
        FAULT_IF(builtin(READ(b).type, READ(c).type, &result), OVERFLOW);                                              \
        SET(type, result);                                                                                             \
        NEXT();                                                                                                        \
    }
// Only the least signed number, divided by -1, has a quotient that does not fit.
#define DIVISION(name, type, sign, least)                                                                              \
    HANDLER(name) {                                                                                                    \
        type dividend = READ(b).type, divisor = READ(c).type;                                                          \
        FAULT_IF(divisor == 0, DIVIDE_BY_ZERO);                                                                        \
        FAULT_IF((least) != 0 && divisor == (type)-1 && dividend == (least), OVERFLOW);                                \
        SET(type, dividend sign divisor);                                                                              \
        NEXT();                                                                                                        \
    }
#define THROWING(TYPE, type, least)                                                                                    \
    HANDLE_CHECKED(CHECKED_ADD_##TYPE, type, __builtin_add_overflow)                                                   \
    HANDLE_CHECKED(CHECKED_SUBTRACT_##TYPE, type, __builtin_sub_overflow)                                              \
    HANDLE_CHECKED(CHECKED_MULTIPLY_##TYPE, type, __builtin_mul_overflow)                                              \
    DIVISION(DIVIDE_##TYPE, type, /, least)                                                                            \
    DIVISION(REMAINDER_##TYPE, type, %, least)                                                                         \
    HANDLER(CHECK_RANGE_##TYPE) {                                                                                      \
        FAULT_IF(READ(b).type<pc->y.value.type || READ(b).type> pc->x.value.type, OVERFLOW);                           \
        NEXT();                                                                                                        \
    }
THROWING(I32, i32, INT32_MIN)
THROWING(U32, u32, 0)
THROWING(I64, i64, INT64_MIN)
THROWING(U64, u64, 0)

HANDLER(CHECK_RANGE_F64) {
    FAULT_IF(!(READ(b).f64 > pc->y.value.f64 && READ(b).f64 < pc->x.value.f64), OVERFLOW);
    NEXT();
}

// Granlund and Montgomery's division by a reciprocal, which the emitter has worked out.
#define QUOTIENT_I32(n) ((int32_t)((n)*pc->x.value.i64 >> pc->c) + ((n) < 0))
#define QUOTIENT_U32(n) ((uint32_t)((unsigned __int128)(n)*pc->x.value.u64 >> 64))
#define QUOTIENT_I64(n) ((((int64_t)((__int128)(n)*pc->x.value.i64 >> 64) + (n)) >> pc->c) + ((n) < 0))
#define HANDLE_BY_RECIPROCAL(TYPE, type)                                                                               \
    COMPUTE(DIVIDE_##TYPE##_CONSTANT, type, QUOTIENT_##TYPE(READ(b).type))                                             \
    COMPUTE(REMAINDER_##TYPE##_CONSTANT, type, READ(b).type - QUOTIENT_##TYPE(READ(b).type) * pc->d)
HANDLE_BY_RECIPROCAL(I32, i32)
HANDLE_BY_RECIPROCAL(U32, u32)
HANDLE_BY_RECIPROCAL(I64, i64)

// A real number that does not fit becomes the nearest integer that does, and NaN becomes 0.
#define SATURATE(type, real, least, most)                                                                              \
    (LIKELY((real) > (double)(least) && (real) < (double)(most)) ? (type)(real)                                        \
     : (real) > 0                                                ? (most)                                              \
     : (real) < 0                                                ? (least)                                             \
                                                                 : 0)
#define HANDLE_CONVERSIONS(TYPE, type, least, most)                                                                    \
    COMPUTE(TYPE##_TO_F32, f32, (float)READ(b).type)                                                                   \
    COMPUTE(TYPE##_TO_F64, f64, (double)READ(b).type)                                                                  \
    COMPUTE(F64_TO_##TYPE, type, SATURATE(type, READ(b).f64, least, most))
HANDLE_CONVERSIONS(I32, i32, INT32_MIN, INT32_MAX)
HANDLE_CONVERSIONS(U32, u32, 0, UINT32_MAX)
HANDLE_CONVERSIONS(I64, i64, INT64_MIN, INT64_MAX)
HANDLE_CONVERSIONS(U64, u64, 0, UINT64_MAX)
COMPUTE(I32_TO_I64, i64, SLOT(b).i32)
COMPUTE(F32_TO_F64, f64, SLOT(b).f32)
COMPUTE(F64_TO_F32, f32, (float)READ(b).f64)
