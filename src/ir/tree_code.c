/* After the seal come terms and nodes, each after those that it refers to by number. Term 0 is the
 * empty list, and the last node is the root. No byte is 0. */
#include "ir/tree_code.h"

#include "base/build_id.h"
#include "ir/well_formed.h"

enum { SEAL_BYTES = 9, NODE_TAG = TERM_CALL + 1, DEEPEST = 2100 };

/* No frontend makes a term that, written out, is larger than this and its code's length allow. */
enum { FREE_TERM_SIZE = 100000, TERM_SIZE_PER_BYTE = 8 };

#define OPERATION_SETTINGS(SETTING)                                                                \
    SETTING(kind)                                                                                  \
    SETTING(function) SETTING(grouping) SETTING(item_grouping) SETTING(anchor) SETTING(flags)
#define OPERATION_TIMES(TIME) TIME(range_ms) TIME(step_ms) TIME(offset_ms) TIME(anchor_ms)
#define OPERATION_TERMS(TERM)                                                                      \
    TERM(predicate) TERM(keys) TERM(extra_keys) TERM(arguments) TERM(value)

_Static_assert(sizeof(Operation) == 88, "a new field that a frontend sets goes into the lists");

static void make_seal(const char *query_text, const char *body, char *seal) {
    static _Thread_local Hash build;
    if (!build.low) build = build_id();
    Hash query = hash_combine(build, hash_string(query_text));
    uint64_t bits = hash_combine(query, hash_string(body)).low;
    for (int i = 0; i < SEAL_BYTES; i++, bits >>= 7) seal[i] = (char)(bits | 0x80);
}

void tree_code_seal(const char *query_text, char *code) {
    make_seal(query_text, code + SEAL_BYTES, code);
}

bool tree_code_is_sealed(const char *query_text, const char *code) {
    char seal[SEAL_BYTES];
    if (strnlen(code, SEAL_BYTES) < SEAL_BYTES) return false;
    make_seal(query_text, code + SEAL_BYTES, seal);
    return memcmp(seal, code, SEAL_BYTES) == 0;
}

/* ---- Encoding ---- */

typedef struct {
    const Ir *ir;
    Text *code;
    Map number_of_term;
    uint32_t node_count;
} Encoder;

/* Seven bits to a byte, lowest first. The last byte has its high bit clear, and is one too large.
 */
static void put_number(Text *code, uint64_t number) {
    for (; number >= 0x7F; number >>= 7) text_add_char(code, (char)(number | 0x80));
    text_add_char(code, (char)(number + 1));
}

static void put_symbol(Encoder *encoder, Symbol symbol) {
    const Symbols *symbols = &encoder->ir->symbols;
    put_number(encoder->code, symbol_length(symbols, symbol));
    text_add_bytes(encoder->code, symbol_text(symbols, symbol), symbol_length(symbols, symbol));
}

static uint32_t put_term(Encoder *encoder, TermId id) {
    if (SAME_ID(id, EMPTY_LIST)) return 0;
    const Term *term = term_of(encoder->ir, id);
    uint32_t known = map_find(&encoder->number_of_term, term->hash);
    if (known != NO_INDEX) return known;
    for (uint32_t i = 0; i < term->child_count; i++)
        put_term(encoder, term_child(encoder->ir, id, i));
    put_number(encoder->code, term->kind);
    put_number(encoder->code, term->function);
    put_symbol(encoder, term->symbol);
    /* A round number's bits end in zeros. */
    put_number(encoder->code, term->kind == TERM_INPUT
                                  ? term->input
                                  : __builtin_bswap64(number_bits(term->number)));
    put_number(encoder->code, term->child_count);
    for (uint32_t i = 0; i < term->child_count; i++)
        put_number(encoder->code, put_term(encoder, term_child(encoder->ir, id, i)));
    return map_intern(&encoder->number_of_term, term->hash, encoder->number_of_term.count + 1);
}

