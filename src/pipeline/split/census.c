#include "pipeline/split/census.h"

#include "base/pack.h"
#include "ir/tree_code.h"
#include "memo/carry.h"
#include "pipeline/native_histograms.h"
#include "pipeline/queries.h"

/* A separable query is lowered again by each part that supplies it, so its sources are limited. */
enum { QUERIES_PER_TASK = 256, MOST_SEPARABLE_SOURCES = 64 };

static const Hash no_source = {0};

typedef struct {
    const Workload *workload;
    bool may_separate;
    char **trees; /* NULL if none is kept */
} Job;

typedef struct {
    const Workload *workload;
    Ir ir;
    HashVector sources, sets;
    Flows flows;
    bool is_separable;
} Inspector;

Hash leaf_source(const Ir *ir, const Node *leaf) {
    const Operation *operation = operation_of(ir, leaf->operation);
    return operation->kind == OPERATOR_SCAN ? symbol_hash(&ir->symbols, operation->source)
                                            : no_source;
}

/* Returns its bit. */
static uint64_t note_source(Inspector *inspector, const Node *leaf) {
    Hash source = leaf_source(&inspector->ir, leaf);
    for (uint32_t i = 0; i < MIN(inspector->sources.count, MOST_SEPARABLE_SOURCES); i++)
        if (hash_equal(inspector->sources.items[i], source)) return UINT64_C(1) << i;
    VECTOR_PUSH(&inspector->sources, source);
    /* A query over native histograms is given up, and must then leave nothing behind. */
    Symbol name = operation_of(&inspector->ir, leaf->operation)->source;
    ResolvedSource facts =
        facts_resolve(&inspector->workload->facts, symbol_text(&inspector->ir.symbols, name));
    inspector->is_separable &= inspector->sources.count <= MOST_SEPARABLE_SOURCES &&
                               facts.stated.type != SOURCE_NATIVE_HISTOGRAM;
    return UINT64_C(1) << (inspector->sources.count - 1) % MOST_SEPARABLE_SOURCES;
}

static void note_set(Inspector *inspector, uint64_t bits) {
    Hash set = {0};
    for (; bits; bits &= bits - 1) {
        Hash source = inspector->sources.items[__builtin_ctzll(bits)];
        set = (Hash){set.low + source.low + 1, set.high + source.high};
    }
    VECTOR_PUSH(&inspector->sets, set);
}

static MetricSet metrics_of_sketches(Function function) {
    MetricSet metrics = 0;
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++) {
        const Answer *answer = family_answer(family, function);
        if (answer && family_is_sketch(family)) metrics |= METRIC_BIT(answer->metric);
    }
    /* A stated norm makes a stream error absolute. */
    if (metrics & (METRIC_BIT(METRIC_STREAM_L1) | METRIC_BIT(METRIC_STREAM_L2)))
        metrics |= METRIC_BIT(METRIC_ABSOLUTE);
    return metrics;
}

/* At most these: the facts that narrow a contract are not known yet. */
static MetricSet metrics_passing(const Ir *ir, const Operation *operation, MetricSet metrics) {
    if (operation->kind == OPERATOR_FILTER &&
        term_of(ir, operation->predicate)->traits & TERM_READS_VALUE)
        return 0;
    for (Metric metric = 1; operation->kind == OPERATOR_JOIN && metric < METRIC_COUNT; metric++)
        if (!binary_contract(operation->function, SIGN_ZERO, SIGN_ZERO, metric, 0).carries[0])
            metrics &= (MetricSet)~METRIC_BIT(metric);
    return metrics;
}

typedef struct {
    uint64_t sources;
    bool may_be_estimated;
} Below;

