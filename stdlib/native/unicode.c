#include "stdlib/native/unicode.h"

#include <unicode/ubrk.h>
#include <unicode/unorm2.h>
#include <unicode/utf16.h>

bool unicode_has_case(Chars text, bool upper) {
    for (int32_t i = 0; i < text.length;) {
        uint32_t code_point;
        U16_NEXT(text.at, i, text.length, code_point);
        if (unicode_with_case(code_point, upper) != code_point) return false;
    }
    return true;
}

void unicode_copy_with_case(uint16_t *to, Chars text, bool upper) {
    for (int32_t i = 0; i < text.length;) {
        int32_t start = i;
        uint32_t code_point;
        U16_NEXT(text.at, i, text.length, code_point);
        code_point = unicode_with_case(code_point, upper);
        U16_APPEND_UNSAFE(to, start, code_point);
    }
}

void native_span_copy_with_case(NativeCall *call) {
    Chars source = chars_argument(call, 0);
    NativeSpan destination = native_span(call, 2);
    call->result->i32 = source.length <= destination.length ? source.length : -1;
    if (source.length <= destination.length) unicode_copy_with_case(destination.data, source, call->arguments[4].i32);
}

// ICU's categories, in the order of UnicodeCategory.
#define CATEGORIES(X)                                                                                                  \
    X(UPPERCASE_LETTER), X(LOWERCASE_LETTER), X(TITLECASE_LETTER), X(MODIFIER_LETTER), X(OTHER_LETTER),                \
        X(NON_SPACING_MARK), X(COMBINING_SPACING_MARK), X(ENCLOSING_MARK), X(DECIMAL_DIGIT_NUMBER), X(LETTER_NUMBER),  \
        X(OTHER_NUMBER), X(SPACE_SEPARATOR), X(LINE_SEPARATOR), X(PARAGRAPH_SEPARATOR), X(CONTROL_CHAR),               \
        X(FORMAT_CHAR), X(SURROGATE), X(PRIVATE_USE_CHAR), X(CONNECTOR_PUNCTUATION), X(DASH_PUNCTUATION),              \
        X(START_PUNCTUATION), X(END_PUNCTUATION), X(INITIAL_PUNCTUATION), X(FINAL_PUNCTUATION), X(OTHER_PUNCTUATION),  \
        X(MATH_SYMBOL), X(CURRENCY_SYMBOL), X(MODIFIER_SYMBOL), X(OTHER_SYMBOL), X(UNASSIGNED)
#define CATEGORY_NAME(name) CATEGORY_##name
#define CATEGORY_FROM_ICU(name) [U_##name] = CATEGORY_##name

typedef enum { CATEGORIES(CATEGORY_NAME) } Category;

static Category category_of(uint32_t code_point) {
    static const uint8_t from_icu[] = {CATEGORIES(CATEGORY_FROM_ICU)};
    if (is_ascii_letter(code_point)) return code_point & 0x20 ? CATEGORY_LOWERCASE_LETTER : CATEGORY_UPPERCASE_LETTER;
    return is_ascii_digit(code_point) ? CATEGORY_DECIMAL_DIGIT_NUMBER : from_icu[u_charType(code_point)];
}

void native_unicode_category(NativeCall *call) { call->result->i32 = category_of(call->arguments[0].u32); }

void native_unicode_is_in(NativeCall *call) {
    call->result->i32 = call->arguments[1].u32 >> category_of(call->arguments[0].u32) & 1;
}

void native_unicode_is_white_space(NativeCall *call) {
    call->result->i32 = unicode_is_white_space(call->arguments[0].u32);
}

// ICU also gives values to ideographs that are words for numbers; .NET does not.
void native_unicode_numeric_value(NativeCall *call) {
    uint32_t code_point = call->arguments[0].u32;
    double value = u_getNumericValue(code_point);
    call->result->f64 = value == U_NO_NUMERIC_VALUE || category_of(code_point) == CATEGORY_OTHER_LETTER ? -1 : value;
}

void native_unicode_to_upper(NativeCall *call) { call->result->u32 = unicode_with_case(call->arguments[0].u32, true); }
void native_unicode_to_lower(NativeCall *call) { call->result->u32 = unicode_with_case(call->arguments[0].u32, false); }

static void open_graphemes(void *state) {
    UErrorCode status = U_ZERO_ERROR;
    *(UBreakIterator **)state = ubrk_open(UBRK_CHARACTER, "", NULL, 0, &status);
    if (U_FAILURE(status)) UNREACHABLE();
}

static void close_graphemes(void *state) { ubrk_close(*(UBreakIterator **)state); }

static const NativeState grapheme_state = {sizeof(UBreakIterator *), open_graphemes, close_graphemes};

void native_unicode_grapheme_length(NativeCall *call) {
    Chars text = chars_argument(call, 0);
    if (text.length < 2 || (text.at[0] < 0x80 && text.at[0] != '\r' && text.at[1] < 0x80)) {
        call->result->i32 = text.length > 0;
        return;
    }
    UBreakIterator *graphemes = *(UBreakIterator **)native_state(call, &grapheme_state);
    UErrorCode status = U_ZERO_ERROR;
    ubrk_setText(graphemes, text.at, text.length, &status);
    call->result->i32 = ubrk_next(graphemes);
}

static bool has_lone_surrogate(Chars text) {
    for (int32_t i = 0; i < text.length;) {
        uint32_t code_point;
        U16_NEXT(text.at, i, text.length, code_point);
        if (U_IS_SURROGATE(code_point)) return true;
    }
    return false;
}

void native_unicode_normalize(NativeCall *call) {
    enum { FORM_D = 2, FORM_KC = 5, FORM_KD = 6 }; // As NormalizationForm.
    Chars text = chars_of(call->arguments[0].string);
    int form = call->arguments[1].i32;
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *normalizer =
        unorm2_getInstance(NULL, form >= FORM_KC ? "nfkc" : "nfc",
                           form == FORM_D || form == FORM_KD ? UNORM2_DECOMPOSE : UNORM2_COMPOSE, &status);
    call->result->string = has_lone_surrogate(text) ? NULL : call->arguments[0].string;
    if (!call->result->string || unorm2_isNormalized(normalizer, text.at, text.length, &status)) return;

    int32_t length = unorm2_normalize(normalizer, text.at, text.length, NULL, 0, &status);
    uint16_t *to = return_new_string(call, length);
    status = U_ZERO_ERROR;
    if (to) unorm2_normalize(normalizer, call->arguments[0].string->characters, text.length, to, length, &status);
}
