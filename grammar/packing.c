#include "grammar/packing.h"

enum { HAS_TOKEN = 1 << 0, HAS_RANK = 1 << 1, HAS_MODIFIERS = 1 << 2, HAS_NAME = 1 << 3, HAS_NAME_SPAN = 1 << 4 };

static bool is_text(LiteralKind kind) { return kind == LITERAL_STRING || kind == LITERAL_UTF8; }

// ---- Packing ----

typedef struct {
    Arena *arena;
    uint32_t base;
    PackedBytes *bytes;
    const Syntax *deferred; // The body to leave packed. It is the last thing in the tree.
} Packer;

static void put(Packer *packer, uint64_t number) {
    for (; number >= 0x80; number >>= 7) VECTOR_PUSH(packer->arena, packer->bytes, (uint8_t)(number | 0x80));
    VECTOR_PUSH(packer->arena, packer->bytes, (uint8_t)number);
}

static void put_span(Packer *packer, Span span) {
    put(packer, span.start - packer->base);
    put(packer, span.end - span.start);
}

static void put_name(Packer *packer, const char *name) {
    put(packer, strlen(name));
    while (*name) VECTOR_PUSH(packer->arena, packer->bytes, (uint8_t)*name++);
}

static void put_literal(Packer *packer, const Literal *literal) {
    put(packer, literal->kind);
    put(packer, literal->is_plain_decimal);
    if (literal->kind == LITERAL_DECIMAL) {
        put_name(packer, literal->digits);
    } else if (is_text(literal->kind)) {
        put(packer, (uint64_t)literal->text.length);
        for (int i = 0; i < literal->text.length; i++) put(packer, literal->text.units[i]);
    } else {
        put(packer, literal->integer); // Or the bits of a real.
    }
}

static void put_node(Packer *packer, const Syntax *node) {
    if (node && node == packer->deferred) put_node(packer, syntax_new(packer->arena, SYNTAX_PACKED, node->span));
    put(packer, node ? node->kind + 1U : 0);
    if (!node) return;
    put(packer, (node->token ? HAS_TOKEN : 0) | (node->rank ? HAS_RANK : 0) | (node->modifiers ? HAS_MODIFIERS : 0) |
                    (node->name ? HAS_NAME : 0) | (node->name_span.start ? HAS_NAME_SPAN : 0));
    put_span(packer, node->span);
    if (node->token) put(packer, node->token);
    if (node->rank) put(packer, (uint64_t)node->rank);
    if (node->modifiers) put(packer, node->modifiers);
    if (node->name) put_name(packer, node->name);
    if (node->name_span.start) put_span(packer, node->name_span);
    if (node->kind == SYNTAX_LITERAL) put_literal(packer, &node->literal);
    if (node->kind == SYNTAX_LIST) put(packer, (uint64_t)node->list.count);
    SyntaxChildren children = syntax_children(node);
    VECTOR_EACH (child, children) put_node(packer, child);
}

void syntax_pack(Arena *arena, const Source *source, const Syntax *node, PackedBytes *bytes) {
    bool has_body = node->kind >= SYNTAX_METHOD && node->kind <= SYNTAX_OPERATOR;
    put_node(&(Packer){arena, source->base, bytes, has_body ? node->as.function.body : NULL}, node);
}

// ---- Unpacking ----

typedef struct {
    NameTable *names;
    uint32_t base;
    const uint8_t *next;
} Unpacker;

static inline uint64_t take(Unpacker *unpacker) {
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *unpacker->next++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return number;
    }
}

static Span take_span(Unpacker *unpacker) {
    uint32_t start = unpacker->base + (uint32_t)take(unpacker);
    return (Span){start, start + (uint32_t)take(unpacker)};
}

static Name take_name(Unpacker *unpacker) {
    size_t length = take(unpacker);
    unpacker->next += length;
    return name_intern(unpacker->names, (const char *)unpacker->next - length, length);
}

static void take_literal(Unpacker *unpacker, Literal *literal) {
    literal->kind = (LiteralKind)take(unpacker);
    literal->is_plain_decimal = take(unpacker);
    if (literal->kind == LITERAL_DECIMAL) {
        literal->digits = take_name(unpacker);
    } else if (is_text(literal->kind)) {
        int length = (int)take(unpacker);
        uint16_t *units = ARENA_ARRAY(unpacker->names->arena, uint16_t, length);
        for (int i = 0; i < length; i++) units[i] = (uint16_t)take(unpacker);
        literal->text = (Text){units, length};
    } else {
        literal->integer = take(unpacker);
    }
}

static const Syntax *take_node(Unpacker *unpacker) {
    Arena *arena = unpacker->names->arena;
    uint64_t tag = take(unpacker);
    if (!tag) return NULL;
    uint64_t fields = take(unpacker);
    Syntax *node = syntax_new(arena, (SyntaxKind)(tag - 1), take_span(unpacker));
    if (fields & HAS_TOKEN) node->token = (TokenKind)take(unpacker);
    if (fields & HAS_RANK) node->rank = (int)take(unpacker);
    if (fields & HAS_MODIFIERS) node->modifiers = take(unpacker);
    if (fields & HAS_NAME) node->name = take_name(unpacker);
    if (fields & HAS_NAME_SPAN) node->name_span = take_span(unpacker);
    if (node->kind == SYNTAX_PACKED) node->packed = unpacker->next;
    if (node->kind == SYNTAX_LITERAL) take_literal(unpacker, &node->literal);
    if (node->kind == SYNTAX_LIST) {
        node->list.count = (int)take(unpacker);
        node->list.items = ARENA_ARRAY(arena, const Syntax *, node->list.count);
    }
    const Syntax **children = node->kind == SYNTAX_LIST ? node->list.items : node->as.children;
    for (int i = 0, count = syntax_children(node).count; i < count; i++) children[i] = take_node(unpacker);
    return node;
}

const Syntax *syntax_unpack(NameTable *names, const Source *source, const uint8_t *bytes) {
    return take_node(&(Unpacker){names, source->base, bytes});
}
