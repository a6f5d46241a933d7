#include "pipeline/split/partition.h"

#include "base/sets.h"

/* Things that must stay together: a union-find forest whose roots are their sets' first members. */
typedef struct {
    IndexVector parent, weight;
} Forest;

static void forest_add(Forest *forest) {
    uint32_t member = forest->parent.count;
    VECTOR_PUSH(&forest->parent, member);
    VECTOR_PUSH(&forest->weight, 0);
}

static uint32_t root_of(Forest *forest, uint32_t member) {
    CHECK(forest->parent.items && forest->weight.items); /* for the static analyzer */
    return sets_root(forest->parent.items, member);
}

static void tie(Forest *forest, uint32_t one, uint32_t other) {
    uint32_t a = root_of(forest, one), b = root_of(forest, other);
    if (a == b) return;
    forest->parent.items[MAX(a, b)] = MIN(a, b);
    forest->weight.items[MIN(a, b)] += forest->weight.items[MAX(a, b)];
}

static void add_weight(Forest *forest, uint32_t member) {
    uint32_t root = root_of(forest, member);
    forest->weight.items[root]++;
}

/* Gives each member its part, and frees the forest. Sets that are parts by themselves come first,
 * the largest first, so that no rank or thread starts on one late. The rest keep their order, since
 * neighbours in a file tend to share. */
static uint32_t *pack_sets(Forest *forest, uint32_t part_queries, uint32_t *part_count) {
    uint32_t count = forest->parent.count, *part = ALLOCATE(uint32_t, count);
    const uint32_t *weight = forest->weight.items;
    IntegerVector large = {0};
    for (uint32_t i = 0; i < count; i++)
        if (root_of(forest, i) == i && weight[i] >= part_queries)
            VECTOR_PUSH(&large, (int64_t)(INT32_MAX - MIN(weight[i], INT32_MAX)) << 32 | i);
    integers_make_set(&large);
    for (*part_count = 0; *part_count < large.count; ++*part_count)
        part[(uint32_t)large.items[*part_count]] = *part_count;
    for (uint32_t i = 0, filled = part_queries; i < count; i++) {
        if (root_of(forest, i) != i) {
            part[i] = part[root_of(forest, i)];
        } else if (weight[i] < part_queries) {
            if (filled >= part_queries) filled = 0, ++*part_count;
            filled += weight[i];
            part[i] = *part_count - 1;
        }
    }
    VECTOR_FREE(&large);
    VECTOR_FREE(&forest->parent);
    VECTOR_FREE(&forest->weight);
    return part;
}

static uint32_t *fill_tier(Partition *partition, Tier tier, Forest *forest, uint32_t part_queries) {
    uint32_t count, *part = pack_sets(forest, part_queries, &count);
    while (count-- > 0) VECTOR_PUSH(&partition->parts[tier], (IndexVector){0});
    return part;
}

static void divide_sources(Partition *partition, const Census *census, uint32_t part_queries) {
    Forest forest = {0};
    for (uint32_t i = 0; i < census->sources.count; i++) forest_add(&forest);
    for (uint32_t number = 0; number < census->queries.count; number++) {
        Counted query = census->queries.items[number];
        const uint32_t *sources = census->reads.items + query.first_source;
        for (uint32_t i = 0; i < query.source_count; i++) {
            if (i && !query.set_count)
                tie(&forest, sources[0], sources[i]);
            else
                add_weight(&forest, sources[i]);
        }
    }
    partition->part_of_source = fill_tier(partition, TIER_SOURCES, &forest, part_queries);
}

/* Returns in how many parts. */
static uint32_t enter_with_sources(Partition *partition, const Census *census, uint32_t number) {
    Counted query = census->queries.items[number];
    uint32_t entered = 0;
    for (uint32_t i = 0; i < query.source_count; i++) {
        uint32_t part = partition->part_of_source[census->reads.items[query.first_source + i]];
        IndexVector *queries = &partition->parts[TIER_SOURCES].items[part];
        if (queries->count && VECTOR_LAST(queries) == number) continue;
        VECTOR_PUSH(queries, number);
        entered++;
    }
    return entered;
}

/* Rules relate only groups over the same sources, so queries with no set in common share nothing.
 * Returns the query's member of the forest. */
static uint32_t tie_sets(Forest *forest, Map *member_by_set, const Census *census, Counted query) {
    uint32_t first = NO_INDEX;
    for (uint32_t i = 0; i < query.set_count; i++) {
        uint32_t member = map_intern(member_by_set, census->sets.items[query.first_set + i],
                                     forest->parent.count);
        if (member == forest->parent.count) forest_add(forest);
        if (i == 0) first = member;
        tie(forest, first, member);
    }
    add_weight(forest, first);
    return first;
}

Partition partition_of(const Census *census, uint32_t part_queries) {
    uint32_t count = census->queries.count;
    Partition partition = {.joined_in = ALLOCATE(uint32_t, count)};
    divide_sources(&partition, census, part_queries);

    Forest forest = {0};
    Map member_by_set = {0};
    for (uint32_t number = 0; number < count; number++)
        partition.joined_in[number] =
            enter_with_sources(&partition, census, number) > 1
                ? tie_sets(&forest, &member_by_set, census, census->queries.items[number])
                : NO_INDEX;
    map_free(&member_by_set);
    uint32_t *part_of_member = fill_tier(&partition, TIER_JOINS, &forest, part_queries);
    for (uint32_t number = 0; number < count; number++) {
        uint32_t *part = &partition.joined_in[number];
        if (*part == NO_INDEX) continue;
        *part = part_of_member[*part];
        VECTOR_PUSH(&partition.parts[TIER_JOINS].items[*part], number);
    }
    free(part_of_member);
    return partition;
}

void partition_free(Partition *partition) {
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        for (uint32_t i = 0; i < partition->parts[tier].count; i++)
            VECTOR_FREE(&partition->parts[tier].items[i]);
        VECTOR_FREE(&partition->parts[tier]);
    }
    free(partition->part_of_source);
    free(partition->joined_in);
}
