// The properties of characters. ASCII is answered here; the rest is ICU's, corrected where .NET departs from it.
#pragma once

#include "stdlib/native/chars.h"

#include <unicode/uchar.h>

static inline bool unicode_is_white_space(uint32_t code_point) {
    if (code_point < 0x80) return code_point == ' ' || code_point - '\t' <= '\r' - '\t';
    return u_isUWhiteSpace(code_point);
}

// One character for one, so lengths never change. The invariant culture keeps the Turkish forms of I as they are.
static inline uint32_t unicode_with_case(uint32_t code_point, bool upper) {
    if (code_point < 0x80) return code_point - (upper ? 'a' : 'A') < 26 ? code_point ^ 0x20 : code_point;
    if (code_point == u'\u0130' || code_point == u'\u0131') return code_point;
    return upper ? u_toupper(code_point) : u_tolower(code_point);
}

// Whether changing the text to that case would leave it as it is.
bool unicode_has_case(Chars text, bool upper);
void unicode_copy_with_case(uint16_t *to, Chars text, bool upper);
