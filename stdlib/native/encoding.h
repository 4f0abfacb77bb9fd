// Text as bytes, for the code pages that System.Text.Encoding offers.
#pragma once

#include "stdlib/native/chars.h"

typedef enum {
    CODE_PAGE_UTF16 = 1200,
    CODE_PAGE_UTF16_BIG_ENDIAN = 1201,
    CODE_PAGE_UTF32 = 12000,
    CODE_PAGE_UTF32_BIG_ENDIAN = 12001,
    CODE_PAGE_ASCII = 20127,
    CODE_PAGE_LATIN1 = 28591,
    CODE_PAGE_UTF8 = 65001,
} CodePage;

// Returns the size of the whole result, and stores the characters that fit in `capacity` bytes.
int64_t encoding_encode(CodePage page, Chars text, uint8_t *bytes, int64_t capacity);