static void put_node(Encoder *encoder, Node *node) {
    if (node->group_plus_one) return;
    for (uint32_t i = 0; i < node->input_count; i++) put_node(encoder, node->inputs[i]);
    const Operation *operation = operation_of(encoder->ir, node->operation);
#define PUT_TERM(field) uint32_t field = put_term(encoder, operation->field);
#define PUT_FIELD(field) put_number(encoder->code, (uint64_t)operation->field);
#define PUT_REFERENCE(field) put_number(encoder->code, field);
    OPERATION_TERMS(PUT_TERM)
    put_number(encoder->code, NODE_TAG);
    OPERATION_SETTINGS(PUT_FIELD)
    OPERATION_TIMES(PUT_FIELD)
    OPERATION_TERMS(PUT_REFERENCE)
    put_symbol(encoder, operation->source);
    put_number(encoder->code, node->input_count);
    for (uint32_t i = 0; i < node->input_count; i++)
        put_number(encoder->code, node->inputs[i]->group_plus_one - 1);
    node->group_plus_one = ++encoder->node_count;
}

bool tree_encode(const Ir *ir, Node *tree, const char *query_text, Text *code) {
    text_clear(code);
    for (int i = 0; i < SEAL_BYTES; i++) text_add_char(code, ' ');
    Encoder encoder = {.ir = ir, .code = code};
    put_node(&encoder, tree);
    map_free(&encoder.number_of_term);
    tree_code_seal(query_text, code->bytes);
    return strlen(code->bytes) == code->length;
}

/* ---- Decoding ---- */

typedef struct {
    TermId id;
    uint32_t depth;
    uint64_t size;
} KnownTerm;

typedef struct {
    Node *node;
    uint32_t depth;
    Typing typing;
} KnownNode;

typedef struct {
    Ir *ir;
    Arena *arena;
    const unsigned char *at, *end;
    bool is_damaged; /* from then on, all that is read is 0 */
    uint64_t largest_term;
    VECTOR(KnownTerm) terms;
    VECTOR(KnownNode) nodes;
    VECTOR(TermId) children;
} Decoder;

static bool require(Decoder *decoder, bool sound) {
    decoder->is_damaged |= !sound;
    return !decoder->is_damaged;
}

static uint64_t take_number(Decoder *decoder) {
    uint64_t number = 0;
    for (int shift = 0; require(decoder, decoder->at < decoder->end && shift < 64); shift += 7) {
        uint64_t byte = *decoder->at++;
        if (byte < 0x80) return number | (byte - 1) << shift;
        number |= (byte & 0x7F) << shift;
    }
    return 0;
}

static uint32_t take_below(Decoder *decoder, size_t limit) {
    uint64_t number = take_number(decoder);
    return require(decoder, number < limit) ? (uint32_t)number : 0;
}

static uint32_t take_length(Decoder *decoder) {
    return take_below(decoder, (size_t)(decoder->end - decoder->at));
}

static Symbol take_symbol(Decoder *decoder) {
    size_t length = take_length(decoder);
    if (!length || !require(decoder, length <= (size_t)(decoder->end - decoder->at)))
        return (Symbol){0};
    decoder->at += length;
    return symbol_intern(&decoder->ir->symbols, (const char *)decoder->at - length, length);
}

static KnownTerm take_reference(Decoder *decoder) {
    return decoder->terms.items[take_below(decoder, decoder->terms.count)];
}

static TermId make_term(Decoder *decoder, TermKind kind, Function function, Symbol symbol,
                        uint64_t value) {
    Ir *ir = decoder->ir;
    double number;
    memcpy(&number, &(uint64_t){__builtin_bswap64(value)}, sizeof number);
    switch (kind) {
    case TERM_LIST: return ir_list(ir, decoder->children.items, decoder->children.count);
    case TERM_NUMBER: return function ? ir_decimal(ir, number) : ir_number(ir, number);
    case TERM_STRING: return ir_string(ir, symbol);
    case TERM_COLUMN: return ir_column(ir, symbol);
    case TERM_INPUT:
        return ir_input(ir, require(decoder, value < MAX_INPUTS) ? (uint32_t)value : 0);
    default:
        return ir_named_call(ir, function, symbol, decoder->children.items,
                             decoder->children.count);
    }
}

