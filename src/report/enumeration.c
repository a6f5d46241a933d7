/* A DAG is one way for each result that the queries need. Inputs come before their results, so no
 * choice is cyclic; and every result has a way, so no partial choice is a dead end.
 *
 * The plan's neighbours come first, one changed way each: if the limit is reached, those are the
 * likeliest to beat it. Then an odometer runs through all choices. */
#include "report/enumeration.h"

#include "report/choices.h"
#include "report/route.h"

/* Many choices can give one DAG, or a late one. These bound the work on such. */
enum { TRIES_PER_DAG = 20, SPARE_TRIES = 200 };

#define ROUNDING 1e-9

typedef struct {
    Model *model;
    const ChoiceGraph *graph;
    const Plan *plan;
    double gap;
    uint32_t limit;
    uint64_t tries_left;
    uint32_t *first; /* per result: the way that is tried first */
    uint32_t *turns; /* per result: how many ways further on it now is */
    uint32_t *choices;
    Map seen;
    Enumeration found;
} Enumerator;

static uint32_t way_count(const ChoiceGraph *graph, uint32_t result) {
    return graph->first_way.items[result + 1] - graph->first_way.items[result];
}

/* The plan's way, or else the one that adds least to the plan. */
static uint32_t *find_first_ways(const Model *model, const Plan *plan) {
    uint32_t *first = choices_of_plan(model, plan);
    double *extra = ALLOCATE(double, model->results.count);
    for (uint32_t result = 0; result < model->results.count; result++) {
        if (first[result] != NO_INDEX) continue;
        FOR_EACH_WAY (way, &model->graph, result) {
            double cost = model->graph.cost.items[way];
            for (EACH_WAY_INPUT(input, &model->graph, way)) cost += extra[*input];
            if (first[result] != NO_INDEX && cost >= extra[result]) continue;
            first[result] = way;
            extra[result] = cost;
        }
    }
    free(extra);
    return first;
}

static void make_choices(Enumerator *enumerator) {
    const ChoiceGraph *graph = enumerator->graph;
    uint32_t *choices = enumerator->choices, count = choice_graph_result_count(graph);
    enum { NEEDED = 0 };
    memset(choices, 0xFF, count * sizeof *choices);
    for (uint32_t i = 0; i < graph->required.count; i++) choices[graph->required.items[i]] = NEEDED;
    for (uint32_t result = count; result-- > 0;) {
        if (choices[result] == NO_INDEX) continue;
        uint32_t start = graph->first_way.items[result];
        choices[result] = start + (enumerator->first[result] - start + enumerator->turns[result]) %
                                      way_count(graph, result);
        for (EACH_WAY_INPUT(input, graph, choices[result])) choices[*input] = NEEDED;
    }
}

static Hash dag_hash(const Plan *plan) {
    Hash hash = {0};
    for (uint32_t query = 0; query < plan->node_of_query.count; query++)
        if (plan->node_of_query.items[query] != NO_INDEX)
            hash = hash_combine(hash, route_hash(plan, query));
    return hash;
}

/* Which input alone tells two nodes apart, or NO_INDEX. */
static uint32_t only_changed_input(const Plan *plan, const PlanNode *node, const Plan *selected,
                                   const PlanNode *old) {
    if (!SAME_ID(node->candidate, old->candidate) ||
        compare_places(&node->place, &old->place) != 0 ||
        alternative_is_kept(node->alternative) != alternative_is_kept(old->alternative))
        return NO_INDEX;
    uint32_t changed = NO_INDEX;
    for (uint32_t i = 0; i < node_input_count(plan, node); i++) {
        if (hash_equal(plan->nodes.items[node->inputs[i]].hash,
                       selected->nodes.items[old->inputs[i]].hash))
            continue;
        if (changed != NO_INDEX) return NO_INDEX;
        changed = i;
    }
    return changed;
}

/* Narrows down only at a fork, where the route alone would not say which side has changed. */
static Change find_change(const Plan *plan, const Plan *selected, uint32_t query, Arena *arena) {
    Change change = {.query = query, .part = NO_ID(GroupId)};
    uint32_t top = plan->node_of_query.items[query];
    const PlanNode *node = &plan->nodes.items[top],
                   *old = &selected->nodes.items[selected->node_of_query.items[query]];
    for (uint32_t input; (input = only_changed_input(plan, node, selected, old)) != NO_INDEX;) {
        if (node_input_count(plan, node) > 1) {
            top = node->inputs[input];
            change.part = candidate_input(plan->memo, node->candidate, input);
        }
        node = &plan->nodes.items[node->inputs[input]];
        old = &selected->nodes.items[old->inputs[input]];
    }
    change.route = describe_route(plan, top, arena);
    return change;
}

