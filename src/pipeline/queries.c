#include "pipeline/queries.h"

#include "base/utf8.h"
#include "frontend/promql/promql.h"
#include "frontend/sql/sql.h"
#include "input/input.h"
#include "ir/tree_code.h"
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

static Node *lower(Ir *ir, Workload *workload, Query *query, Arena *scratch) {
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

static GroupId add_tree(Memo *memo, Workload *workload, Query *query, Node *tree) {
    GroupId root = memo_add_tree(memo, tree);
    if (!(memo->groups.traits[root.index] & TRAIT_READS_NATIVE_HISTOGRAM)) return root;
    give_up_on(workload, query, QUERY_INFEASIBLE, query->origin,
               "it reads a source whose metric_type is native_histogram, and only float samples "
               "can be planned");
    return NO_ID(GroupId);
}

static void warn_of_rates_over_gauges(const Memo *memo, Workload *workload) {
    bool *warned = ALLOCATE(bool, memo->sources.count);
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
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

/* A query waits on the stack until the rules that write its metrics are in, and is then lowered
 * again, which is cheaper than holding its tree. */
void add_queries(Memo *memo, Workload *workload) {
    for (uint32_t i = 0; i < workload->queries.count; i++)
        VECTOR_PUSH(&memo->roots, NO_ID(GroupId));
    Recorded recorded = recorded_find(workload);
    IndexVector pending = {0};
    Arena scratch = {0};
    for (uint32_t next = 0; next < workload->queries.count || pending.count;
         arena_reset(&scratch)) {
        if (!pending.count) VECTOR_PUSH(&pending, next++);
        uint32_t number = VECTOR_LAST(&pending);
        Query *query = &workload->queries.items[number];
        bool wanted = query->status == QUERY_PLANNED && !HAS_ID(memo->roots.items[number]);
        Node *tree = wanted ? lower(&memo->ir, workload, query, &scratch) : NULL;
        if (tree && recorded.met.count && query->language == LANGUAGE_PROMQL) {
            if (recorded_push_writers(&recorded, &memo->ir, tree, &pending)) continue;
            recorded_declare(&recorded, memo, tree);
        }
        if (tree) memo->roots.items[number] = add_tree(memo, workload, query, tree);
        pending.count--;
    }
    arena_free(&scratch);
    VECTOR_FREE(&pending);
    recorded_free(&recorded);
    warn_of_rates_over_gauges(memo, workload);
}
