#include "select/search/ascent.h"

#include "select/search/heap.h"

#include <math.h>
#include <string.h>

/* Small cuts go first, since they spend the fewest ways for the same gain. A required result keeps
 * its turn until its cut is this much larger than the next, which saves rebuilding cuts. */
#define TURN_SLACK 1.25

/* Some tens are usual. The cap keeps a long ladder with many readers from taking quadratic time. */
#define MOST_VISITS_PER_WAY 1000

typedef struct {
    double depth;  /* the dearest path that it needs at least */
    double joined; /* the level at which it joined the set */
    uint32_t turn; /* it is in the set if this is the current turn */
    bool reached;  /* it can be had by free ways alone */
} Node;

typedef struct {
    const Block *block;
    uint32_t *choice;
    Dual dual;
    Node *nodes;
    uint32_t *members, member_count; /* of the set; between turns, a queue */

    /* Within a turn, costs are not lowered at each step: a level rises, as in Dijkstra's method,
     * and each way pays at the end for the levels during which it was in the cut. */
    uint32_t turn;
    double level;
    Heap cut; /* by the level at which a way becomes free; may hold ways that have left */
    uint32_t *payers, payer_count;
    uint32_t shared_count; /* of ways in the cut that other cuts may want */
    uint64_t visits;
} Ascent;

/* The input to follow from a free way, or NO_INDEX if all are reached. */
static uint32_t deepest_unreached_input(const Ascent *ascent, uint32_t way) {
    uint32_t deepest = NO_INDEX;
    for (EACH_INPUT(ascent->block, way, input))
        if (!ascent->nodes[*input].reached &&
            (deepest == NO_INDEX || ascent->nodes[*input].depth > ascent->nodes[deepest].depth))
            deepest = *input;
    return deepest;
}

