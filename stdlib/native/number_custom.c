// Custom numeric formats. A format has up to three sections, for positive numbers, negative numbers and zero; a section
// is read once to learn its shape, and again to write the number in it.
#include "stdlib/native/number_writer.h"

typedef enum { PIECE_TEXT, PIECE_DIGIT, PIECE_POINT, PIECE_COMMA, PIECE_SCALE, PIECE_EXPONENT, PIECE_END } PieceKind;

typedef struct {
    PieceKind kind;
    Chars text; // Without the quotes or the backslash of a literal.
} Piece;

// The length of the "E+00" that `rest` starts with, or zero.
static int32_t exponent_length(Chars rest) {
    int32_t zeros = rest.length > 1 && (rest.at[1] == '+' || rest.at[1] == '-') ? 2 : 1, end = zeros;
    while (end < rest.length && rest.at[end] == '0') end++;
    return end > zeros ? end : 0;
}

static Piece take(Chars *rest, PieceKind kind, int32_t length) {
    Piece piece = {kind, chars_slice(*rest, 0, length)};
    *rest = chars_from(*rest, length);
    return piece;
}

static Piece take_quoted(Chars *rest) {
    uint16_t quote = take(rest, PIECE_TEXT, 1).text.at[0];
    int32_t end = chars_find_unit(*rest, quote);
    Piece piece = take(rest, PIECE_TEXT, end < 0 ? rest->length : end);
    if (end >= 0) take(rest, PIECE_TEXT, 1);
    return piece;
}

// Stays at the semicolon that ends a section.
static Piece next_piece(Chars *rest) {
    switch (rest->length ? rest->at[0] : ';') {
    case ';':
    case '\0': return take(rest, PIECE_END, 0);
    case '0':
    case '#': return take(rest, PIECE_DIGIT, 1);
    case '.': return take(rest, PIECE_POINT, 1);
    case ',': return take(rest, PIECE_COMMA, 1);
    case '%':
    case u'\u2030': return take(rest, PIECE_SCALE, 1);
    case '\'':
    case '"': return take_quoted(rest);
    case '\\': take(rest, PIECE_TEXT, 1); return take(rest, PIECE_TEXT, rest->length > 0);
    case 'E':
    case 'e':
        return exponent_length(*rest) ? take(rest, PIECE_EXPONENT, exponent_length(*rest)) : take(rest, PIECE_TEXT, 1);
    default: return take(rest, PIECE_TEXT, 1);
    }
}

enum { SECTION_POSITIVE, SECTION_NEGATIVE, SECTION_ZERO };

// The first section stands in for one that is missing or empty.
static Chars section_of(Chars format, int index) {
    Chars rest = format;
    for (int i = 0; i < index; i++) {
        while (next_piece(&rest).kind != PIECE_END) continue;
        if (rest.length == 0 || rest.at[0] != ';') return format;
        rest = chars_from(rest, 1);
    }
    return rest.length && rest.at[0] != ';' ? rest : format;
}

typedef struct {
    int whole, fraction;             // The placeholders on each side of the point.
    int least_whole, least_fraction; // How many of those are filled even with zeros.
    int shift;                       // The power of ten that percent signs and scaling commas multiply by.
    bool is_grouped, is_scientific;
} Shape;

static Shape shape_of(Chars section) {
    enum { MAX_SHIFT = 1 << 20 };
    Shape shape = {0};
    bool is_past_point = false;
    int commas = 0; // Those since the last placeholder: they group if another follows, and scale if none does.
    for (Piece piece; (piece = next_piece(&section)).kind != PIECE_END;) {
        if (piece.kind == PIECE_DIGIT && is_past_point) {
            shape.fraction++;
            if (piece.text.at[0] == '0') shape.least_fraction = shape.fraction;
        } else if (piece.kind == PIECE_DIGIT) {
            shape.whole++;
            shape.least_whole += shape.least_whole || piece.text.at[0] == '0';
            shape.is_grouped |= commas > 0;
            commas = 0;
        }
        commas += piece.kind == PIECE_COMMA && shape.whole > 0 && !is_past_point && commas < MAX_SHIFT;
        if (piece.kind == PIECE_SCALE && shape.shift < MAX_SHIFT) shape.shift += piece.text.at[0] == '%' ? 2 : 3;
        is_past_point |= piece.kind == PIECE_POINT;
        shape.is_scientific |= piece.kind == PIECE_EXPONENT;
    }
    shape.shift -= 3 * commas;
    return shape;
}

