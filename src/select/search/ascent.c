#include "select/search/ascent.h"

#include "select/search/heap.h"

#include <math.h>
#include <string.h>

/* Small cuts go first, since they spend the fewest ways for the same gain. A required result keeps
 * its turn until its cut is this much larger than the next, which saves rebuilding cuts. */
#define TURN_SLACK 1.5

/* Some tens are usual. The cap keeps a long ladder with many readers from taking quadratic time. */
#define MOST_VISITS_PER_WAY 1000
#define MOST_RISES_PER_WAY 30 /* and its trail from taking as much memory */

typedef struct {
    const Block *block;
    uint32_t *choice;
    Dual dual;
    /* Per result, and one more that stands for no input. */
    double *depth;  /* the dearest path that it needs at least */
    double *joined; /* the level at which it joined the set; infinite if it is outside */
    bool *reached;  /* it can be had by free ways alone */
    uint32_t *members, member_count; /* of the set; between turns, a queue */

    /* Within a turn, costs are not lowered at each step: a level rises, as in Dijkstra's method,
     * and each way pays at the end for the levels during which it was in the cut. */
    double level;
    double ceiling; /* the level at which some way that has all its inputs becomes free */
    Heap cut;       /* by the level at which a way becomes free; may hold ways that have left */
    uint32_t *payers, payer_count;
    uint32_t shared_count; /* of ways in the cut that other cuts may want */
    uint64_t visits;
} Ascent;

/* The input to follow from a free way, or NO_INDEX if all are reached. */
static inline uint32_t deepest_unreached_input(const Ascent *ascent, uint32_t way) {
    uint32_t deepest = ascent->block->lone_input[way];
    if (deepest != NO_INDEX) return ascent->reached[deepest] ? NO_INDEX : deepest;
    for (EACH_INPUT(ascent->block, way, input))
        if (!ascent->reached[*input] &&
            (deepest == NO_INDEX || ascent->depth[*input] > ascent->depth[deepest]))
            deepest = *input;
    return deepest;
}

static inline bool try_reach(Ascent *ascent, uint32_t way) {
    uint32_t result = ascent->block->owner[way];
    if (ascent->dual.reduced_cost[way] > 0 || ascent->reached[result] ||
        deepest_unreached_input(ascent, way) != NO_INDEX)
        return false;
    ascent->choice[result] = way;
    return ascent->reached[result] = true;
}

static void spread_reach(Ascent *ascent, uint32_t way) {
    const Block *block = ascent->block;
    uint32_t count = 0;
    if (try_reach(ascent, way)) ascent->members[count++] = block->owner[way];
    for (uint32_t next = 0; next < count; next++)
        for (EACH_READER(block, ascent->members[next], reader))
            if (try_reach(ascent, *reader)) ascent->members[count++] = block->owner[*reader];
}

/* The level at which an input of the way joined the set, or infinity. */
static inline double level_on_leaving(const Ascent *ascent, uint32_t way) {
    uint32_t lone = ascent->block->lone_input[way];
    if (lone != NO_INDEX) return ascent->joined[lone];
    double level = INFINITY;
    for (EACH_INPUT(ascent->block, way, input)) level = MIN(level, ascent->joined[*input]);
    return level;
}

static inline bool is_in_cut(const Ascent *ascent, uint32_t way) {
    return level_on_leaving(ascent, way) == INFINITY;
}

static void join(Ascent *ascent, uint32_t result) {
    ascent->joined[result] = ascent->level;
    ascent->members[ascent->member_count++] = result;
}

