#include "replay/sql/ordering.h"

#include "frontend/sql/names.h"

bool resolve_ordering(const Resolver *resolver, TermId items, Ordering *ordering) {
    Replay *replay = resolver->store->replay;
    uint32_t count = term_count(&replay->ir, items);
    *ordering = (Ordering){{ARENA_NEW(&replay->arena, Expression *, count), count},
                           ARENA_NEW(&replay->arena, Direction, count)};
    for (uint32_t i = 0; i < count; i++) {
        TermId item = term_child(&replay->ir, items, i);
        const char *words = call_name(&replay->ir, item);
        if (!strstr(words, "SC NULLS ") || term_count(&replay->ir, item) != 1)
            return fail(resolver->error, "%s " NOT_SUPPORTED,
                        term_is_named(&replay->ir, item, SQL_WITH_FILL)
                            ? SQL_WITH_FILL
                            : "a sort without a direction");
        ordering->directions[i] = (Direction){*words == 'D', strstr(words, "FIRST")};
        TRY(ordering->keys.items[i] = resolve_term(resolver, term_child(&replay->ir, item, 0)));
    }
    return true;
}

Entries entries_of(const Store *store, const Rows *rows, Arena *arena) {
    Entries entries = {ARENA_NEW(arena, Entry, rows->count), rows->count};
    for (uint32_t i = 0; i < rows->count; i++)
        entries.items[i] = (Entry){tuple_of(store, rows->items[i].key), NULL, i};
    return entries;
}

int entries_compare(const Ordering *ordering, const Entry *a, const Entry *b) {
    for (uint32_t i = 0; i < ordering->keys.count; i++) {
        int order = datum_compare(a->keys[i], b->keys[i]);
        if (!order) continue;
        Direction direction = ordering->directions[i];
        bool has_null = !a->keys[i].kind || !b->keys[i].kind;
        return (has_null ? direction.has_nulls_first : direction.is_descending) ? -order : order;
    }
    return 0;
}

static int compare_in_full(const void *left, const void *right, void *ordering) {
    const Entry *a = left, *b = right;
    int order = entries_compare(ordering, a, b);
    return order ? order : COMPARE(a->tuple->identity, b->tuple->identity);
}

bool entries_sort(const Evaluation *evaluation, const Ordering *ordering, Entries entries,
                  Arena *arena) {
    Datum *keys = ARENA_NEW(arena, Datum, (size_t)entries.count * ordering->keys.count);
    for (uint32_t i = 0; i < entries.count; i++, keys += ordering->keys.count) {
        TRY(evaluate_all(evaluation, ordering->keys, entries.items[i].tuple, keys));
        entries.items[i].keys = keys;
    }
    qsort_r(entries.items, entries.count, sizeof(Entry), compare_in_full, (void *)ordering);
    return true;
}

bool evaluate_group(const Evaluation *evaluation, Expressions keys, const Tuple *row,
                    uint32_t *group) {
    Tuple *draft = store_draft(evaluation->store, keys.count, 0);
    TRY(evaluate_all(evaluation, keys, row, draft->cells));
    *group = store_keep_group(evaluation->store, draft);
    return true;
}

bool entries_group(const Evaluation *evaluation, Expressions keys, Entries entries, Arena *arena,
                   Groups *groups) {
    *groups = (Groups){ARENA_NEW(arena, Group, entries.count + 1), !keys.count};
    if (!keys.count) {
        groups->items->members = entries;
        return evaluate_group(evaluation, keys, NULL, &groups->items->keys);
    }
    uint32_t *places = ARENA_NEW(arena, uint32_t, entries.count);
    key_numbers_clear(&evaluation->store->group_places);
    for (uint32_t i = 0, group; i < entries.count; i++) {
        TRY(evaluate_group(evaluation, keys, entries.items[i].tuple, &group));
        places[i] = key_number(&evaluation->store->group_places, group);
        if (places[i] == groups->count) groups->items[groups->count++].keys = group;
        groups->items[places[i]].members.count++;
    }
    Entry *next = ARENA_NEW(arena, Entry, entries.count);
    for (uint32_t i = 0; i < groups->count; i++) {
        Entries *members = &groups->items[i].members;
        members->items = next;
        next += members->count;
        members->count = 0;
    }
    for (uint32_t i = 0; i < entries.count; i++) {
        Entries *members = &groups->items[places[i]].members;
        members->items[members->count++] = entries.items[i];
    }
    return true;
}
