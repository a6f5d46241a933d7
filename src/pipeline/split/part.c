#include "pipeline/split/part.h"

#include "pipeline/native_histograms.h"
#include "pipeline/queries.h"

/* Stage 0 of a part. */
typedef struct {
    Part *part;
    Memo *memo;
    Contexts contexts;
    Map query_by_reader;
    Query query; /* the one at hand */
    uint32_t number;
} Cutter;

/* A subtree's content, and the part that has all its sources, or NO_INDEX. */
typedef struct {
    Hash hash;
    uint32_t home;
} Subtree;

static Hash operand_key(const Memo *memo, GroupId group, Hash moments) {
    return hash_combine(memo->groups.hash[group.index], moments);
}

static void add_portion(Cutter *cutter, Query query, GroupId root, bool is_supply) {
    VECTOR_PUSH(&cutter->part->workload.queries, query);
    VECTOR_PUSH(&cutter->part->portions, (Portion){cutter->number, .is_supply = is_supply});
    VECTOR_PUSH(&cutter->memo->roots, root);
}

/* For a node's lifetime, queries that share the operator above are one reader, as they are in an
 * undivided plan. The page names no lifetimes, and owes a saving to each query. */
static void supply_operand(Cutter *cutter, Node *operand, Hash reader) {
    Part *part = cutter->part;
    GroupId group = memo_add_tree(cutter->memo, operand);
    Hash moments = place_hash(&cutter->contexts, place_of_query(&cutter->contexts, &cutter->query));
    uint32_t fresh = part->portions.count;
    uint32_t own = part->division->format == FORMAT_TEXT
                       ? fresh
                       : map_intern(&cutter->query_by_reader, hash_combine(reader, moments), fresh);
    if (own == fresh) {
        Query exact = cutter->query;
        exact.target = (Target){0};
        exact.is_recorded_as_is = false;
        add_portion(cutter, exact, group, true);
    }
    VECTOR_PUSH(&part->supplies,
                (Supply){cutter->number, .key = operand_key(cutter->memo, group, moments)});
    VECTOR_PUSH(&part->supplied_by, own);
}

/* Adds the largest subtrees that have a home: this part's as supplies, or all as foreign groups. */
static Subtree cut(Cutter *cutter, Node *node) {
    const Division *division = cutter->part->division;
    Subtree whole = {operation_of(&cutter->memo->ir, node->operation)->hash, NO_INDEX};
    if (!node->input_count)
        whole.home = division->partition.part_of_source[map_find(
            &division->census.source_by_name, leaf_source(&cutter->memo->ir, node))];
    Subtree inputs[MAX_INPUTS];
    uint32_t count = node->input_count;
    for (uint32_t i = 0; i < count; i++) {
        inputs[i] = cut(cutter, node->inputs[i]);
        whole.hash = hash_combine(whole.hash, inputs[i].hash);
        whole.home = i == 0 || inputs[i].home == whole.home ? inputs[i].home : NO_INDEX;
    }
    for (uint32_t i = 0; i < count && whole.home == NO_INDEX; i++) {
        if (inputs[i].home == NO_INDEX) continue;
        if (cutter->part->tier == TIER_JOINS)
            memo_add_tree(cutter->memo, node->inputs[i]);
        else if (inputs[i].home == cutter->part->index)
            supply_operand(cutter, node->inputs[i], HASH_WORDS(HASH_PARTS(whole.hash), i));
    }
    return whole;
}

static Node *open_query(Cutter *cutter, uint32_t number, Arena *trees) {
    cutter->number = number;
    cutter->query = cutter->part->division->workload->queries.items[number];
    return census_lower(&cutter->part->division->census, number, &cutter->memo->ir,
                        &cutter->part->workload, &cutter->query, trees);
}

static void add_sources(Cutter *cutter, const IndexVector *numbers, Arena *trees) {
    Part *part = cutter->part;
    for (uint32_t i = 0; i < numbers->count; i++, arena_reset(trees)) {
        Node *tree = open_query(cutter, numbers->items[i], trees);
        if (part->division->partition.joined_in[cutter->number] != NO_INDEX) {
            cut(cutter, tree);
            continue;
        }
        GroupId root = add_query_tree(cutter->memo, &part->workload, &cutter->query, tree);
        add_portion(cutter, cutter->query, root, false);
    }
}

static void add_joins(Cutter *cutter, const IndexVector *numbers, Arena *trees) {
    Node **tree = ARENA_NEW(trees, Node *, numbers->count);
    for (uint32_t i = 0; i < numbers->count; i++) {
        tree[i] = open_query(cutter, numbers->items[i], trees);
        cut(cutter, tree[i]);
        add_portion(cutter, cutter->query, NO_ID(GroupId), false);
    }
    cutter->memo->foreign_groups = cutter->memo->groups.count;
    for (uint32_t i = 0; i < numbers->count; i++)
        cutter->memo->roots.items[i] = memo_add_tree(cutter->memo, tree[i]);
}

