#include "pipeline/queries.h"

#include "base/utf8.h"
#include "frontend/promql/promql.h"
#include "frontend/sql/sql.h"
#include "input/input.h"
#include "ir/tree_code.h"
#include "pipeline/native_histograms.h"
#include "pipeline/recorded.h"

void give_up_on(Workload *workload, Query *query, QueryStatus status, Position place,
                const char *cause) {
    Text reason = {0};
    text_add_position(&reason, place);
    text_add(&reason, ": ");
    text_add_one_line(&reason, query->id);
    text_format(&reason, ": %s", cause);
    query->status = status;
    query->reason = arena_string(&workload->arena, text_string(&reason));
    text_free(&reason);
}

/* The line around the offset, cut to a terminal's width, with a caret under the spot. */
static void show_spot(const char *query, size_t offset, Text *text) {
    enum { BEFORE = 60, AFTER = 30 };
    size_t start = offset, end = offset;
    while (start > 0 && query[start - 1] != '\n' &&
           (offset - start < BEFORE || utf8_continues(query[start])))
        start--;
    while (query[end] && query[end] != '\n' && (end - offset < AFTER || utf8_continues(query[end])))
        end++;
    int indent = start > 0 && query[start - 1] != '\n' ? 3 : 0;
    text_format(text, "\n    %.*s", indent, "...");
    for (size_t i = start; i < end; i++) {
        text_add_char(text,
                      (char)((unsigned char)query[i] < ' ' || query[i] == 0x7F ? ' ' : query[i]));
        indent += i < offset && !utf8_continues(query[i]);
    }
    text_format(text, "%s\n    %*s^", query[end] && query[end] != '\n' ? "..." : "", indent, "");
}

static void refuse_at(Workload *workload, Query *query, size_t offset, const char *message) {
    Text cause = {0};
    text_add(&cause, message);
    show_spot(query->text, offset, &cause);
    give_up_on(workload, query, QUERY_UNREADABLE, input_locate(query, offset), text_string(&cause));
    text_free(&cause);
}

/* `refusing` is told why a query cannot be read; it may be NULL. */
static Node *parse(Ir *ir, const Catalog *catalog, Query *query, Arena *scratch,
                   Workload *refusing) {

    if (query->language == LANGUAGE_PROMQL) {
        PromqlError error;
        PromqlRequest request = {query->schedule.step_ms, query->schedule.span_ms,
                                 query->subquery_step_ms};
        Node *tree = promql_lower(ir, scratch, query->text, request, &error);
        if (!tree && refusing) refuse_at(refusing, query, error.offset, error.message);
        return tree;
    }
    SqlError error;
    Node *tree = sql_lower(ir, scratch, query, catalog, &error);
    if (!tree && refusing) refuse_at(refusing, query, error.offset, error.message);
    return tree;
}

Node *lower_query(Ir *ir, Workload *workload, Query *query, Arena *scratch) {
    if (query->status != QUERY_PLANNED) return NULL;
    ir->has_variables = query->has_variables;
    Node *tree = query->tree ? tree_decode(ir, scratch, query->text, query->tree) : NULL;
    return tree ? tree : parse(ir, &workload->catalog, query, scratch, workload);
}

void encode_trees(Workload *workload) {
    Ir ir;
    ir_init(&ir);
    Arena scratch = {0};
    Text code = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++, arena_reset(&scratch)) {
        Query *query = &workload->queries.items[i];
        if (query->status != QUERY_PLANNED ||
            (query->tree && tree_code_is_sealed(query->text, query->tree)))
            continue;
        ir.has_variables = query->has_variables;
        Node *tree = parse(&ir, &workload->catalog, query, &scratch, NULL);
        query->tree = tree && tree_encode(&ir, tree, query->text, &code)
                          ? arena_string(&workload->arena, code.bytes)
                          : NULL;
    }
    text_free(&code);
    arena_free(&scratch);
    ir_free(&ir);
}

GroupId add_query_tree(Memo *memo, Workload *workload, Query *query, Node *tree) {
    if (!tree) return NO_ID(GroupId);
    GroupId root = memo_add_tree(memo, tree);
    if (!(memo->groups.traits[root.index] & TRAIT_READS_NATIVE_HISTOGRAM)) return root;
    give_up_on(workload, query, QUERY_INFEASIBLE, query->origin,
               "it reads a source whose metric_type is native_histogram, and only float samples "
               "can be planned");
    return NO_ID(GroupId);
}

void add_warnings(const Memo *memo, Workload *workload) {
    bool *warned = ALLOCATE(bool, memo->sources.count);
    for (GroupId group = {memo->foreign_groups}; group.index < memo->groups.count; group.index++) {
        Function function = group_operation(memo, group)->function;
        if ((function != FUNCTION_RATE && function != FUNCTION_INCREASE &&
             function != FUNCTION_IRATE) ||
            !(memo->groups.traits[group_input(memo, group, 0).index] & TRAIT_RAW_VALUES))
            continue;
        SourceId source = memo->groups.source[group.index];
        if (memo->sources.items[source.index].facts.stated.type != SOURCE_GAUGE ||
            warned[source.index])
            continue;
        warned[source.index] = true;
        VECTOR_PUSH(
            &workload->warnings,
            arena_format(
                &workload->arena,
                "%s is stated to be a gauge, but %s takes each fall in it for a counter reset",
                source_name(memo, source), function_name(function)));
    }
    free(warned);
}

/* A query that has to wait is lowered again, which is cheaper than holding its tree. */
typedef struct {
    Memo *memo;
    Workload *workload;
    Arena scratch;
    Node *tree;
    Flows flows;
} Adder;

static void list_metrics(const Ir *ir, const Node *node, HashVector *metrics) {
    const Operation *operation = operation_of(ir, node->operation);
    if (operation->kind == OPERATOR_SCAN)
        VECTOR_PUSH(metrics, symbol_hash(&ir->symbols, operation->source));
    for (uint32_t i = 0; i < node->input_count; i++) list_metrics(ir, node->inputs[i], metrics);
}

static bool open_query(void *context, uint32_t query, HashVector *metrics) {
    Adder *adder = context;
    arena_reset(&adder->scratch);
    adder->tree = lower_query(&adder->memo->ir, adder->workload,
                              &adder->workload->queries.items[query], &adder->scratch);
    if (adder->tree && metrics) list_metrics(&adder->memo->ir, adder->tree, metrics);
    return adder->tree != NULL;
}

static void declare_metric(void *context, const uint32_t *rules, uint32_t count) {
    memo_add_recorded_metric(((Adder *)context)->memo, rules, count);
}

static bool take_query(void *context, uint32_t query) {
    Adder *adder = context;
    Query *taken = &adder->workload->queries.items[query];
    note_flows(&adder->memo->ir, adder->workload, taken, adder->tree, &adder->flows);
    GroupId root = add_query_tree(adder->memo, adder->workload, taken, adder->tree);
    adder->memo->roots.items[query] = root;
    return HAS_ID(root);
}

void add_queries(Memo *memo, Workload *workload) {
    for (uint32_t i = 0; i < workload->queries.count; i++)
        VECTOR_PUSH(&memo->roots, NO_ID(GroupId));
    Adder adder = {.memo = memo, .workload = workload};
    walk_rules_before_readers(workload,
                              (RecordedWalk){open_query, declare_metric, take_query, &adder});
    Map native_metrics = find_native_metrics(workload, &adder.flows);
    pin_native_histograms(memo, &native_metrics);
    map_free(&native_metrics);
    VECTOR_FREE(&adder.flows);
    arena_free(&adder.scratch);
}