static void take_term(Decoder *decoder, TermKind kind) {
    Function function = take_below(decoder, FUNCTION_LIMIT);
    Symbol symbol = take_symbol(decoder);
    uint64_t value = take_number(decoder);
    KnownTerm term = {.depth = 1, .size = 1};
    decoder->children.count = 0;
    for (uint32_t left = take_length(decoder); left > 0; left--) {
        KnownTerm child = take_reference(decoder);
        term.depth = MAX(term.depth, child.depth + 1);
        term.size += child.size;
        VECTOR_PUSH(&decoder->children, child.id);
    }
    term.id = make_term(decoder, kind, function, symbol, value);
    require(decoder, term.depth <= DEEPEST && term.size <= decoder->largest_term &&
                         term_of(decoder->ir, term.id)->function == function &&
                         term_is_well_formed(decoder->ir, term.id));
    VECTOR_PUSH(&decoder->terms, term);
}

static void take_node(Decoder *decoder) {
    Operation operation = {0};
#define TAKE_SETTING(field) operation.field = take_below(decoder, 1 << 16);
#define TAKE_TIME(field) operation.field = (int64_t)take_number(decoder);
#define TAKE_TERM(field) operation.field = take_reference(decoder).id;
    OPERATION_SETTINGS(TAKE_SETTING)
    OPERATION_TIMES(TAKE_TIME)
    OPERATION_TERMS(TAKE_TERM)
    operation.source = take_symbol(decoder);
    KnownNode known = {.node = ARENA_NEW(decoder->arena, Node, 1), .depth = 1};
    Typing typings[MAX_INPUTS];
    Node *node = known.node;
    node->operation = ir_operation(decoder->ir, operation);
    node->input_count = take_below(decoder, MAX_INPUTS + 1);
    for (uint32_t i = 0; i < node->input_count; i++) {
        uint32_t input = take_below(decoder, decoder->nodes.count);
        if (decoder->is_damaged) return;
        node->inputs[i] = decoder->nodes.items[input].node;
        typings[i] = decoder->nodes.items[input].typing;
        known.depth = MAX(known.depth, decoder->nodes.items[input].depth + 1);
    }
    known.typing = operation_typing(decoder->ir, &operation, typings, node->input_count);
    require(decoder, known.depth <= DEEPEST && known.typing != GIVES_NOTHING);
    VECTOR_PUSH(&decoder->nodes, known);
}

Node *tree_decode(Ir *ir, Arena *arena, const char *query_text, const char *code) {
    if (!tree_code_is_sealed(query_text, code)) return NULL;
    size_t length = strlen(code);
    Decoder decoder = {.ir = ir,
                       .arena = arena,
                       .at = (const unsigned char *)code + SEAL_BYTES,
                       .end = (const unsigned char *)code + length,
                       .largest_term = FREE_TERM_SIZE + TERM_SIZE_PER_BYTE * length};
    VECTOR_PUSH(&decoder.terms, (KnownTerm){EMPTY_LIST, 1, 1});
    while (decoder.at < decoder.end && !decoder.is_damaged) {
        uint32_t tag = take_below(&decoder, NODE_TAG + 1);
        if (tag == NODE_TAG)
            take_node(&decoder);
        else
            take_term(&decoder, tag);
    }
    bool is_whole = decoder.nodes.count && VECTOR_LAST(&decoder.nodes).typing < GIVES_SAMPLES;
    Node *root = require(&decoder, is_whole) ? VECTOR_LAST(&decoder.nodes).node : NULL;
    VECTOR_FREE(&decoder.terms);
    VECTOR_FREE(&decoder.nodes);
    VECTOR_FREE(&decoder.children);
    return root;
}