typedef struct {
    NumberWriter *writer;
    const Number *number;
    Shape shape;
    int point;       // The digits of the number that go before the point.
    int place;       // Of the next placeholder: 1 for the units, 0 for the tenths, and so on.
    int first_place; // The highest place that shows a digit, and has not been written yet.
    int last_place;  // The lowest that shows one.
    bool wrote_point, wrote_exponent;
} Filling;

// The first placeholder also takes the digits that there is none for.
static void write_places_down_to(Filling *filling, int place) {
    Chars sizes = number_symbol(filling->writer->symbols, SYMBOL_NUMBER_SIZES);
    for (; filling->first_place >= place && filling->first_place >= filling->last_place; filling->first_place--) {
        write_unit(filling->writer, '0' + number_digit(filling->number, filling->point - filling->first_place));
        if (filling->shape.is_grouped && is_group_boundary(sizes, filling->first_place - 1))
            write_symbol(filling->writer, SYMBOL_NUMBER_GROUP);
    }
}

static void write_exponent_piece(Filling *filling, Chars text) {
    enum { MAX_EXPONENT_DIGITS = 10 };
    int zeros = text.length - (text.at[1] == '0' ? 1 : 2);
    int exponent = filling->number->count ? filling->number->point - filling->point : 0;
    if (filling->wrote_exponent) return write_chars(filling->writer, text);
    write_exponent(filling->writer, text.at[0], exponent, zeros < MAX_EXPONENT_DIGITS ? zeros : MAX_EXPONENT_DIGITS,
                   text.at[1] == '+');
    filling->wrote_exponent = true;
}

static void write_piece(Filling *filling, Piece piece) {
    switch (piece.kind) {
    case PIECE_TEXT: return write_chars(filling->writer, piece.text);
    case PIECE_DIGIT: return write_places_down_to(filling, filling->place--);
    case PIECE_POINT:
        write_places_down_to(filling, 1);
        if (!filling->wrote_point && filling->last_place <= 0) write_symbol(filling->writer, SYMBOL_NUMBER_POINT);
        filling->wrote_point = true;
        return;
    case PIECE_SCALE: return write_symbol(filling->writer, piece.text.at[0] == '%' ? SYMBOL_PERCENT : SYMBOL_PER_MILLE);
    case PIECE_EXPONENT: return write_exponent_piece(filling, piece.text);
    case PIECE_COMMA:
    case PIECE_END: return;
    }
}

static int larger(int left, int right) { return left > right ? left : right; }

static void write_section(NumberWriter *writer, const Number *number, Chars section, Shape shape) {
    int point = shape.is_scientific ? shape.whole : number->point;
    Filling filling = {
        .writer = writer,
        .number = number,
        .shape = shape,
        .point = point,
        .place = shape.whole,
        .first_place = larger(point, shape.least_whole),
        .last_place = 1 - larger(number->count - point, shape.least_fraction),
    };
    for (Piece piece; (piece = next_piece(&section)).kind != PIECE_END;) write_piece(&filling, piece);
}

void write_custom(NumberWriter *writer, Number *number, Chars format) {
    Chars section = section_of(format, number->negative ? SECTION_NEGATIVE : SECTION_POSITIVE);
    Shape shape = shape_of(section);
    if (number->count) number->point += shape.shift;
    number_round(number, (shape.is_scientific ? shape.whole : number->point) + shape.fraction, TIES_AWAY);
    if (!number->count) {
        section = section_of(format, SECTION_ZERO);
        shape = shape_of(section);
    }

    // A section of its own for negative numbers supplies its own sign, and a sign never stands alone.
    if (number->negative && section.at == format.at) write_symbol(writer, SYMBOL_NEGATIVE_SIGN);
    int64_t sign_length = writer->length;
    write_section(writer, number, section, shape);
    if (writer->length == sign_length) writer->length = 0;
}