/* `tolerated` holds the metrics in which an error here could reach the result and be accepted. */
static Below inspect(Inspector *inspector, Node *node, MetricSet tolerated) {
    if (!node->input_count) return (Below){.sources = note_source(inspector, node)};
    /* Only SQL shares nodes, and is never separable. */
    if (node->group_plus_one++ && !inspector->is_separable) return (Below){0};
    const Operation *operation = operation_of(&inspector->ir, node->operation);
    MetricSet passing = tolerated ? metrics_passing(&inspector->ir, operation, tolerated) : 0;
    Below all = {0};
    bool joins = false;
    for (uint32_t i = 0; i < node->input_count; i++) {
        Below input = inspect(inspector, node->inputs[i], passing);
        joins |= i > 0 && input.sources != all.sources;
        all = (Below){all.sources | input.sources, all.may_be_estimated || input.may_be_estimated};
    }
    /* No rule replaces these three, so they read their operands whatever the plan. */
    bool is_fixed = operation->kind == OPERATOR_JOIN || operation->kind == OPERATOR_FILTER ||
                    operation->kind == OPERATOR_PROJECT;
    bool is_mixed = all.sources & (all.sources - 1);
    if ((joins && (!is_fixed || all.may_be_estimated)) ||
        (is_mixed &&
         (operation->kind == OPERATOR_SUBQUERY || operation->function == FUNCTION_COUNT_VALUES)))
        inspector->is_separable = false;
    if (joins && inspector->is_separable) note_set(inspector, all.sources);
    all.may_be_estimated |= tolerated && operation->kind == OPERATOR_AGGREGATE &&
                            tolerated & metrics_of_sketches(operation->function);
    return all;
}

static void pack_hashes(Text *text, const HashVector *hashes) {
    PACK(text, hashes->count);
    text_add_bytes(text, (const char *)hashes->items, hashes->count * sizeof(Hash));
}

/* SQL is decoded far sooner than it is parsed. For PromQL, coding costs more than it saves. */
static bool is_worth_keeping(const Query *query) {
    return query->language != LANGUAGE_PROMQL && !query->tree;
}

/* Both `inspect` and the encoder mark the nodes that they have met. */
static void unmark(Node *node) {
    if (!node->group_plus_one) return;
    node->group_plus_one = 0;
    for (uint32_t i = 0; i < node->input_count; i++) unmark(node->inputs[i]);
}

static char *keep_tree(const Ir *ir, Node *tree, const Query *query, Text *code) {
    unmark(tree);
    if (!tree_encode(ir, tree, query->text, code)) return NULL;
    return memcpy(ALLOCATE(char, code->length + 1), code->bytes, code->length);
}

static void inspect_queries(void *context, uint32_t task, Text *result) {
    const Job *job = context;
    Workload borrowed = workload_borrow(job->workload);
    Inspector inspector = {.workload = job->workload};
    ir_init(&inspector.ir);
    Arena scratch = {0};
    Text code = {0};
    uint32_t end = MIN((task + 1) * QUERIES_PER_TASK, job->workload->queries.count);
    for (uint32_t number = task * QUERIES_PER_TASK; number < end; number++) {
        Query query = job->workload->queries.items[number];
        Node *tree = lower_query(&inspector.ir, &borrowed, &query, &scratch);
        bool is_readable = tree != NULL;
        inspector.sources.count = inspector.sets.count = inspector.flows.count = 0;
        inspector.is_separable =
            job->may_separate && query.language == LANGUAGE_PROMQL && !query.max_latency_ms.stated;
        if (tree)
            inspect(&inspector, tree, query.target.error > 0 ? target_metrics(&query.target) : 0);
        else
            VECTOR_PUSH(&inspector.sources, no_source);
        if (!inspector.is_separable) inspector.sets.count = 0;
        note_flows(&inspector.ir, &borrowed, &query, tree, &inspector.flows);
        PACK(result, is_readable);
        pack_hashes(result, &inspector.sources);
        pack_hashes(result, &inspector.sets);
        PACK(result, inspector.flows.count);
        for (uint32_t i = 0; i < inspector.flows.count; i++) PACK(result, inspector.flows.items[i]);
        if (tree && job->trees && is_worth_keeping(&query))
            job->trees[number] = keep_tree(&inspector.ir, tree, &query, &code);
        arena_reset(&scratch);
    }
    text_free(&code);
    arena_free(&scratch);
    VECTOR_FREE(&inspector.sources);
    VECTOR_FREE(&inspector.sets);
    VECTOR_FREE(&inspector.flows);
    ir_free(&inspector.ir);
    workload_return(&borrowed);
}

