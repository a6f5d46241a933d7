#include "report/alternatives.h"

#include "report/force.h"
#include "report/route.h"

/* What a step of a route can be. */
enum {
    IS_SKETCH = 1 << 0,
    IS_CHAIN = 1 << 1,
    IS_KEPT_CHAIN = 1 << 2,
    IS_KEPT_RESULT = 1 << 3,
    IS_ROLLUP = 1 << 4,
    IS_CUT_RANKING = 1 << 5,
    IS_STATE = 1 << 6,
    IS_AT_INGESTION = 1 << 7,
    /* Against the chosen route: */
    IS_OTHER_SIZE = 1 << 8,
    IS_OTHER_WINDOW = 1 << 9,
    IS_OTHER_KEPT_RESULT = 1 << 10,
    IS_OTHER_ROLLUP = 1 << 11,
};

/* What the chosen route is made of. */
typedef enum { HAS_FAMILY, HAS_SIZE, HAS_WINDOW, HAS_KEPT_RESULT, HAS_ROLLUP_FROM } Ingredient;

typedef struct {
    const Part *part;
    Part cautious; /* the same with latency-limited queries held, once it is needed */
    const Plan *plan;
    Arena *arena;
    Map ingredients;
    unsigned chosen_features;
    unsigned wanted_features; /* of the question in hand, or else: */
    uint8_t wanted_family;
    OtherRoutes routes;
} Finder;

static Hash ingredient_key(Ingredient ingredient, uint64_t value) {
    return (Hash){ingredient, value};
}

static bool has(const Finder *finder, Ingredient ingredient, uint64_t value) {
    return map_find(&finder->ingredients, ingredient_key(ingredient, value)) != NO_INDEX;
}

static unsigned features_of(const Memo *memo, CandidateId candidate, Alternative alternative) {
    const Operation *operation = candidate_operation(memo, candidate);
    bool chain = operation->kind == OPERATOR_WINDOW_CHAIN;
    unsigned features = chain ? IS_CHAIN : 0;
    if (chain || operation->kind == OPERATOR_SUMMARY_BUILD)
        features |= IS_STATE | (memo->candidates.summary[candidate.index].index ? IS_SKETCH : 0);
    if (alternative_is_kept(alternative)) features |= chain ? IS_KEPT_CHAIN : IS_KEPT_RESULT;
    if (alternative_is_at_ingestion(alternative)) features |= IS_AT_INGESTION;
    if (candidate_is_reuse(memo, candidate))
        features |= candidate_is_rollup(memo, candidate) ? IS_ROLLUP : IS_CUT_RANKING;
    return features;
}

static void note_chosen_route(Finder *finder) {
    const Plan *plan = finder->plan;
    IndexVector nodes = {0};
    route_nodes(plan, finder->part->query, &nodes);
    for (uint32_t i = 0; i < nodes.count; i++) {
        const PlanNode *node = &plan->nodes.items[nodes.items[i]];
        const Operation *operation = node_operation(plan, node);
        unsigned features = features_of(plan->memo, node->candidate, node->alternative);
        Map *ingredients = &finder->ingredients;
        finder->chosen_features |= features;
        if (features & IS_SKETCH) {
            map_intern(ingredients, ingredient_key(HAS_FAMILY, operation->family), 0);
            map_intern(ingredients, ingredient_key(HAS_SIZE, node->summary.index), 0);
        }
        if (features & IS_CHAIN)
            map_intern(ingredients, ingredient_key(HAS_WINDOW, (uint64_t)operation->step_ms), 0);
        if (features & IS_KEPT_RESULT)
            map_intern(ingredients, ingredient_key(HAS_KEPT_RESULT, node_group(plan, node).index),
                       0);
        if (features & IS_ROLLUP)
            map_intern(ingredients,
                       ingredient_key(HAS_ROLLUP_FROM,
                                      candidate_input(plan->memo, node->candidate, 0).index),
                       0);
    }
    VECTOR_FREE(&nodes);
}

static unsigned way_features(const Finder *finder, uint32_t result, uint32_t way) {
    const Model *model = finder->part->whole->model;
    const Memo *memo = model->memo;
    CandidateId candidate = model->ways.items[way].candidate;
    if (!HAS_ID(candidate)) return 0;
    const Site *site = &model->sites.items[model->results.items[result].owner];
    const Operation *operation = candidate_operation(memo, candidate);
    unsigned features = features_of(memo, candidate, site->alternative);
    if (features & IS_SKETCH && has(finder, HAS_FAMILY, operation->family) &&
        !has(finder, HAS_SIZE, memo->candidates.summary[candidate.index].index))
        features |= IS_OTHER_SIZE;
    if (features & IS_KEPT_CHAIN && !has(finder, HAS_WINDOW, (uint64_t)operation->step_ms))
        features |= IS_OTHER_WINDOW;
    if (features & IS_KEPT_RESULT && !has(finder, HAS_KEPT_RESULT, site->group.index))
        features |= IS_OTHER_KEPT_RESULT;
    if (features & IS_ROLLUP &&
        !has(finder, HAS_ROLLUP_FROM, candidate_input(memo, candidate, 0).index))
        features |= IS_OTHER_ROLLUP;
    return features;
}