static void add_part(void *context, Memo *memo, Workload *workload) {
    (void)workload;
    Part *part = context;
    Cutter cutter = {part, memo, .number = 0};
    contexts_init(&cutter.contexts, 1);
    memo->surroundings = &part->division->surroundings;
    Arena trees = {0};
    (part->tier == TIER_JOINS ? add_joins : add_sources)(
        &cutter, &part->division->partition.parts[part->tier].items[part->index], &trees);
    pin_native_histograms(memo, &part->division->census.native_metrics);
    arena_free(&trees);
    map_free(&cutter.query_by_reader);
    contexts_free(&cutter.contexts);
}

void part_begin(Part *part, const PlanOptions *options) {
    part->workload = workload_borrow(part->division->workload);
    part->planning = planning_begin_with(&part->workload, options, add_part, part);
}

static void give_supplies(Part *part, DelayMeter *meter) {
    Plan *plan = &part->planning->plan;
    IndexVector nodes = {0};
    for (uint32_t i = part->supplies.count; i-- > 0;) {
        Supply *supply = &part->supplies.items[i];
        uint32_t own = part->supplied_by.items[i], node = plan->node_of_query.items[own];
        supply->node = plan->nodes.items[node].hash;
        if (part->shares.nodes) {
            supply->cost = part->shares.cost_of_query[own];
            supply->saving = part->shares.saving_of_query[own];
        }
        VECTOR_PUSH(&nodes, node);
        if (i > 0 && supply[-1].number == supply->number) continue;
        supply->delay = delay_meter_read(meter, nodes.items, nodes.count);
        nodes.count = 0;
    }
    VECTOR_FREE(&nodes);

    plan->baseline_cost = 0;
    for (uint32_t i = 0; i < part->portions.count; i++)
        if (!part->portions.items[i].is_supply)
            plan->baseline_cost += plan->baseline_of_query.items[i];
}

static void name_foreign_nodes(Part *part) {
    Plan *plan = &part->planning->plan;
    Map supply_by_key = {0};
    for (uint32_t i = 0; i < part->supplies.count; i++)
        map_intern(&supply_by_key, part->supplies.items[i].key, i);
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        PlanNode *node = &plan->nodes.items[i];
        if (!node_is_foreign(plan, node)) continue;
        uint32_t supply =
            map_find(&supply_by_key, operand_key(plan->memo, node_group(plan, node),
                                                 place_hash(plan->contexts, node->place)));
        CHECK(supply != NO_INDEX);
        node->hash = part->supplies.items[supply].node;
    }
    map_free(&supply_by_key);
    plan_rename_nodes(plan);
}

static int compare_supplies(const void *left, const void *right) {
    const Supply *a = left, *b = right;
    return a->number != b->number ? COMPARE(a->number, b->number) : COMPARE(a->order, b->order);
}

static void take_supplies(Part *part, DelayMeter *meter) {
    Plan *plan = &part->planning->plan;
    VECTOR_SORT(&part->supplies, compare_supplies);
    name_foreign_nodes(part);
    for (uint32_t query = 0, next = 0; query < part->portions.count; query++) {
        Portion *portion = &part->portions.items[query];
        Delay delay = delay_meter_read(meter, &plan->node_of_query.items[query], 1);
        for (; next < part->supplies.count && part->supplies.items[next].number == portion->number;
             next++) {
            delay = delays_together(delay, part->supplies.items[next].delay);
            portion->supplied_cost += part->supplies.items[next].cost;
            portion->supplied_saving += part->supplies.items[next].saving;
        }
        plan->latency_ms.items[query] = delay.run_ms + delay.wait_ms;
    }
}

bool part_finish(Part *part, Error *error) {
    TRY(planning_finish(part->planning, error));
    Plan *plan = &part->planning->plan;
    plan->portions = part->portions.items;
    DelayMeter meter = delay_meter(plan);
    if (part->tier == TIER_JOINS) take_supplies(part, &meter);
    if (part->division->format == FORMAT_TEXT) part->shares = attribution_of(plan);
    if (part->tier == TIER_SOURCES) give_supplies(part, &meter);
    delay_meter_free(&meter);
    return true;
}

void part_release(Part *part) {
    attribution_free(&part->shares);
    if (part->planning) planning_free(part->planning);
    workload_return(&part->workload);
    VECTOR_FREE(&part->portions);
    VECTOR_FREE(&part->supplies);
    VECTOR_FREE(&part->supplied_by);
    *part = (Part){0};
}
