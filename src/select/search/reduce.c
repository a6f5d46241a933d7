#include "select/search/reduce.h"

#include "base/sets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NEEDS = 3, LONGEST_NEEDS_WALK = 48 };

/* Results that cannot be avoided, highest first; what they need in turn is implied. Any subset is
 * still true, so the set may overflow. Each is held as its number plus one, and 0 ends the set. */
typedef struct {
    uint32_t above[MOST_NEEDS];
} Needs;

typedef struct {
    double alone;         /* enough to have the result, with no help from sharing */
    double own;           /* at least this is saved when its reader stops needing it */
    Needs needs;          /* whichever way it is had */
    uint32_t best_reader; /* of the ways of one result that read only this, the cheapest */
} Summary;

static void needs_add(Needs *needs, uint32_t above) {
    for (int i = 0; i < MOST_NEEDS && above && above != needs->above[i]; i++) {
        uint32_t held = needs->above[i];
        needs->above[i] = MAX(held, above);
        above = MIN(held, above);
    }
}

static uint32_t needs_pop(Needs *needs) {
    uint32_t highest = needs->above[0];
    for (int i = 0; i < MOST_NEEDS; i++)
        needs->above[i] = i + 1 < MOST_NEEDS ? needs->above[i + 1] : 0;
    return highest;
}

/* The walk to a lowest common ancestor, on sets because a way may have several inputs. */
static Needs needs_in_common(const Summary *summaries, Needs a, Needs b) {
    Needs common = {0};
    for (int step = 0; step < LONGEST_NEEDS_WALK && a.above[0] && b.above[0]; step++) {
        if (a.above[0] == b.above[0]) {
            needs_add(&common, needs_pop(&a));
            needs_pop(&b);
            continue;
        }
        Needs *higher = a.above[0] > b.above[0] ? &a : &b;
        const Needs *implied = &summaries[needs_pop(higher) - 1].needs;
        for (int i = 0; i < MOST_NEEDS; i++) needs_add(higher, implied->above[i]);
    }
    return common;
}

static bool is_in_play(const Reduced *reduced, uint32_t result) {
    uint8_t flags = reduced->flags[result];
    return (flags & RESULT_REQUIRED) ||
           (!(flags & RESULT_NO_WAY) && (reduced->reader[result] != NO_INDEX ||
                                         !is_enabled(reduced->disabled, UNREACHABLE_RESULTS)));
}

static bool is_fixed(const Reduced *reduced, uint32_t result) {
    return (reduced->flags[result] & RESULT_HAD) && (reduced->flags[result] & RESULT_ONE_WAY);
}

static void force(Reduced *reduced, uint32_t result) {
    reduced->flags[result] |= RESULT_REQUIRED | RESULT_HAD;
}

/* Without branches, since their outcomes would be hard to predict. */
static inline void note_read(Reduced *reduced, uint32_t result, uint32_t input, bool is_alone) {
    uint32_t reader = reduced->reader[input];
    bool is_first = reader == NO_INDEX;
    reduced->reader[input] = (is_first | (reader == result)) ? result : MANY_READERS;
    reduced->flags[input] = (uint8_t)((reduced->flags[input] & ~RESULT_ONE_PATH) |
                                      (is_first & is_alone) * RESULT_ONE_PATH);
}

static inline void note_reads(Reduced *reduced, uint32_t result, uint32_t way) {
    const Block *block = reduced->block;
    if (block_input_count(block, way) == 1) {
        note_read(reduced, result, block->inputs[block->first_input[way]], true);
        return;
    }
    uint32_t open_count = 0;
    for (EACH_INPUT(block, way, input)) open_count += is_open_input(reduced, way, input);
    for (EACH_INPUT(block, way, input))
        if (is_open_input(reduced, way, input)) note_read(reduced, result, *input, open_count == 1);
}

/* Top-down: who reads what, and what is forced. */
static void trace_demand(Reduced *reduced, const Summary *summaries) {
    const Block *block = reduced->block;
    memset(reduced->reader, 0xFF, block->result_count * sizeof *reduced->reader);
    for (uint32_t result = block->result_count; result-- > 0;) {
        if (!is_in_play(reduced, result)) continue;
        if (is_fixed(reduced, result)) {
            for (EACH_INPUT(block, block->choice[result], input)) force(reduced, *input);
            continue;
        }
        if (reduced->flags[result] & RESULT_HAD) {
            Needs needs = summaries[result].needs;
            while (needs.above[0]) force(reduced, needs_pop(&needs) - 1);
        }
        for (EACH_WAY(block, result, way))
            if (!reduced->dropped[way]) note_reads(reduced, result, way);
    }
}