static bool is_wanted(const void *context, uint32_t result, uint32_t way) {
    const Finder *finder = context;
    const Model *model = finder->part->whole->model;
    unsigned features = way_features(finder, result, way);
    if (finder->wanted_features) return features & finder->wanted_features;
    return features & IS_SKETCH &&
           candidate_operation(model->memo, model->ways.items[way].candidate)->family ==
               finder->wanted_family;
}

static bool some_way_is_wanted(const Finder *finder) {
    const Part *part = finder->part;
    for (uint32_t i = 0; i < part->own.results.count; i++)
        FOR_EACH_WAY (way, &part->whole->model->graph, part->own.results.items[i])
            if (is_wanted(finder, part->own.results.items[i], way)) return true;
    return false;
}

static bool is_late(const Plan *plan, uint32_t query) {
    return !within_limit(plan->latency_ms.items[query], latency_limit_ms(plan->memo, query));
}

static bool makes_another_late(const Part *part, const Plan *plan) {
    for (uint32_t i = 0; i < part->queries.count; i++)
        if (part->queries.items[i] != part->query && is_late(plan, part->queries.items[i]))
            return true;
    return false;
}

static void add_route(Finder *finder, const Part *part, const char *kind, const Forced *forced) {
    OtherRoute route = {.kind = kind,
                        .difference = forced->difference,
                        .is_bound = forced->is_bound,
                        .is_baseline = finder->wanted_features & IS_STATE,
                        .is_late = is_late(&forced->plan, part->query),
                        .latency_ms = forced->plan.latency_ms.items[part->query],
                        .hash = route_hash(&forced->plan, part->query)};
    for (uint32_t i = 0; i < finder->routes.count; i++)
        if (hash_equal(finder->routes.items[i].hash, route.hash)) return;
    for (uint32_t i = 0; i < part->queries.count; i++) {
        uint32_t query = part->queries.items[i];
        route.queries_moved += query != part->query && !hash_equal(route_hash(&forced->plan, query),
                                                                   route_hash(finder->plan, query));
    }
    route.route =
        describe_route(&forced->plan, forced->plan.node_of_query.items[part->query], finder->arena);
    VECTOR_PUSH(&finder->routes, route);
}

static void ask(Finder *finder, const char *kind, bool avoids) {
    const Part *part = finder->part;
    Condition condition = {avoids, is_wanted, finder};
    Forced forced;
    if (!some_way_is_wanted(finder) || !force_route(part, condition, &forced)) return;
    /* The search knows no latency, and would save money at other queries' expense. */
    if (makes_another_late(part, &forced.plan)) {
        if (!finder->cautious.whole) finder->cautious = part_around(part->whole, part->query, true);
        part = &finder->cautious;
        plan_free(&forced.plan);
        CHECK(force_route(part, condition, &forced));
    }
    add_route(finder, part, kind, &forced);
    plan_free(&forced.plan);
}

#define BEYOND_RAW_DATA (IS_STATE | IS_KEPT_RESULT | IS_ROLLUP | IS_CUT_RANKING | IS_AT_INGESTION)

/* Where two questions have one answer, the earlier names it. */
static const struct {
    unsigned features;
    const char *without; /* asked if the chosen route has any of them */
    const char *with;    /* asked if it has none; `another`, if it has */
    unsigned other_features;
    const char *another;
} questions[] = {
    {BEYOND_RAW_DATA, .without = "exact from raw data"},
    {IS_SKETCH, "exact", NULL, IS_OTHER_SIZE, "another size"},
    {IS_KEPT_CHAIN, "without a chain", "with a chain", IS_OTHER_WINDOW, "another window"},
    {IS_ROLLUP, "without a rollup", "with a rollup", IS_OTHER_ROLLUP, "another rollup"},
    {IS_CUT_RANKING, "its own ranking", .with = "a shared ranking"},
    {IS_KEPT_RESULT, "without a kept result", "with a kept result", IS_OTHER_KEPT_RESULT,
     "another kept result"},
};

static void ask_about_features(Finder *finder) {
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        bool present = finder->chosen_features & questions[i].features;
        const char *kind = present ? questions[i].without : questions[i].with;
        finder->wanted_features = questions[i].features;
        if (kind) ask(finder, kind, present);
        finder->wanted_features = questions[i].other_features;
        if (present && questions[i].another) ask(finder, questions[i].another, false);
    }
}

static void ask_about_families(Finder *finder) {
    finder->wanted_features = 0;
    for (finder->wanted_family = 1; family_of(finder->wanted_family); finder->wanted_family++)
        if (!has(finder, HAS_FAMILY, finder->wanted_family))
            ask(finder, finder->chosen_features & IS_SKETCH ? "another family" : "with a sketch",
                false);
}

static int cheapest_first(const void *left, const void *right) {
    const OtherRoute *a = left, *b = right;
    int order = COMPARE(a->difference, b->difference);
    return order ? order : strcmp(a->route, b->route);
}

OtherRoutes find_other_routes(const Part *part, Arena *arena) {
    Finder finder = {.part = part, .plan = part->whole->plan, .arena = arena};
    note_chosen_route(&finder);
    ask_about_features(&finder);
    ask_about_families(&finder);
    map_free(&finder.ingredients);
    part_free(&finder.cautious);
    VECTOR_SORT(&finder.routes, cheapest_first);
    return finder.routes;
}
