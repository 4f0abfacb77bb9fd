// Searching and encoding, at the edges that scripts reach only by chance.
#include "stdlib/native/encoding.h"

#include <criterion/criterion.h>

Test(text, a_long_search_skips_matches_that_straddle_characters) {
    enum { LENGTH = 40 };
    uint16_t text[2 * LENGTH + 1], sought[LENGTH];
    for (int i = 0; i < LENGTH; i++) sought[i] = 0x0102;
    for (int i = 0; i < COUNT_OF(text); i++) text[i] = i <= LENGTH ? 0x0201 : 0x0102;
    for (int last = 0; last <= 1; last++) {
        cr_expect_eq(chars_find((Chars){text, COUNT_OF(text)}, (Chars){sought, LENGTH}, last), LENGTH + 1);
        cr_expect_eq(chars_find((Chars){text, LENGTH + 1}, (Chars){sought, LENGTH}, last), -1);
    }
}

Test(text, encoding_counts_everything_and_stores_only_whole_characters_that_fit) {
    uint8_t bytes[4] = {0};
    cr_expect_eq(encoding_encode(CODE_PAGE_UTF8, (Chars){u"a\u20ac", 2}, bytes, 3), 4);
    cr_expect_arr_eq(bytes, ((uint8_t[]){'a', 0, 0, 0}), sizeof bytes);
}