/* Adds a result to the set, with what its free ways lead to. */
static void grow(Ascent *ascent, uint32_t start) {
    const Block *block = ascent->block;
    uint32_t next = ascent->member_count, first_new = ascent->payer_count, count = first_new;
    uint32_t *payers = ascent->payers;
    for (join(ascent, start); next < ascent->member_count; next++) {
        for (EACH_WAY(block, ascent->members[next], way)) {
            ascent->visits++;
            if (ascent->dual.reduced_cost[way] > 0) {
                payers[count++] = way;
            } else if (is_in_cut(ascent, way)) {
                uint32_t input = deepest_unreached_input(ascent, way);
                CHECK(input != NO_INDEX);
                join(ascent, input);
            }
        }
    }
    uint32_t kept = first_new, shared = 0;
    for (uint32_t i = first_new; i < count; i++) {
        uint32_t way = payers[kept] = payers[i];
        bool stays = is_in_cut(ascent, way);
        kept += stays;
        shared += stays & !block->required[block->owner[way]];
    }
    ascent->payer_count = kept;
    ascent->shared_count += shared;
}

/* Most ways cost too much to become free before the turn ends. */
static void queue_payer(Ascent *ascent, uint32_t way) {
    double freed_at = ascent->level + ascent->dual.reduced_cost[way];
    if (freed_at > ascent->ceiling) return;
    if (deepest_unreached_input(ascent, way) == NO_INDEX) ascent->ceiling = freed_at;
    heap_push(&ascent->cut, freed_at, way);
}

/* Raises the level until the cut outgrows `largest` or a way becomes free with all its inputs. */
static void raise_level(Ascent *ascent, double largest) {
    const Block *block = ascent->block;
    for (uint32_t queued = 0; ascent->shared_count <= largest;) {
        for (; queued < ascent->payer_count; queued++) queue_payer(ascent, ascent->payers[queued]);
        HeapEntry next = heap_pop(&ascent->cut);
        ascent->visits += 4;
        ascent->shared_count -= !block->required[block->owner[next.item]];
        if (!is_in_cut(ascent, next.item)) continue;
        ascent->level = next.key;
        ascent->dual.reduced_cost[next.item] = 0;
        uint32_t input = deepest_unreached_input(ascent, next.item);
        if (input == NO_INDEX) return;
        grow(ascent, input);
    }
}

/* Leaves the ways that became free as the only payers. */
static void collect_payments(Ascent *ascent) {
    const Block *block = ascent->block;
    uint32_t freed = 0;
    for (uint32_t i = 0; i < ascent->payer_count; i++) {
        uint32_t way = ascent->payers[freed] = ascent->payers[i];
        double left = level_on_leaving(ascent, way);
        dual_pay(&ascent->dual, block, way,
                 MIN(left, ascent->level) - ascent->joined[block->owner[way]]);
        freed += ascent->dual.reduced_cost[way] == 0;
    }
    ascent->visits += 3 * ascent->payer_count;
    ascent->payer_count = freed;
}

static void end_turn(Ascent *ascent, bool has_risen) {
    for (uint32_t i = 0; i < ascent->member_count; i++)
        ascent->joined[ascent->members[i]] = INFINITY;
    for (uint32_t i = 0; has_risen && i < ascent->payer_count; i++)
        spread_reach(ascent, ascent->payers[i]);
}

static void record_turn(const Ascent *ascent, uint32_t required, Trail *trail) {
    uint32_t first = trail->rises.count;
    if (first > MOST_RISES_PER_WAY * (uint64_t)ascent->block->way_count) return;
    VECTOR_RESERVE(&trail->rises, (size_t)first + ascent->member_count);
    for (uint32_t i = 0; i < ascent->member_count; i++) {
        uint32_t member = ascent->members[i];
        trail->rises.items[trail->rises.count++] =
            (Rise){member, (float)(ascent->level - ascent->joined[member])};
    }
    VECTOR_PUSH(&trail->turns, (Turn){first, trail->rises.count, trail->last_turn[required]});
    trail->last_turn[required] = trail->turns.count;
}

void trail_free(Trail *trail) {
    VECTOR_FREE(&trail->rises);
    VECTOR_FREE(&trail->turns);
}

Dual dual_begin(const Block *block, Arena *arena) {
    Dual dual = {.reduced_cost = ARENA_RAW(arena, double, block->way_count)};
    memcpy(dual.reduced_cost, block->cost, block->way_count * sizeof *block->cost);
    return dual;
}