static void unpack_query(Census *census, Unpacker *from, Flows *flows) {
    Counted query = {.first_source = census->reads.count, .first_set = census->sets.count};
    Hash hash;
    UNPACK(from, query.is_readable);
    UNPACK(from, query.source_count);
    for (uint32_t i = 0; i < query.source_count; i++) {
        UNPACK(from, hash);
        uint32_t source = map_intern(&census->source_by_name, hash, census->sources.count);
        if (source == census->sources.count) VECTOR_PUSH(&census->sources, hash);
        VECTOR_PUSH(&census->reads, source);
    }
    UNPACK(from, query.set_count);
    for (uint32_t i = 0; i < query.set_count; i++) {
        UNPACK(from, hash);
        VECTOR_PUSH(&census->sets, hash);
    }
    uint32_t flow_count;
    for (UNPACK(from, flow_count); flow_count > 0; flow_count--) {
        Flow flow;
        UNPACK(from, flow);
        VECTOR_PUSH(flows, flow);
    }
    VECTOR_PUSH(&census->queries, query);
}

/* Where every query can run as written, and no result is kept, an operand is wanted at its
 * query's own moments and nowhere else. */
static bool always_reads_operands_in_place(const Deployment *deployment) {
    return stated_or(deployment->raw_data_retained, true) &&
           stated_or(deployment->counter_reset_handling, true) &&
           stated_or(deployment->counter_extrapolation, true) &&
           !deployment->excluded_candidate_count &&
           !stated_or(deployment->query_time_results_retained, false);
}

/* Among several ranks, a query's part is seldom on the one that took its census. */
static char **room_for_trees(const Workload *workload, const Team *team) {
    for (uint32_t i = 0; i < workload->queries.count && !team->other_ranks; i++)
        if (is_worth_keeping(&workload->queries.items[i]))
            return ALLOCATE(char *, workload->queries.count);
    return NULL;
}

Census census_take(const Workload *workload, const PlanOptions *options, Team *team) {
    Job job = {workload,
               !options->ignore_guarantees && always_reads_operands_in_place(&workload->deployment),
               room_for_trees(workload, team)};
    uint32_t tasks = (workload->queries.count + QUERIES_PER_TASK - 1) / QUERIES_PER_TASK;
    Text *results = ALLOCATE(Text, tasks);
    team_run(team, tasks, inspect_queries, &job, results);
    team_end_phase(team, "census");
    team_share(team, results, tasks);
    Census census = {.trees = job.trees};
    Flows flows = {0};
    for (uint32_t i = 0; i < tasks; i++)
        for (Unpacker from = unpacker_of(&results[i]); unpacker_has_more(&from);)
            unpack_query(&census, &from, &flows);
    census.native_metrics = find_native_metrics(workload, &flows);
    VECTOR_FREE(&flows);
    texts_free(results, tasks);
    return census;
}

Node *census_lower(const Census *census, uint32_t number, Ir *ir, Workload *workload, Query *query,
                   Arena *scratch) {
    if (!census->trees || !census->trees[number]) return lower_query(ir, workload, query, scratch);
    query->tree = census->trees[number];
    Node *tree = lower_query(ir, workload, query, scratch);
    free(census->trees[number]);
    query->tree = census->trees[number] = NULL;
    return tree;
}

void census_free(Census *census) {
    for (uint32_t i = 0; census->trees && i < census->queries.count; i++) free(census->trees[i]);
    free((void *)census->trees);
    VECTOR_FREE(&census->queries);
    VECTOR_FREE(&census->sources);
    map_free(&census->source_by_name);
    VECTOR_FREE(&census->reads);
    VECTOR_FREE(&census->sets);
    map_free(&census->native_metrics);
}
