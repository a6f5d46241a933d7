/* Rules that read no recorded series are level 0. Each level is one round for the team. */
#include "pipeline/split/surroundings.h"

#include "base/pack.h"
#include "pipeline/planning.h"
#include "pipeline/queries.h"

enum { RULES_PER_TASK = 128 };

typedef struct {
    const Workload *workload;
    const PlanOptions *options;
    const Census *census;
    Surroundings found;
    uint32_t *level_of_query, *rounds_for_source;
    VECTOR(IndexVector) levels; /* of rules; those of one metric are together, in order */
    const IndexVector *current;
} Resolver;

static bool open_query(void *context, uint32_t query, HashVector *metrics) {
    const Census *census = ((Resolver *)context)->census;
    Counted counted = census->queries.items[query];
    for (uint32_t i = 0; metrics && i < counted.source_count; i++)
        VECTOR_PUSH(metrics, census->sources.items[census->reads.items[counted.first_source + i]]);
    return counted.is_readable;
}

static void declare_metric(void *context, const uint32_t *rules, uint32_t count) {
    Resolver *resolver = context;
    uint32_t level = 0;
    for (uint32_t i = 0; i < count; i++) level = MAX(level, resolver->level_of_query[rules[i]]);
    while (resolver->levels.count <= level) VECTOR_PUSH(&resolver->levels, (IndexVector){0});
    for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(&resolver->levels.items[level], rules[i]);
    Hash name = hash_string(resolver->workload->queries.items[rules[0]].recorded_as);
    resolver->rounds_for_source[map_find(&resolver->census->source_by_name, name)] = level + 1;
}

static bool take_query(void *context, uint32_t query) {
    Resolver *resolver = context;
    Counted counted = resolver->census->queries.items[query];
    for (uint32_t i = 0; i < counted.source_count; i++) {
        uint32_t source = resolver->census->reads.items[counted.first_source + i];
        resolver->level_of_query[query] =
            MAX(resolver->level_of_query[query], resolver->rounds_for_source[source]);
    }
    return true;
}

/* A rule that is given up writes a count of 0 rules. */
static void estimate_rules(void *context, uint32_t task, Text *result) {
    const Resolver *resolver = context;
    Workload rules = workload_borrow(resolver->workload);
    uint32_t end = MIN((task + 1) * RULES_PER_TASK, resolver->current->count);
    for (uint32_t i = task * RULES_PER_TASK; i < end; i++)
        VECTOR_PUSH(&rules.queries, resolver->workload->queries.items[resolver->current->items[i]]);
    Memo memo;
    memo_init(&memo, &rules, true);
    memo.surroundings = &resolver->found;
    Arena scratch = {0};
    for (uint32_t i = 0; i < rules.queries.count; i++, arena_reset(&scratch)) {
        Query *rule = &rules.queries.items[i];
        Node *tree = lower_query(&memo.ir, &rules, rule, &scratch);
        VECTOR_PUSH(&memo.roots, add_query_tree(&memo, &rules, rule, tree));
    }
    Costs costs = costs_estimate(&memo, planning_cost_model(&rules, resolver->options));
    for (uint32_t i = 0; i < rules.queries.count; i++) {
        Written written = {0};
        if (HAS_ID(memo.roots.items[i])) {
            written = memo_written_by(&memo, i);
            written.estimated_series = costs.series[memo.roots.items[i].index];
        }
        PACK(result, written);
    }
    costs_free(&costs);
    arena_free(&scratch);
    memo_free(&memo);
    workload_return(&rules);
}

static void add_up_rules(Resolver *resolver, const Text *results) {
    const IndexVector *rules = resolver->current;
    const Query *queries = resolver->workload->queries.items;
    Surroundings *found = &resolver->found;
    Written sum = {0};
    for (uint32_t i = 0, first = 0; i < rules->count; i++) {
        Written written;
        memcpy(&written, results[i / RULES_PER_TASK].bytes + i % RULES_PER_TASK * sizeof written,
               sizeof written);
        written_add(&sum, written);
        const char *name = queries[rules->items[i]].recorded_as;
        if (i + 1 < rules->count && strcmp(name, queries[rules->items[i + 1]].recorded_as) == 0)
            continue;
        if (sum.rule_count == i + 1 - first) {
            map_intern(&found->written_by_name, hash_string(name), found->written.count);
            VECTOR_PUSH(&found->written, sum);
        }
        sum = (Written){0};
        first = i + 1;
    }
}

static void resolve_level(Resolver *resolver, Team *team) {
    uint32_t tasks = (resolver->current->count + RULES_PER_TASK - 1) / RULES_PER_TASK;
    Text *results = ALLOCATE(Text, tasks);
    if (tasks == 1) {
        /* Every rank does it sooner than one could tell the others. */
        estimate_rules(resolver, 0, results);
    } else {
        team_run(team, tasks, estimate_rules, resolver, results);
        team_end_phase(team, "recorded");
        team_share(team, results, tasks);
    }
    add_up_rules(resolver, results);
    texts_free(results, tasks);
}

Surroundings surroundings_find(Workload *workload, const PlanOptions *options, const Census *census,
                               Team *team) {
    Resolver resolver = {workload,
                         options,
                         census,
                         {.all_series = facts_all_series(&workload->facts)},
                         ALLOCATE(uint32_t, workload->queries.count),
                         .rounds_for_source = ALLOCATE(uint32_t, census->sources.count)};
    walk_rules_before_readers(workload,
                              (RecordedWalk){open_query, declare_metric, take_query, &resolver});
    for (uint32_t level = 0; level < resolver.levels.count; level++) {
        resolver.current = &resolver.levels.items[level];
        resolve_level(&resolver, team);
        VECTOR_FREE(&resolver.levels.items[level]);
    }
    VECTOR_FREE(&resolver.levels);
    free(resolver.level_of_query);
    free(resolver.rounds_for_source);
    return resolver.found;
}

void surroundings_free(Surroundings *surroundings) {
    map_free(&surroundings->written_by_name);
    VECTOR_FREE(&surroundings->written);
}
