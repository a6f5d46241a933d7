/* Interned strings. Symbol 0 is the empty string. */
#pragma once

#include "base/map.h"
#include "base/table.h"
#include "base/vector.h"

DEFINE_ID(Symbol);

typedef struct {
    Hash hash;
    uint32_t start, length;
} SymbolEntry;

typedef struct {
    VECTOR(SymbolEntry) entries;
    VECTOR(char) bytes; /* each string is followed by a NUL, and may hold NULs too */
    Map by_hash;
} Symbols;

void symbols_init(Symbols *symbols);
void symbols_visit(const Symbols *symbols, ColumnVisitor visitor);
void symbols_free(Symbols *symbols);

/* `bytes` must not point into the table itself. */
Symbol symbol_intern(Symbols *symbols, const char *bytes, size_t length);

/* Valid until the next symbol_intern. */
static inline const char *symbol_text(const Symbols *symbols, Symbol symbol) {
    return symbols->bytes.items + symbols->entries.items[symbol.index].start;
}

static inline size_t symbol_length(const Symbols *symbols, Symbol symbol) {
    return symbols->entries.items[symbol.index].length;
}

static inline Hash symbol_hash(const Symbols *symbols, Symbol symbol) {
    return symbols->entries.items[symbol.index].hash;
}

/* Orders by text, so the order does not depend on which string was met first. */
int symbol_compare(const Symbols *symbols, Symbol a, Symbol b);
