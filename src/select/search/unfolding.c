#include "select/search/unfolding.h"

#include <string.h>

/* A budget is TICKS ticks. */
enum { TICKS = 1024, MOST_WAYS = 1000000, MOST_VISITS = 30000000 };

/* A result's copies are numbered in order of time. */
typedef struct {
    uint32_t first_copy, copy_count;
    uint32_t visit;    /* the last walk that reached it */
    bool is_converged; /* one route could reach it twice */
} Original;

/* A way, with one copy of each of its inputs. */
typedef struct {
    uint32_t ticks, way, first_input;
} Variant;

typedef struct {
    const Block *block;
    const double *weight;
    Unfolding *unfolding;
    Budget lane;
    Original *originals;
    IndexVector ticks; /* per copy */
    VECTOR(Variant) variants;
    IndexVector inputs, pending;
    uint32_t visit;
    uint64_t visit_count;
    bool has_given_up;
} Unfolder;

static bool is_too_large(Unfolder *unfolder) {
    return unfolder->has_given_up |=
           unfolder->unfolding->origins.count + unfolder->variants.count > MOST_WAYS ||
           unfolder->visit_count > MOST_VISITS;
}

/* Walks down from each input in turn. What two walks reach has converged. */
static void find_convergence(Unfolder *unfolder, uint32_t way) {
    const Block *block = unfolder->block;
    uint32_t in_lane = 0, earlier = unfolder->visit;
    for (EACH_INPUT(block, way, input)) in_lane += *input >= unfolder->lane.first;
    if (in_lane < 2) return;
    for (EACH_INPUT(block, way, input)) {
        unfolder->visit++;
        VECTOR_PUSH(&unfolder->pending, *input);
        for (; unfolder->pending.count; unfolder->visit_count++) {
            uint32_t result = VECTOR_POP(&unfolder->pending);
            Original *original = &unfolder->originals[result];
            if (result < unfolder->lane.first || original->visit == unfolder->visit) continue;
            original->is_converged |= original->visit > earlier;
            original->visit = unfolder->visit;
            for (EACH_WAY(block, result, below))
                for (EACH_INPUT(block, below, next)) VECTOR_PUSH(&unfolder->pending, *next);
        }
    }
}

/* Replaces each variant from `first` on with one for each copy of the input that still fits. With
 * `slowest_only`, that is just the slowest, which leads to the others. */
static void vary_input(Unfolder *unfolder, uint32_t first, uint32_t place, bool slowest_only) {
    uint32_t end = unfolder->variants.count;
    for (uint32_t i = first; i < end && !is_too_large(unfolder); i++) {
        Variant old = unfolder->variants.items[i];
        const Block *block = unfolder->block;
        Original input = unfolder->originals[block->inputs[block->first_input[old.way] + place]];
        for (uint32_t copy = input.first_copy + input.copy_count; copy-- > input.first_copy;) {
            Variant variant = {old.ticks + unfolder->ticks.items[copy], old.way,
                               unfolder->inputs.count};
            unfolder->visit_count += 1 + place;
            if (variant.ticks > TICKS) continue;
            for (uint32_t j = 0; j < place; j++) {
                uint32_t chosen = unfolder->inputs.items[old.first_input + j];
                VECTOR_PUSH(&unfolder->inputs, chosen);
            }
            VECTOR_PUSH(&unfolder->inputs, copy);
            VECTOR_PUSH(&unfolder->variants, variant);
            if (slowest_only) break;
        }
    }
    Variant *items = unfolder->variants.items;
    memmove(items + first, items + end, (unfolder->variants.count - end) * sizeof *items);
    unfolder->variants.count -= end - first;
}

static void list_variants(Unfolder *unfolder, uint32_t result, uint32_t way, bool is_last) {
    const Block *block = unfolder->block;
    double ticks = 0;
    if (result >= unfolder->lane.first && !unfolder->originals[result].is_converged &&
        unfolder->weight[way] > 0)
        ticks = TICKS * unfolder->weight[way] / unfolder->lane.limit;
    if (ticks >= TICKS + 1) return;
    uint32_t first = unfolder->variants.count, count = block_input_count(block, way), varied = 0;
    VECTOR_PUSH(&unfolder->variants, (Variant){(uint32_t)ticks, way, 0});
    for (uint32_t place = 0; place < count; place++)
        if (unfolder->originals[block->inputs[block->first_input[way] + place]].copy_count > 1)
            varied = place;
    /* Taking the slowest copy must leave time for the inputs that follow. */
    for (uint32_t place = varied + 1; place < count; place++) {
        Original input = unfolder->originals[block->inputs[block->first_input[way] + place]];
        is_last &= input.copy_count && unfolder->ticks.items[input.first_copy] == 0;
    }
    for (uint32_t place = 0; place < count; place++)
        vary_input(unfolder, first, place, is_last && place == varied);
}