typedef struct {
    double alone, own;
    uint32_t open_count, last_open;
    uint8_t flags; /* of all its inputs together */
} WaySummary;

static inline WaySummary summarise_way(const Reduced *reduced, const Summary *summaries,
                                       uint32_t way) {
    WaySummary summary = {.alone = reduced->block->cost[way], .own = reduced->block->cost[way]};
    for (EACH_INPUT(reduced->block, way, input)) {
        summary.flags |= reduced->flags[*input];
        if (!is_open_input(reduced, way, input)) continue;
        summary.alone += summaries[*input].alone;
        summary.own += summaries[*input].own;
        summary.open_count++;
        summary.last_open = *input;
    }
    return summary;
}

/* The cheapest way of the result that reads this input and no other, or NO_INDEX. */
static uint32_t best_reader(const Block *block, const Summary *input, uint32_t result) {
    uint32_t way = input->best_reader - 1;
    return way >= block->first_way[result] && way < block->first_way[result + 1] ? way : NO_INDEX;
}

/* Sets the result's costs, and returns the way that is cheapest alone, or NO_INDEX. */
static uint32_t price_result(Reduced *reduced, Summary *summaries, uint32_t result) {
    const Block *block = reduced->block;
    uint32_t cheapest = NO_INDEX;
    double alone = INFINITY, own = INFINITY;
    for (EACH_WAY(block, result, way)) {
        if (reduced->dropped[way]) continue;
        WaySummary summary = summarise_way(reduced, summaries, way);
        if (summary.flags & RESULT_NO_WAY) {
            reduced->dropped[way] = true;
            continue;
        }
        /* Shared results are counted once per path, so in a deep graph the sum can be infinite. */
        if (summary.alone < alone || cheapest == NO_INDEX) alone = summary.alone, cheapest = way;
        own = MIN(own, summary.own);
        if (summary.open_count != 1) continue;
        uint32_t rival = best_reader(block, &summaries[summary.last_open], result);
        if (rival == NO_INDEX || block->cost[way] < block->cost[rival])
            summaries[summary.last_open].best_reader = way + 1;
    }
    summaries[result].alone = alone;
    summaries[result].own = is_private(reduced, result) ? own : 0;
    return cheapest;
}

/* A way that can replace this one in any selection at no loss, or NO_INDEX. */
static uint32_t find_dominator(const Reduced *reduced, const Summary *summaries, uint32_t result,
                               uint32_t way, uint32_t cheapest) {
    const Block *block = reduced->block;
    double own = summarise_way(reduced, summaries, way).own, alone = summaries[result].alone;
    if (own > alone || (own == alone && (way > cheapest || alone == 0))) return cheapest;
    for (EACH_INPUT(block, way, input)) {
        uint32_t rival = best_reader(block, &summaries[*input], result);
        if (rival == NO_INDEX || reduced->dropped[rival]) continue;
        if (block->cost[rival] < block->cost[way] ||
            (block->cost[rival] == block->cost[way] && rival < way))
            return rival;
    }
    return NO_INDEX;
}

static void drop_dominated_ways(Reduced *reduced, const Summary *summaries, uint32_t result,
                                uint32_t cheapest) {
    Block *block = reduced->block;
    for (EACH_WAY(block, result, way)) {
        if (reduced->dropped[way] || way == cheapest) continue;
        uint32_t dominator = find_dominator(reduced, summaries, result, way, cheapest);
        if (dominator == NO_INDEX) continue;
        reduced->dropped[way] = true;
        if (block->choice[result] == way) block->choice[result] = dominator;
    }
}

static void find_needs(Reduced *reduced, Summary *summaries, uint32_t result) {
    Needs common = {0};
    uint32_t way_count = 0;
    for (EACH_WAY(reduced->block, result, way)) {
        if (reduced->dropped[way]) continue;
        Needs needs = {0};
        for (EACH_INPUT(reduced->block, way, input))
            if (!(reduced->flags[*input] & RESULT_HAD)) needs_add(&needs, *input + 1);
        common = way_count++ ? needs_in_common(summaries, common, needs) : needs;
        if (way_count > 1 && !common.above[0]) break;
    }
    summaries[result].needs = common;
    if (way_count == 1) reduced->flags[result] |= RESULT_ONE_WAY;
}

