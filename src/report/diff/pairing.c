#include "report/diff/pairing.h"

typedef enum { BY_ID = 1, BY_TEXT = 2 } PairingKey;

static uint32_t *no_partners(uint32_t count) {
    return memset(ALLOCATE(uint32_t, count), 0xFF, count * sizeof(uint32_t));
}

static Hash key_of(const ReadPlan *plan, const Record *record, unsigned by) {
    Hash key = by & BY_TEXT ? hash_string(record_text(plan, record, "text")) : (Hash){0};
    if (by & BY_ID) key.low ^= record->id.index;
    return key;
}

static void join(uint32_t *const partners[SIDE_COUNT], uint32_t before, uint32_t after) {
    partners[BEFORE][before] = after;
    partners[AFTER][after] = before;
}

/* Records that share a key pair in order. */
static void pair_by(const ReadPlan *plans, const Records *before, const Records *after, unsigned by,
                    uint32_t *const partners[SIDE_COUNT]) {
    Map queue_of_key = {0};
    uint32_t *first = no_partners(before->count), *next = no_partners(before->count);
    for (uint32_t i = before->count; i-- > 0;) {
        if (partners[BEFORE][i] != NO_INDEX) continue;
        uint32_t queue =
            map_intern(&queue_of_key, key_of(&plans[BEFORE], &before->items[i], by), i);
        next[i] = first[queue];
        first[queue] = i;
    }
    for (uint32_t i = 0; i < after->count; i++) {
        if (partners[AFTER][i] != NO_INDEX) continue;
        uint32_t queue = map_find(&queue_of_key, key_of(&plans[AFTER], &after->items[i], by));
        if (queue == NO_INDEX || first[queue] == NO_INDEX) continue;
        join(partners, first[queue], i);
        first[queue] = next[first[queue]];
    }
    free(first);
    free(next);
    map_free(&queue_of_key);
}

static void push_inputs(const ReadPlan *plans, const Record *before, const Record *after,
                        IndexVector *pending) {
    for (uint32_t i = MIN(before->input_count, after->input_count); i-- > 0;) {
        VECTOR_PUSH(pending, record_input(&plans[BEFORE], before, i));
        VECTOR_PUSH(pending, record_input(&plans[AFTER], after, i));
    }
}

static void pair_routes(const ReadPlan *plans, const Pairing *pairing, IndexVector *pending) {
    while (pending->count) {
        uint32_t after = VECTOR_POP(pending), before = VECTOR_POP(pending);
        if (before == NO_INDEX || after == NO_INDEX || pairing->nodes[BEFORE][before] != NO_INDEX ||
            pairing->nodes[AFTER][after] != NO_INDEX)
            continue;
        const Record *was = &plans[BEFORE].nodes.items[before];
        const Record *is = &plans[AFTER].nodes.items[after];
        if (was->input_count != is->input_count ||
            !record_says(&plans[AFTER], is, "operator",
                         record_text(&plans[BEFORE], was, "operator")))
            continue;
        join(pairing->nodes, before, after);
        push_inputs(plans, was, is, pending);
    }
}

Pairing pair_plans(const ReadPlan plans[SIDE_COUNT]) {
    Pairing pairing;
    for (int side = 0; side < SIDE_COUNT; side++) {
        pairing.queries[side] = no_partners(plans[side].queries.count);
        pairing.nodes[side] = no_partners(plans[side].nodes.count);
    }
    const Records *before = &plans[BEFORE].queries, *after = &plans[AFTER].queries;
    for (unsigned by = BY_ID | BY_TEXT; by; by--)
        pair_by(plans, before, after, by, pairing.queries);
    pair_by(plans, &plans[BEFORE].nodes, &plans[AFTER].nodes, BY_ID, pairing.nodes);

    IndexVector pending = {0};
    for (uint32_t i = 0; i < after->count; i++) {
        uint32_t partner = pairing.queries[AFTER][i];
        if (partner == NO_INDEX) continue;
        push_inputs(plans, &before->items[partner], &after->items[i], &pending);
        pair_routes(plans, &pairing, &pending);
    }
    VECTOR_FREE(&pending);
    return pairing;
}

void pairing_free(Pairing *pairing) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        free(pairing->queries[side]);
        free(pairing->nodes[side]);
    }
}
