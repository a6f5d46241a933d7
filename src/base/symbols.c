#include "base/symbols.h"

void symbols_init(Symbols *symbols) {
    *symbols = (Symbols){0};
    /* Each SQL query has a table of its own, and most then never grow it. */
    VECTOR_RESERVE(&symbols->bytes, 512);
    symbol_intern(symbols, "", 0);
}

void symbols_visit(const Symbols *symbols, ColumnVisitor visitor) {
    VISIT_FIELD(visitor, "symbols", &symbols->entries, start, U32);
    VISIT_FIELD(visitor, "symbols", &symbols->entries, length, U32);
    visit_column(visitor, (ColumnView){"symbol_bytes", "byte", COLUMN_U8, symbols->bytes.items, 1,
                                       symbols->bytes.count});
}

void symbols_free(Symbols *symbols) {
    VECTOR_FREE(&symbols->entries);
    VECTOR_FREE(&symbols->bytes);
    map_free(&symbols->by_hash);
}

Symbol symbol_intern(Symbols *symbols, const char *bytes, size_t length) {
    Hash hash = hash_bytes(bytes, length);
    Symbol symbol = {map_intern(&symbols->by_hash, hash, symbols->entries.count)};
    if (symbol.index < symbols->entries.count) return symbol;

    uint32_t start = symbols->bytes.count;
    VECTOR_RESERVE(&symbols->bytes, start + length + 1);
    if (length) memcpy(symbols->bytes.items + start, bytes, length);
    symbols->bytes.items[start + length] = '\0';
    symbols->bytes.count += (uint32_t)length + 1;
    VECTOR_PUSH(&symbols->entries, (SymbolEntry){hash, start, (uint32_t)length});
    return symbol;
}

int symbol_compare(const Symbols *symbols, Symbol a, Symbol b) {
    size_t length_a = symbol_length(symbols, a), length_b = symbol_length(symbols, b);
    int order = memcmp(symbol_text(symbols, a), symbol_text(symbols, b), MIN(length_a, length_b));
    return order ? order : COMPARE(length_a, length_b);
}