/* Bottom-up: drops ways, and finds what each result needs with those that are left. */
static void prune_ways(Reduced *reduced, Summary *summaries) {
    Block *block = reduced->block;
    for (uint32_t result = 0; result < block->result_count; result++) {
        if (!is_in_play(reduced, result) || is_fixed(reduced, result)) continue;
        uint32_t cheapest = price_result(reduced, summaries, result);
        if (cheapest == NO_INDEX) {
            reduced->flags[result] |= RESULT_NO_WAY;
            if (reduced->flags[result] & RESULT_REQUIRED) reduced->fixed_cost = INFINITY;
            continue;
        }
        if (is_enabled(reduced->disabled, DOMINATED_WAYS)) {
            if (!(reduced->flags[result] & RESULT_ONE_WAY))
                drop_dominated_ways(reduced, summaries, result, cheapest);
            /* What costs nothing may as well be had. */
            if (summaries[result].alone == 0 && is_enabled(reduced->disabled, FORCED_RESULTS))
                force(reduced, result);
        }
        if (block->choice[result] == NO_INDEX || reduced->dropped[block->choice[result]])
            block->choice[result] = cheapest;
        find_needs(reduced, summaries, result);
    }
}

/* Links each open result to a lower one of its part, or to itself; the others get NO_INDEX. */
static void link_parts(Reduced *reduced, uint32_t *link) {
    const Block *block = reduced->block;
    uint32_t first_open = NO_INDEX;
    for (uint32_t result = 0; result < block->result_count; result++) {
        link[result] = NO_INDEX;
        if (!is_in_play(reduced, result)) continue;
        if (is_fixed(reduced, result)) {
            reduced->fixed_cost += block->cost[block->choice[result]];
            continue;
        }
        first_open = MIN(first_open, result);
        link[result] = is_enabled(reduced->disabled, INDEPENDENT_BLOCKS) ? result : first_open;
        for (EACH_WAY(block, result, way)) {
            if (reduced->dropped[way]) continue;
            for (EACH_INPUT(block, way, input))
                if (!(reduced->flags[*input] & RESULT_HAD)) sets_unite(link, result, *input);
        }
    }
}

static void split(Reduced *reduced, Arena *arena) {
    uint32_t result_count = reduced->block->result_count, member_count = 0;
    /* One array holds in turn each result's link, its part and its place. */
    uint32_t *label = reduced->place = ARENA_NEW(arena, uint32_t, result_count);
    link_parts(reduced, label);
    for (uint32_t result = 0; result < result_count; result++) {
        if (label[result] == NO_INDEX) continue;
        label[result] = label[result] == result ? reduced->part_count++ : label[label[result]];
        member_count++;
    }
    uint32_t *first = reduced->first_member = ARENA_NEW(arena, uint32_t, reduced->part_count + 2);
    reduced->members = ARENA_NEW(arena, uint32_t, member_count);
    for (uint32_t result = 0; result < result_count; result++)
        if (label[result] != NO_INDEX) first[label[result] + 2]++;
    for (uint32_t part = 0; part < reduced->part_count; part++) first[part + 2] += first[part + 1];
    for (uint32_t result = 0; result < result_count; result++)
        if (label[result] != NO_INDEX) reduced->members[first[label[result] + 1]++] = result;
    for (uint32_t part = 0; part < reduced->part_count; part++)
        for (uint32_t at = first[part]; at < first[part + 1]; at++)
            label[reduced->members[at]] = at - first[part];
}

static void set_first_flags(Reduced *reduced) {
    Block *block = reduced->block;
    uint8_t had = is_enabled(reduced->disabled, FORCED_RESULTS) ? RESULT_HAD : 0;
    for (uint32_t result = 0; result < block->result_count; result++) {
        uint32_t way = block->first_way[result];
        if (block->required[result]) reduced->flags[result] = RESULT_REQUIRED | had;
        if (way + 1 < block->first_way[result + 1] || reduced->dropped[way]) continue;
        reduced->flags[result] |= RESULT_ONE_WAY;
        block->choice[result] = way;
    }
}

Reduced reduce(Block *block, bool *dropped, uint32_t disabled_reductions, Arena *arena) {
    Reduced reduced = {.block = block,
                       .disabled = disabled_reductions,
                       .flags = ARENA_NEW(arena, uint8_t, block->result_count),
                       .reader = ARENA_NEW(arena, uint32_t, block->result_count)};
    reduced.dropped = dropped;
    set_first_flags(&reduced);

    Summary *summaries = ALLOCATE(Summary, block->result_count);
    trace_demand(&reduced, summaries);
    prune_ways(&reduced, summaries);
    if (!isinf(reduced.fixed_cost)) trace_demand(&reduced, summaries);
    free(summaries);
    if (!isinf(reduced.fixed_cost)) split(&reduced, arena);
    return reduced;
}