static Ascent ascent_begin(const Block *block, Dual dual, uint32_t *choice, Arena *arena) {
    uint32_t count = block->result_count;
    Ascent ascent = {.block = block,
                     .dual = dual,
                     .depth = ARENA_RAW(arena, double, count + 1),
                     .joined = ARENA_RAW(arena, double, count + 1),
                     .reached = ARENA_NEW(arena, bool, count + 1),
                     .members = ARENA_RAW(arena, uint32_t, count),
                     .cut = {.entries = ARENA_RAW(arena, HeapEntry, block->way_count)},
                     .payers = ARENA_RAW(arena, uint32_t, block->way_count)};
    ascent.choice = choice;
    ascent.joined[count] = INFINITY;
    ascent.reached[count] = true;
    for (uint32_t result = 0; result < count; result++) {
        double depth = ascent.joined[result] = INFINITY;
        for (EACH_WAY(block, result, way)) {
            uint32_t input = deepest_unreached_input(&ascent, way);
            depth = MIN(depth, block->cost[way] + (input == NO_INDEX ? 0 : ascent.depth[input]));
            if (input == NO_INDEX) try_reach(&ascent, way);
        }
        ascent.depth[result] = depth;
    }
    return ascent;
}

void ascend(const Block *block, Dual *dual, uint32_t *choice, Trail *trail, Work *work,
            Arena *arena) {
    Ascent ascent = ascent_begin(block, *dual, choice, arena);
    if (trail) trail->last_turn = ARENA_NEW(arena, uint32_t, block->result_count);
    Heap waiting = {.entries = ARENA_RAW(arena, HeapEntry, block->result_count)};
    for (uint32_t result = 0; result < block->result_count; result++)
        if (block->required[result]) heap_push(&waiting, 0, result);

    uint64_t most_visits = MOST_VISITS_PER_WAY * (uint64_t)block->way_count;
    while (waiting.count && ascent.visits < most_visits && !work_is_late(work)) {
        uint32_t result = heap_pop(&waiting).item;
        if (ascent.reached[result]) continue;
        ascent.level = 0;
        ascent.ceiling = INFINITY;
        ascent.cut.count = ascent.member_count = ascent.payer_count = ascent.shared_count = 0;
        grow(&ascent, result);
        double largest = waiting.count ? TURN_SLACK * waiting.entries[0].key : INFINITY;
        bool rises = ascent.shared_count <= largest;
        if (rises) {
            raise_level(&ascent, largest);
            if (trail) record_turn(&ascent, result, trail);
            collect_payments(&ascent);
            dual->bound += ascent.level;
            if (dual->gains) dual->gains[result] += ascent.level;
        }
        end_turn(&ascent, rises);
        heap_push(&waiting, ascent.shared_count, result);
    }
    work->done += ascent.visits + block->way_count;
}

/* A selection that needs a way holds a path down to it and a path down from each of its inputs.
 * The paths below may overlap, so only the dearest counts. */
double *dual_way_bounds(const Block *block, Dual dual, Arena *arena) {
    double *bounds = ARENA_NEW(arena, double, block->way_count);
    double *distance = ARENA_NEW(arena, double, block->result_count);
    for (uint32_t result = 0; result < block->result_count; result++) {
        distance[result] = INFINITY;
        for (EACH_WAY(block, result, way)) {
            for (EACH_INPUT(block, way, input)) bounds[way] = MAX(bounds[way], distance[*input]);
            bounds[way] += dual.reduced_cost[way];
            distance[result] = MIN(distance[result], bounds[way]);
        }
    }
    for (uint32_t result = 0; result < block->result_count; result++)
        distance[result] = block->required[result] ? 0 : INFINITY;
    for (uint32_t result = block->result_count; result-- > 0;) {
        for (EACH_WAY(block, result, way)) {
            bounds[way] += dual.bound + distance[result];
            for (EACH_INPUT(block, way, input))
                distance[*input] = MIN(distance[*input], distance[result] + dual.reduced_cost[way]);
        }
    }
    return bounds;
}
