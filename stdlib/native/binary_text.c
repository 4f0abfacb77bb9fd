// Bytes written as text: hexadecimal and base 64.
#include "stdlib/native/chars.h"

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void native_convert_encode_hex(NativeCall *call) {
    int64_t count = native_span(call, 0).length;
    uint16_t separator = call->arguments[2].i32;
    uint16_t *to = return_new_string(call, separator && count ? 3 * count - 1 : 2 * count);
    const uint8_t *bytes = native_span(call, 0).data;
    for (int64_t i = 0; to && i < count; i++) {
        if (separator && i > 0) *to++ = separator;
        *to++ = u"0123456789ABCDEF"[bytes[i] >> 4];
        *to++ = u"0123456789ABCDEF"[bytes[i] & 15];
    }
}

void native_convert_decode_hex(NativeCall *call) {
    Chars text = chars_argument(call, 0);
    NativeSpan bytes = native_span(call, 2);
    bool valid = text.length == 2L * bytes.length;
    for (int32_t i = 0; valid && i < bytes.length; i++) {
        int high = hex_digit_value(text.at[2 * i]), low = hex_digit_value(text.at[2 * i + 1]);
        valid = high >= 0 && low >= 0;
        ((uint8_t *)bytes.data)[i] = high * 16 + low;
    }
    call->result->i32 = valid;
}

void native_convert_encode_base64(NativeCall *call) {
    int64_t count = native_span(call, 0).length;
    uint16_t *to = return_new_string(call, (count + 2) / 3 * 4);
    const uint8_t *bytes = native_span(call, 0).data;
    for (int64_t start = 0; to && start < count; start += 3) {
        uint32_t group = 0;
        for (int i = 0; i < 3; i++) group = group << 8 | (start + i < count ? bytes[start + i] : 0);
        for (int i = 0; i < 4; i++) *to++ = start + i <= count ? base64_digits[group >> (18 - 6 * i) & 63] : '=';
    }
}

static int base64_digit_value(uint16_t unit) {
    if (is_ascii_letter(unit)) return unit >= 'a' ? unit - 'a' + 26 : unit - 'A';
    return is_ascii_digit(unit) ? unit - '0' + 52 : unit == '+' ? 62 : unit == '/' ? 63 : -1;
}

void native_convert_decode_base64(NativeCall *call) {
    Chars text = chars_argument(call, 0);
    NativeSpan bytes = native_span(call, 2);
    int32_t digit_count = 0, padding = 0, length = 0;
    uint32_t bits = 0;
    call->result->i32 = -1;
    for (int32_t i = 0; i < text.length; i++) {
        uint16_t unit = text.at[i];
        padding += unit == '=';
        if (unit == '=' || unit == ' ' || unit == '\t' || unit == '\r' || unit == '\n') continue;
        if (padding || base64_digit_value(unit) < 0) return;
        bits = bits << 6 | base64_digit_value(unit);
        int place = digit_count++ % 4; // Each digit of a group but the first completes a byte.
        if (place == 0) continue;
        if (length < bytes.length) ((uint8_t *)bytes.data)[length] = bits >> (6 - 2 * place);
        length++;
    }
    if (padding <= 2 && (digit_count + padding) % 4 == 0) call->result->i32 = length;
}
