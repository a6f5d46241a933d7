#include "replay/promql/labels.h"

#include "frontend/promql/literal.h"
#include "replay/promql/patterns.h"

Symbol store_symbol(Store *store, const char *text) {
    return symbol_intern(&store->ir->symbols, text, strlen(text));
}

Store *store_open(Ir *ir) {
    Store *store = ALLOCATE(Store, 1);
    store->ir = ir;
    store->metric_name = store_symbol(store, METRIC_NAME_LABEL);
    store->le = store_symbol(store, "le");
    store->remembered = ALLOCATE(Remembered, REMEMBERED_COUNT);
    VECTOR_PUSH(&store->starts, 0);
    labels_finish(store);
    return store;
}

void store_close(Store *store) {
    while (store->patterns.count) pattern_free(VECTOR_POP(&store->patterns));
    VECTOR_FREE(&store->patterns);
    VECTOR_FREE(&store->labels);
    VECTOR_FREE(&store->starts);
    VECTOR_FREE(&store->draft);
    map_free(&store->key_by_hash);
    map_free(&store->pattern_by_text);
    for (size_t i = 0; i < COUNT_OF(store->numbers); i++) key_numbers_free(&store->numbers[i]);
    free(store->remembered);
    free(store);
}

#define FOR_EACH_LABEL(i, store, key)                                                              \
    for (uint32_t i = (store)->starts.items[key]; (i) < (store)->starts.items[(key) + 1]; (i)++)

Symbol label_value(const Store *store, uint32_t key, Symbol name) {
    FOR_EACH_LABEL(i, store, key)
    if (SAME_ID(store->labels.items[i].name, name)) return store->labels.items[i].value;
    return (Symbol){0};
}

void labels_begin(Store *store, uint32_t key) {
    store->draft.count = 0;
    FOR_EACH_LABEL(i, store, key)
    VECTOR_PUSH(&store->draft, store->labels.items[i]);
}

void labels_set(Store *store, Symbol name, Symbol value) {
    Labels *draft = &store->draft;
    VECTOR_RESERVE(draft, (size_t)draft->count + 1);
    uint32_t at = 0;
    while (at < draft->count && draft->items[at].name.index < name.index) at++;
    uint32_t old = at < draft->count && SAME_ID(draft->items[at].name, name),
             new = value.index != 0;
    memmove(draft->items + at + new, draft->items + at + old,
            (draft->count - at - old) * sizeof(Label));
    if (new) draft->items[at] = (Label){name, value};
    draft->count += new - old;
}

uint32_t labels_finish(Store *store) {
    const Labels *draft = &store->draft;
    uint32_t fresh = store->starts.count - 1;
    uint32_t key = map_intern(&store->key_by_hash,
                              hash_bytes(draft->items, draft->count * sizeof(Label)), fresh);
    if (key != fresh) return key;
    for (uint32_t i = 0; i < draft->count; i++) VECTOR_PUSH(&store->labels, draft->items[i]);
    VECTOR_PUSH(&store->starts, store->labels.count);
    return key;
}

uint32_t key_with(Store *store, uint32_t key, Symbol name, Symbol value) {
    if (SAME_ID(label_value(store, key, name), value)) return key;
    labels_begin(store, key);
    labels_set(store, name, value);
    return labels_finish(store);
}

uint32_t key_without_name(Store *store, uint32_t key) {
    if (!key) return key;
    Remembered *entry = remembered(store, 0, key);
    if (entry->result == NO_INDEX)
        entry->result = key_with(store, key, store->metric_name, (Symbol){0});
    return entry->result;
}

uint32_t key_selected(Store *store, uint32_t key, TermId names, bool keeps_them) {
    const Ir *ir = store->ir;
    labels_begin(store, keeps_them ? 0 : key);
    for (uint32_t i = 0; i < term_count(ir, names); i++) {
        Symbol name = term_of(ir, term_child(ir, names, i))->symbol;
        labels_set(store, name, keeps_them ? label_value(store, key, name) : (Symbol){0});
    }
    return labels_finish(store);
}

uint32_t key_grouped(Store *store, uint32_t key, Grouping grouping, TermId names) {
    if (grouping == GROUPING_SERIES) return key;
    if (grouping == GROUPING_BY) return key_selected(store, key, names, true);
    return key_selected(store, key_with(store, key, store->metric_name, (Symbol){0}), names, false);
}

void text_add_labels(Text *text, const Store *store, uint32_t key) {
    const Symbols *symbols = &store->ir->symbols;
    text_add(text, symbol_text(symbols, label_value(store, key, store->metric_name)));
    text_add_char(text, '{');
    /* By name: each turn finds the least that is greater than the one before. */
    for (const Label *last = NULL, *next;; last = next) {
        next = NULL;
        FOR_EACH_LABEL(i, store, key) {
            const Label *label = &store->labels.items[i];
            if (!SAME_ID(label->name, store->metric_name) &&
                (!last || symbol_compare(symbols, label->name, last->name) > 0) &&
                (!next || symbol_compare(symbols, label->name, next->name) < 0))
                next = label;
        }
        if (!next) break;
        text_format(text, "%s%s=", last ? ", " : "", symbol_text(symbols, next->name));
        promql_add_quoted(text, symbol_text(symbols, next->value),
                          symbol_length(symbols, next->value));
    }
    text_add_char(text, '}');
}
