#include "plan/digest.h"

Digest digest_of(const Plan *plan) {
    Digest digest = {plan->costs->model.name, plan->cost,    plan->lower_bound,
                     plan->baseline_cost,     plan->optimal, .has_nodes = plan->nodes.count > 0};
    Listing *list = &digest.lists[LIST_ASSUMPTIONS];
    Ranking ranking = rank_assumptions(plan);
    for (; list->total < ranking.count; list->total++) {
        Ranked ranked = ranking.items[list->total];
        VECTOR_PUSH(&list->entries,
                    (Entry){ranked.weight, list->total,
                            plan->costs->assumptions.sentences.items[ranked.index]});
    }
    VECTOR_FREE(&ranking);
    return digest;
}

void digest_pack(const Digest *digest, Text *text) {
    PACK(text, *digest);
    pack_string(text, digest->cost_model);
    for (ListKind kind = 0; kind < LIST_COUNT; kind++) {
        for (uint32_t i = 0; i < digest->lists[kind].entries.count; i++) {
            PACK(text, digest->lists[kind].entries.items[i]);
            pack_string(text, digest->lists[kind].entries.items[i].text);
        }
    }
}

static void add_entry(Digest *sum, ListKind kind, Entry entry) {
    Listing *list = &sum->lists[kind];
    uint32_t fresh = list->entries.count;
    uint32_t known = kind == LIST_ASSUMPTIONS
                         ? map_intern(&sum->assumption_by_text, hash_string(entry.text), fresh)
                         : fresh;
    if (kind != LIST_QUERIES) entry.order = fresh;
    if (known == fresh) {
        VECTOR_PUSH(&list->entries, entry);
    } else {
        list->entries.items[known].weight += entry.weight;
        list->total--;
    }
}

void digest_add(Digest *sum, Unpacker *from) {
    Digest part; /* its pointers are another process's */
    UNPACK(from, part);
    sum->cost_model = unpack_string(from);
    sum->cost += part.cost;
    sum->lower_bound += part.lower_bound;
    sum->baseline_cost += part.baseline_cost;
    sum->has_nodes |= part.has_nodes;
    sum->estimates += part.estimates;
    for (ListKind kind = 0; kind < LIST_COUNT; kind++) {
        sum->lists[kind].total += part.lists[kind].total;
        for (uint32_t i = 0; i < part.lists[kind].entries.count; i++) {
            Entry entry;
            UNPACK(from, entry);
            entry.text = unpack_string(from);
            add_entry(sum, kind, entry);
        }
    }
}

static int heaviest_first(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->order, b->order);
}

void digest_sort(Digest *digest) {
    for (ListKind kind = 0; kind < LIST_COUNT; kind++)
        VECTOR_SORT(&digest->lists[kind].entries, heaviest_first);
}

void digest_free(Digest *digest) {
    for (ListKind kind = 0; kind < LIST_COUNT; kind++) VECTOR_FREE(&digest->lists[kind].entries);
    map_free(&digest->assumption_by_text);
    arena_free(&digest->arena);
}