static bool try_reach(Ascent *ascent, uint32_t way) {
    uint32_t result = ascent->block->owner[way];
    if (ascent->dual.reduced_cost[way] > 0 || ascent->nodes[result].reached ||
        deepest_unreached_input(ascent, way) != NO_INDEX)
        return false;
    ascent->choice[result] = way;
    return ascent->nodes[result].reached = true;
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
static double level_on_leaving(const Ascent *ascent, uint32_t way) {
    double level = INFINITY;
    for (EACH_INPUT(ascent->block, way, input))
        if (ascent->nodes[*input].turn == ascent->turn)
            level = MIN(level, ascent->nodes[*input].joined);
    return level;
}

static void join(Ascent *ascent, uint32_t result) {
    ascent->nodes[result].turn = ascent->turn;
    ascent->nodes[result].joined = ascent->level;
    ascent->members[ascent->member_count++] = result;
}

/* Adds a result to the set, with what its free ways lead to. */
static void grow(Ascent *ascent, uint32_t start) {
    const Block *block = ascent->block;
    uint32_t next = ascent->member_count, first_new = ascent->payer_count;
    for (join(ascent, start); next < ascent->member_count; next++) {
        for (EACH_WAY(block, ascent->members[next], way)) {
            ascent->visits++;
            if (ascent->dual.reduced_cost[way] > 0) {
                ascent->payers[ascent->payer_count++] = way;
            } else if (isinf(level_on_leaving(ascent, way))) {
                uint32_t input = deepest_unreached_input(ascent, way);
                CHECK(input != NO_INDEX);
                join(ascent, input);
            }
        }
    }
    uint32_t kept = first_new;
    for (uint32_t i = first_new; i < ascent->payer_count; i++) {
        uint32_t way = ascent->payers[i];
        if (!isinf(level_on_leaving(ascent, way))) continue;
        ascent->payers[kept++] = way;
        ascent->shared_count += !block->required[block->owner[way]];
    }
    ascent->payer_count = kept;
}

/* Raises the level until the cut outgrows `largest` or a way becomes free with all its inputs. */
static void raise_level(Ascent *ascent, double largest) {
    const Block *block = ascent->block;
    for (uint32_t queued = 0; ascent->shared_count <= largest;) {
        for (; queued < ascent->payer_count; queued++) {
            uint32_t way = ascent->payers[queued];
            heap_push(&ascent->cut, ascent->level + ascent->dual.reduced_cost[way], way);
        }
        HeapEntry next = heap_pop(&ascent->cut);
        ascent->visits += 4;
        ascent->shared_count -= !block->required[block->owner[next.item]];
        if (!isinf(level_on_leaving(ascent, next.item))) continue;
        ascent->level = next.key;
        ascent->dual.reduced_cost[next.item] = 0;
        uint32_t input = deepest_unreached_input(ascent, next.item);
        if (input == NO_INDEX) return;
        grow(ascent, input);
    }
}

static void collect_payments(Ascent *ascent) {
    const Block *block = ascent->block;
    for (uint32_t i = 0; i < ascent->payer_count; i++) {
        uint32_t way = ascent->payers[i];
        double left = level_on_leaving(ascent, way);
        double paid = MIN(left, ascent->level) - ascent->nodes[block->owner[way]].joined;
        dual_pay(&ascent->dual, block, way, paid);
    }
    for (uint32_t i = 0; i < ascent->payer_count; i++) spread_reach(ascent, ascent->payers[i]);
    ascent->visits += 3 * ascent->payer_count;
}

static void add_potentials(const Ascent *ascent, uint32_t required, Potentials *potentials) {
    for (uint32_t i = 0; i < ascent->member_count; i++) {
        uint32_t member = ascent->members[i], next = potentials->values.count;
        uint32_t at = map_intern(&potentials->index, map_key(required, member, 0, 0), next);
        if (at == next) VECTOR_PUSH(&potentials->values, 0);
        potentials->values.items[at] += ascent->level - ascent->nodes[member].joined;
    }
}

const double *potentials_find(const Potentials *potentials, uint32_t required, uint32_t result) {
    uint32_t at = map_find(&potentials->index, map_key(required, result, 0, 0));
    return at == NO_INDEX ? NULL : &potentials->values.items[at];
}

void potentials_free(Potentials *potentials) {
    map_free(&potentials->index);
    VECTOR_FREE(&potentials->values);
}

Dual dual_begin(const Block *block, Arena *arena) {
    Dual dual = {.reduced_cost = ARENA_NEW(arena, double, block->way_count)};
    memcpy(dual.reduced_cost, block->cost, block->way_count * sizeof *block->cost);
    return dual;
}

void ascend(const Block *block, Dual *dual, uint32_t *choice, Potentials *potentials, Work *work,
            Arena *arena) {
    Ascent ascent = {.block = block,
                     .dual = *dual,
                     .nodes = ARENA_NEW(arena, Node, block->result_count),
                     .members = ARENA_NEW(arena, uint32_t, block->result_count),
                     .cut = {.entries = ARENA_NEW(arena, HeapEntry, block->way_count)},
                     .payers = ARENA_NEW(arena, uint32_t, block->way_count)};
    ascent.choice = choice;
    Heap waiting = {.entries = ARENA_NEW(arena, HeapEntry, block->result_count)};
    for (uint32_t result = 0; result < block->result_count; result++) {
        Node *node = &ascent.nodes[result];
        node->depth = INFINITY;
        for (EACH_WAY(block, result, way)) {
            uint32_t input = deepest_unreached_input(&ascent, way);
            double below = input == NO_INDEX ? 0 : ascent.nodes[input].depth;
            node->depth = MIN(node->depth, block->cost[way] + below);
            try_reach(&ascent, way);
        }
        if (block->required[result]) heap_push(&waiting, 0, result);
    }

    uint64_t most_visits = MOST_VISITS_PER_WAY * (uint64_t)block->way_count;
    while (waiting.count && ascent.visits < most_visits && !work_is_late(work)) {
        uint32_t result = heap_pop(&waiting).item;
        if (ascent.nodes[result].reached) continue;
        ascent.turn++;
        ascent.level = 0;
        ascent.cut.count = ascent.member_count = ascent.payer_count = ascent.shared_count = 0;
        grow(&ascent, result);
        double largest = waiting.count ? TURN_SLACK * waiting.entries[0].key : INFINITY;
        if (ascent.shared_count <= largest) {
            raise_level(&ascent, largest);
            if (potentials) add_potentials(&ascent, result, potentials);
            collect_payments(&ascent);
            dual->bound += ascent.level;
            if (dual->gains) dual->gains[result] += ascent.level;
        }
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
