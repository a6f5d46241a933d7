/* A member sits in the bucket of its rarest test, which any narrower selection has or implies. */
#include "rules/selections.h"

/* An inequality also follows from nearly every equality on its label. To keep those pairs from
 * growing with the square, only this many of its members are listed under the label as well. */
enum { MOST_ON_LABEL = 32 };

static uint32_t bucket_of(SelectionIndex *index, TermId term) {
    uint32_t bucket =
        map_intern(&index->bucket_by_term, map_key(term.index, 0, 0, 0), index->first.count);
    if (bucket == index->first.count) {
        VECTOR_PUSH(&index->first, NO_INDEX);
        VECTOR_PUSH(&index->uses, 0);
    }
    return bucket;
}

static uint32_t *uses_of(SelectionIndex *index, TermId term) {
    uint32_t bucket = bucket_of(index, term);
    return &index->uses.items[bucket];
}

/* Returns the member that was first before. */
static uint32_t put_first(SelectionIndex *index, TermId term, uint32_t member) {
    uint32_t bucket = bucket_of(index, term), next = index->first.items[bucket];
    index->first.items[bucket] = member;
    return next;
}

SelectionIndex selection_index_new(const Ir *ir, const Member *members, uint32_t count,
                                   uint32_t most_per_bucket) {
    SelectionIndex index = {
        .ir = ir, .members = ALLOCATE(IndexedSelection, count), .most_per_bucket = most_per_bucket};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < term_count(ir, members[i].selection); j++)
            ++*uses_of(&index, term_child(ir, members[i].selection, j));
    for (uint32_t i = count; i-- > 0;) {
        IndexedSelection *member = &index.members[i];
        uint32_t fewest = UINT32_MAX;
        for (uint32_t j = 0; j < term_count(ir, members[i].selection); j++) {
            TermId test = term_child(ir, members[i].selection, j);
            if (*uses_of(&index, test) >= fewest) continue;
            fewest = *uses_of(&index, test);
            member->rarest_test = test;
        }
        member->next_in_bucket = put_first(&index, member->rarest_test, i);
        if (fewest == UINT32_MAX || test_is_equality(ir, member->rarest_test)) continue;
        TermId label = test_label(ir, member->rarest_test);
        if (++*uses_of(&index, label) <= MOST_ON_LABEL)
            member->next_on_label = put_first(&index, label, i);
    }
    return index;
}

void selection_index_free(SelectionIndex *index) {
    free(index->members);
    map_free(&index->bucket_by_term);
    VECTOR_FREE(&index->first);
    VECTOR_FREE(&index->uses);
    VECTOR_FREE(&index->found);
}

static void read_bucket(SelectionIndex *index, TermId term, TermId selection) {
    bool on_label = term_of(index->ir, term)->kind == TERM_COLUMN;
    uint32_t bucket = bucket_of(index, term), left = index->most_per_bucket;
    for (uint32_t i = index->first.items[bucket]; i != NO_INDEX && left; left--) {
        const IndexedSelection *member = &index->members[i];
        bool met_by_test = on_label && set_contains(index->ir, selection, member->rarest_test);
        if (!met_by_test) VECTOR_PUSH(&index->found, i);
        i = on_label ? member->next_on_label : member->next_in_bucket;
    }
}

const IndexVector *selection_index_find(SelectionIndex *index, TermId selection) {
    const Ir *ir = index->ir;
    index->found.count = 0;
    read_bucket(index, EMPTY_LIST, selection);
    TermId previous_label = EMPTY_LIST; /* a set keeps the tests on one label together */
    for (uint32_t i = 0; i < term_count(ir, selection); i++) {
        TermId test = term_child(ir, selection, i), label = test_label(ir, test);
        read_bucket(index, test, selection);
        if (!test_is_equality(ir, test) || SAME_ID(label, previous_label)) continue;
        read_bucket(index, label, selection);
        previous_label = label;
    }
    return &index->found;
}
