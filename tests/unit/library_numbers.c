// The digits of numbers, checked against the C library, which rounds correctly.
#include "stdlib/native/number.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

enum { SAMPLES = 5000 };

static uint64_t next_random(uint64_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

static double random_double(uint64_t *state) {
    return ldexp((double)(next_random(state) >> 11), (int)(next_random(state) % 2090) - 1120);
}

static double read_back(const Number *number, int bits) {
    char text[NUMBER_MAX_DIGITS + 16] = "0.";
    for (int i = 0; i < number->count; i++) text[2 + i] = '0' + number->digits[i];
    snprintf(text + 2 + number->count, 12, "e%d", number->point);
    return bits == 32 ? strtof(text, NULL) : strtod(text, NULL);
}

static void expect_shortest(double value, int bits) {
    Number shortest, shorter;
    number_from_double_shortest(&shortest, value, bits);
    cr_assert_eq(read_back(&shortest, bits), value, "%a does not survive", value);
    number_from_double(&shorter, value);
    number_round(&shorter, shortest.count - 1, TIES_TO_EVEN);
    cr_assert(shortest.count <= 1 || read_back(&shorter, bits) != value, "%a needs fewer digits", value);
}

Test(numbers, the_shortest_digits_are_read_back_and_none_is_spare) {
    uint64_t state = 1;
    for (int i = 0; i < SAMPLES; i++) {
        expect_shortest(random_double(&state), 64);
        expect_shortest(ldexpf((float)(next_random(&state) >> 40), i % 250 - 150), 32);
    }
    for (int exponent = -1074; exponent < 1024; exponent++) expect_shortest(ldexp(1, exponent), 64);
}

Test(numbers, exact_digits_round_as_printf_does) {
    uint64_t state = 2;
    for (int i = 0; i < SAMPLES; i++) {
        double value = i % 2 ? random_double(&state) : i / 64.0;
        int decimals = i % 37;
        char expected[64];
        snprintf(expected, sizeof expected, "%#.*e", decimals, value);
        Number number;
        number_from_double(&number, value);
        number_round(&number, decimals + 1, TIES_TO_EVEN);
        for (int place = 0; place <= decimals; place++)
            cr_assert_eq('0' + number_digit(&number, place), expected[place + (place > 0)], "%s", expected);
    }
}

Test(numbers, a_natural_gives_back_what_was_multiplied_and_added) {
    Small large = ((Small)1 << 96) - 1;
    Natural natural;
    natural_set(&natural, large);
    natural_multiply_add(&natural, large, large - 1);
    cr_assert(natural_scale(&natural, 10, 300));
    cr_assert(natural_scale(&natural, 10, -300));
    cr_assert(natural_divide(&natural, large) == large - 1);
    cr_assert(natural_value(&natural) == large);
    cr_assert_not(natural_scale(&natural, 2, -64));
    natural_subtract(&natural, UINT32_MAX);
    cr_assert_eq(natural_bit_length(&natural), 0);
}
