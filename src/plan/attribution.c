#include "plan/attribution.h"

#include <math.h>

typedef struct {
    const Plan *plan;
    Attribution attribution;
    uint32_t *seen, stamp; /* per node, for one walk */
    IndexVector route;
} Routes;

/* Each node that a query depends on, once; or only those down to the first that it shares. */
static void find_route(Routes *routes, uint32_t query, bool stops_at_shared) {
    const Plan *plan = routes->plan;
    routes->route.count = 0;
    routes->stamp++;
    if (plan->node_of_query.items[query] != NO_INDEX)
        VECTOR_PUSH(&routes->route, plan->node_of_query.items[query]);
    for (uint32_t at = 0; at < routes->route.count; at++) {
        if (stops_at_shared &&
            node_role(plan, &routes->attribution, routes->route.items[at]) == ROLE_SHARED)
            continue;
        const PlanNode *node = &plan->nodes.items[routes->route.items[at]];
        for (uint32_t i = 0; i < node_input_count(plan, node); i++) {
            if (routes->seen[node->inputs[i]] == routes->stamp) continue;
            routes->seen[node->inputs[i]] = routes->stamp;
            VECTOR_PUSH(&routes->route, node->inputs[i]);
        }
    }
}

Role node_role(const Plan *plan, const Attribution *attribution, uint32_t index) {
    const PlanNode *node = &plan->nodes.items[index];
    if (node_is_foreign(plan, node)) return ROLE_PLAIN;
    if (alternative_is_kept(node->alternative)) return ROLE_KEPT;
    if (node->alternative == AT_QUERY_SHARED && attribution->nodes[index].readers.count > 1)
        return ROLE_SHARED;
    OperatorKind kind = node_operation(plan, node)->kind;
    return node->summary.index && (kind == OPERATOR_SUMMARY_BUILD || kind == OPERATOR_WINDOW_CHAIN)
               ? ROLE_SKETCHED
               : ROLE_PLAIN;
}

/* False if the route has no node in any of the roles, which are bits. */
static bool credit(Routes *routes, unsigned roles, double saving) {
    const IndexVector *route = &routes->route;
    uint32_t count = 0;
    for (uint32_t i = 0; i < route->count; i++)
        count += roles >> node_role(routes->plan, &routes->attribution, route->items[i]) & 1;
    for (uint32_t i = 0; i < route->count && count; i++)
        if (roles >> node_role(routes->plan, &routes->attribution, route->items[i]) & 1)
            routes->attribution.nodes[route->items[i]].saving += saving / count;
    return count > 0;
}

static void share_saving(Routes *routes, uint32_t query) {
    Portion portion = plan_portion(routes->plan, query);
    find_route(routes, query, false);
    double cost = portion.supplied_cost;
    for (uint32_t i = 0; i < routes->route.count; i++) {
        uint32_t node = routes->route.items[i];
        cost +=
            routes->plan->nodes.items[node].cost / routes->attribution.nodes[node].readers.count;
    }
    double saving = routes->plan->baseline_of_query.items[query] - cost;
    routes->attribution.cost_of_query[query] = cost;
    routes->attribution.saving_of_query[query] = saving;
    saving -= portion.supplied_saving;
    if (credit(routes, 1U << ROLE_KEPT | 1U << ROLE_SKETCHED, saving)) return;
    find_route(routes, query, true);
    credit(routes, 1U << ROLE_SHARED, saving);
}

Attribution attribution_of(const Plan *plan) {
    uint32_t queries = plan->node_of_query.count;
    Routes routes = {.plan = plan,
                     .attribution = {.nodes = ALLOCATE(NodeShare, plan->nodes.count),
                                     .node_count = plan->nodes.count,
                                     .cost_of_query = ALLOCATE(double, queries),
                                     .saving_of_query = ALLOCATE(double, queries)},
                     .seen = ALLOCATE(uint32_t, plan->nodes.count)};
    for (uint32_t query = 0; query < queries; query++) {
        find_route(&routes, query, false);
        for (uint32_t i = 0; i < routes.route.count; i++)
            VECTOR_PUSH(&routes.attribution.nodes[routes.route.items[i]].readers, query);
    }
    for (uint32_t query = 0; query < queries; query++) share_saving(&routes, query);
    free(routes.seen);
    VECTOR_FREE(&routes.route);
    return routes.attribution;
}

void attribution_free(Attribution *attribution) {
    for (uint32_t node = 0; node < attribution->node_count; node++)
        VECTOR_FREE(&attribution->nodes[node].readers);
    free(attribution->nodes);
    free(attribution->cost_of_query);
    free(attribution->saving_of_query);
}

static int heaviest_first(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->index, b->index);
}

void ranking_sort(Ranking *ranking) { VECTOR_SORT(ranking, heaviest_first); }

/* A node's cost rests on the group that it computes, and in equal parts on its inputs. */
static double *cost_resting_on_groups(const Plan *plan) {
    double *on_group = ALLOCATE(double, plan->memo->groups.count),
           *on_node = ALLOCATE(double, plan->nodes.count);
    for (uint32_t index = plan->nodes.count; index-- > 0;) {
        const PlanNode *node = &plan->nodes.items[index];
        on_node[index] += node->cost;
        on_group[node_group(plan, node).index] += on_node[index];
        for (uint32_t i = 0; i < node_input_count(plan, node); i++)
            on_node[node->inputs[i]] += on_node[index] / node_input_count(plan, node);
    }
    /* Through a foreign group, it rests on that group's definition. */
    const Memo *memo = plan->memo;
    for (GroupId group = {memo->foreign_groups}; group.index-- > 0;) {
        CandidateId written = memo->groups.first_candidate[group.index];
        FOR_EACH_INPUT (input, memo, written)
            on_group[memo->inputs.group[input.index].index] +=
                on_group[group.index] / memo->candidates.input_count[written.index];
    }
    free(on_node);
    return on_group;
}

Ranking rank_assumptions(const Plan *plan) {
    const Assumptions *assumptions = &plan->costs->assumptions;
    Ranking ranking = {0};
    if (!assumptions->sentences.count) return ranking;
    for (uint32_t i = 0; i < assumptions->sentences.count; i++)
        VECTOR_PUSH(&ranking, (Ranked){i, 0});
    double *on_group = cost_resting_on_groups(plan);
    for (uint32_t i = 0; i < assumptions->uses.count; i++) {
        Ranked *ranked = &ranking.items[assumptions->uses.items[i].sentence];
        /* One assumption can be made at several steps of a route. */
        ranked->weight =
            fmin(ranked->weight + on_group[assumptions->uses.items[i].group.index], plan->cost);
    }
    free(on_group);
    ranking_sort(&ranking);
    return ranking;
}