static int compare_variants(const void *left, const void *right) {
    const Variant *a = left, *b = right;
    if (a->ticks != b->ticks) return COMPARE(a->ticks, b->ticks);
    return a->way != b->way ? COMPARE(a->way, b->way) : COMPARE(a->first_input, b->first_input);
}

static void add_way(Unfolding *unfolding, uint32_t origin, double cost, const uint32_t *inputs,
                    uint32_t input_count) {
    choice_graph_add_way(&unfolding->graph, cost, inputs, input_count);
    VECTOR_PUSH(&unfolding->origins, origin);
}

static void add_copies(Unfolder *unfolder, uint32_t result) {
    const Block *block = unfolder->block;
    Unfolding *unfolding = unfolder->unfolding;
    bool is_last = block->required[result];
    unfolder->variants.count = unfolder->inputs.count = 0;
    for (EACH_WAY(block, result, way)) list_variants(unfolder, result, way, is_last);
    VECTOR_SORT(&unfolder->variants, compare_variants);

    Original *original = &unfolder->originals[result];
    original->first_copy = unfolder->ticks.count;
    for (uint32_t i = 0; i < unfolder->variants.count; i++) {
        const Variant *variant = &unfolder->variants.items[i];
        add_way(unfolding, variant->way, block->cost[variant->way],
                unfolder->inputs.items + variant->first_input,
                block_input_count(block, variant->way));
        if (i + 1 < unfolder->variants.count && (is_last || variant[1].ticks == variant->ticks))
            continue;
        if (original->copy_count++)
            add_way(unfolding, NO_INDEX, 0, &(uint32_t){unfolder->ticks.count - 1}, 1);
        VECTOR_PUSH(&unfolder->ticks, variant->ticks);
        choice_graph_end_result(&unfolding->graph);
    }
    unfolder->variants.count = 0;
    if (is_last) VECTOR_PUSH(&unfolding->graph.required, original->first_copy);
}

bool unfold(const Block *block, Budgets budgets, Unfolding *unfolding) {
    *unfolding = (Unfolding){0};
    choice_graph_init(&unfolding->graph);
    Unfolder unfolder = {.block = block,
                         .weight = budgets.weight,
                         .unfolding = unfolding,
                         .lane = budgets.items[0],
                         .originals = ALLOCATE(Original, block->result_count)};
    VECTOR_RESERVE(&unfolder.inputs, 1);
    for (uint32_t result = 0, next = 0; result < block->result_count && !is_too_large(&unfolder);
         result++) {
        if (next < budgets.count && result == budgets.items[next].first) {
            Budget lane = unfolder.lane = budgets.items[next++];
            for (uint32_t way = block->first_way[lane.first];
                 way < block->first_way[lane.end] && !is_too_large(&unfolder); way++)
                find_convergence(&unfolder, way);
        }
        add_copies(&unfolder, result);
    }
    bool is_whole = !is_too_large(&unfolder);
    free(unfolder.originals);
    VECTOR_FREE(&unfolder.ticks);
    VECTOR_FREE(&unfolder.variants);
    VECTOR_FREE(&unfolder.inputs);
    VECTOR_FREE(&unfolder.pending);
    return is_whole;
}

void unfolding_lift(const Unfolding *unfolding, const uint32_t *way_of_result, Block *block) {
    for (uint32_t copy = 0; copy < choice_graph_result_count(&unfolding->graph); copy++) {
        uint32_t way = way_of_result[copy];
        if (way != NO_INDEX) way = unfolding->origins.items[way];
        if (way != NO_INDEX) block->choice[block->owner[way]] = way;
    }
}

void unfolding_free(Unfolding *unfolding) {
    choice_graph_free(&unfolding->graph);
    VECTOR_FREE(&unfolding->origins);
}