static Dag describe_dag(Enumerator *enumerator, const Plan *plan, Hash hash) {
    Enumeration *found = &enumerator->found;
    const Plan *selected = enumerator->plan;
    Dag dag = {.hash = hash,
               .cost = plan->cost,

               .beats_plan = plan->cost < selected->cost * (1 - enumerator->gap - ROUNDING),
               .changes = ARENA_NEW(&found->arena, Change, NAMED_CHANGES)};
    for (uint32_t query = 0; query < plan->node_of_query.count; query++) {
        if (plan->node_of_query.items[query] == NO_INDEX ||
            hash_equal(route_hash(plan, query), route_hash(selected, query)))
            continue;
        if (dag.change_count < NAMED_CHANGES)
            dag.changes[dag.change_count] = find_change(plan, selected, query, &found->arena);
        dag.change_count++;
    }
    dag.is_selected = dag.change_count == 0 && !dag.beats_plan;
    return dag;
}

static bool is_valid(Enumeration *found, Plan *plan) {
    Error error;
    if (plan_validate(plan, &error)) return true;
    if (plan_first_late_query(plan) != NO_INDEX)
        found->late_count++;
    else if (!found->fault)
        found->fault = arena_string(&found->arena, error.message);
    return false;
}

/* False once it is time to stop. Only a DAG beyond the limit shows that the list is incomplete. */
static bool take_plan(Enumerator *enumerator, Plan *plan) {
    enum { INVALID = NO_INDEX - 1 };
    Enumeration *found = &enumerator->found;
    Hash hash = dag_hash(plan);
    uint32_t known = map_find(&enumerator->seen, hash);
    /* The same nodes can come again with a shorter retention. */
    if (known == INVALID ||
        (known < found->dags.count && within_limit(found->dags.items[known].cost, plan->cost)))
        return true;
    if (!is_valid(found, plan)) {
        map_intern(&enumerator->seen, hash, INVALID);
        return true;
    }
    if (known == NO_INDEX && found->dags.count == enumerator->limit) return false;
    Dag dag = describe_dag(enumerator, plan, hash);
    dag.order = map_intern(&enumerator->seen, hash, found->dags.count);
    if (known < found->dags.count)
        found->dags.items[known] = dag;
    else
        VECTOR_PUSH(&found->dags, dag);
    return true;
}

static bool try_choices(Enumerator *enumerator) {
    if (enumerator->tries_left-- == 0) return false;
    make_choices(enumerator);
    Plan plan = plan_of_choices(enumerator->model, enumerator->choices);
    bool going = take_plan(enumerator, &plan);
    plan_free(&plan);
    return going;
}

static bool try_neighbours(Enumerator *enumerator) {
    bool going = try_choices(enumerator);
    IndexVector needed = {0};
    for (uint32_t result = choice_graph_result_count(enumerator->graph); result-- > 0;)
        if (enumerator->choices[result] != NO_INDEX) VECTOR_PUSH(&needed, result);
    for (uint32_t i = 0; going && i < needed.count; i++) {
        uint32_t *turns = &enumerator->turns[needed.items[i]];
        while (going && ++*turns < way_count(enumerator->graph, needed.items[i]))
            going = try_choices(enumerator);
        *turns = 0;
    }
    VECTOR_FREE(&needed);
    return going;
}

/* Whether a result is needed depends only on later ones, so the earliest turns fastest. */
static bool turn_odometer(Enumerator *enumerator) {
    for (uint32_t result = 0; result < choice_graph_result_count(enumerator->graph); result++) {
        if (enumerator->choices[result] == NO_INDEX) continue;
        if (++enumerator->turns[result] < way_count(enumerator->graph, result)) return true;
        enumerator->turns[result] = 0;
    }
    return false;
}

static bool try_all(Enumerator *enumerator) {
    make_choices(enumerator);
    while (turn_odometer(enumerator)) TRY(try_choices(enumerator));
    return true;
}

static int cheapest_first(const void *left, const void *right) {
    const Dag *a = left, *b = right;
    return a->cost != b->cost ? COMPARE(a->cost, b->cost) : COMPARE(a->order, b->order);
}

Enumeration enumerate_dags(Model *model, const Plan *plan, double gap, uint32_t limit) {
    model_widen(model);
    Enumerator enumerator = {.model = model,
                             .graph = &model->graph,
                             .plan = plan,
                             .gap = gap,
                             .limit = limit,
                             .tries_left = (uint64_t)limit * TRIES_PER_DAG + SPARE_TRIES,
                             .first = find_first_ways(model, plan),
                             .turns = ALLOCATE(uint32_t, model->results.count),
                             .choices = choices_create(model)};
    enumerator.found.complete = try_neighbours(&enumerator) && try_all(&enumerator);
    VECTOR_SORT(&enumerator.found.dags, cheapest_first);
    for (uint32_t i = 0; i < enumerator.found.dags.count; i++)
        enumerator.found.beating_count += enumerator.found.dags.items[i].beats_plan;
    free(enumerator.first);
    free(enumerator.turns);
    free(enumerator.choices);
    map_free(&enumerator.seen);
    return enumerator.found;
}

void enumeration_free(Enumeration *enumeration) {
    VECTOR_FREE(&enumeration->dags);
    arena_free(&enumeration->arena);
}
