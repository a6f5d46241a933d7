/* A node's `expression` back to an operation. Each $1, $2 and $3 becomes a selector of the input's
 * type, and the frontend reads the result as it would any query. */
#include "frontend/promql/literal.h"
#include "frontend/promql/promql.h"
#include "ir/properties.h"
#include "replay/promql/promql.h"

#define STAND_IN "input_"

/* The next character that is not inside a string. */
static const char *next_outside_strings(const char *at) {
    return *at == '"' ? promql_skip_string(at) : at + 1;
}

static const char *find_outside_strings(const char *at, const char *words) {
    while (*at && strncmp(at, words, strlen(words)) != 0) at = next_outside_strings(at);
    return *at ? at + strlen(words) : NULL;
}

static bool add_stand_ins(const char *at, const Step *step, Text *query, Error *error) {
    while (*at) {
        if (*at != '$') {
            const char *next = next_outside_strings(at);
            text_add_bytes(query, at, (size_t)(next - at));
            at = next;
            continue;
        }
        uint32_t position = (uint32_t)(at[1] - '1');
        if (position >= step->input_count)
            return fail(error, "its expression names an input that it lacks");
        at += 2;
        ResultKind kind = *at == '{' ? RESULT_VECTOR : prepared_of(step->inputs[position])->kind;
        text_format(query, "%s" STAND_IN "%u%s", kind == RESULT_SCALAR ? "scalar(" : "", position,
                    kind == RESULT_SCALAR    ? ")"
                    : kind == RESULT_SAMPLES ? "[1m]"
                                             : "");
    }
    return true;
}

/* NULL on failure. */
static const Node *lower(Replay *replay, const char *expression, const Step *step, Error *error) {
    Text query = {0};
    PromqlError refusal;
    const Node *tree = NULL;
    if (add_stand_ins(expression, step, &query, error)) {
        tree = promql_lower(&replay->ir, &replay->arena, text_string(&query), (PromqlRequest){0},
                            &refusal);
        if (!tree) fail(error, "its expression cannot be read: %s", refusal.message);
    }
    text_free(&query);
    return tree;
}

static const Operation *operation_at(const Replay *replay, const Node *node) {
    return operation_of(&replay->ir, node->operation);
}

/* The scan of a plain selector, or NULL. */
static const Operation *scan_of(const Replay *replay, const Node *node) {
    if (operation_at(replay, node)->kind != OPERATOR_TIME_RANGE) return NULL;
    const Operation *scan = operation_at(replay, node->inputs[0]);
    return scan->kind == OPERATOR_SCAN ? scan : NULL;
}

/* The input that the node stands in for, or NULL. */
static const Step *input_behind(const Replay *replay, const Node *node, const Step *step) {
    bool is_scalar = operation_at(replay, node)->function == FUNCTION_SCALAR;
    const Operation *scan = scan_of(replay, is_scalar ? node->inputs[0] : node);
    if (!scan || !SAME_ID(scan->predicate, EMPTY_LIST)) return NULL;
    const char *name = symbol_text(&replay->ir.symbols, scan->source);
    if (strncmp(name, STAND_IN, strlen(STAND_IN)) != 0) return NULL;
    uint32_t position = (uint32_t)(name[strlen(STAND_IN)] - '0');
    if (position >= step->input_count) return NULL;
    const Step *input = step->inputs[position];
    return is_scalar == (prepared_of(input)->kind == RESULT_SCALAR) ? input : NULL;
}

/* A scan's own tests, or those of a filter: `$1{a="b"}`. */
static bool read_tests(Replay *replay, const Node *tree, Step *step, Error *error) {
    const Operation *scan = scan_of(replay, tree);
    bool is_scan = step->operation.kind == OPERATOR_SCAN;
    if (!scan || step->input_count != !is_scan) return fail(error, "its expression is no selector");
    step->operation.predicate = scan->predicate;
    if (is_scan && !step->operation.source.index) step->operation.source = scan->source;
    return true;
}

/* The result of absent() has the labels that the selector below fixes, and tests no further. */
static TermId labels_of_absent(Store *store, const Step *input) {
    Ir *ir = store->ir;
    if (input->operation.kind != OPERATOR_TIME_RANGE) return EMPTY_LIST;
    while (input->input_count) input = input->inputs[0];
    TermId tests = input->operation.predicate, naming = EMPTY_LIST;
    for (uint32_t i = 0; i < term_count(ir, tests); i++) {
        TermId test = term_child(ir, tests, i);
        uint32_t on_label = 0;
        for (uint32_t j = 0; j < term_count(ir, tests); j++)
            on_label += SAME_ID(test_label(ir, term_child(ir, tests, j)), test_label(ir, test));
        bool is_name = SAME_ID(term_of(ir, test_label(ir, test))->symbol, store->metric_name);
        if (on_label == 1 && test_is_equality(ir, test) && !is_name)
            naming = set_union(ir, naming, ir_set(ir, &test, 1));
    }
    return naming;
}

/* Whether it has one value for each group, and no input but the rows. */
static bool is_plain_aggregate(const Replay *replay, const Node *node) {
    const Operation *aggregate = operation_at(replay, node);
    return aggregate->kind == OPERATOR_AGGREGATE && node->input_count == 1 &&
           aggregate_has_one_value(aggregate->function);
}

/* Takes as much of the tree into `fused` as one operator can do. Returns the last node of that. */
static const Node *fuse(Replay *replay, const Node *tree, Operation *fused) {
    if (fused->kind == OPERATOR_FILTER && tree->input_count == 1 &&
        is_plain_aggregate(replay, tree->inputs[0])) {
        TermId comparison = fused->predicate;
        tree = tree->inputs[0];
        *fused = *operation_at(replay, tree);
        fused->kind = OPERATOR_FUSED_FILTER;
        fused->predicate = comparison;
    }
    if (!is_plain_aggregate(replay, tree) || !SAME_ID(fused->arguments, EMPTY_LIST)) return tree;
    const Operation *over_time = operation_at(replay, tree->inputs[0]);
    if (over_time->grouping != GROUPING_SERIES || !SAME_ID(over_time->arguments, EMPTY_LIST))
        return tree;
    if (fused->kind == OPERATOR_AGGREGATE) fused->kind = OPERATOR_FUSED_AGGREGATE;
    fused->value = ir_call(&replay->ir, over_time->function, &fused->arguments, 0);
    return tree->inputs[0];
}

static bool read_operator(Replay *replay, const char *expression, Step *step, Error *error) {
    const char *labels = find_outside_strings(expression, " with labels ");
    char *own = arena_copy(&replay->arena, expression,
                           labels ? (size_t)(labels - expression) - strlen(" with labels ")
                                  : strlen(expression));
    const Node *tree = lower(replay, own, step, error);
    if (!tree) return false;
    Operation *operation = &step->operation, read = *operation_at(replay, tree);
    if (operation->kind == OPERATOR_SCAN ||
        (operation->kind == OPERATOR_FILTER && read.kind == OPERATOR_TIME_RANGE))
        return read_tests(replay, tree, step, error);
    if (operator_is_fused(operation->kind)) tree = fuse(replay, tree, &read);
    Step written = *step;
    bool agrees = read.kind == operation->kind && tree->input_count == step->input_count;
    for (uint32_t i = 0; agrees && i < tree->input_count; i++)
        agrees = (step->inputs[i] = input_behind(replay, tree->inputs[i], &written));
    if (!agrees) {
        *step = written;
        return fail(error, "its expression is not one %s of its inputs",
                    operator_name(operation->kind));
    }
    /* The field wins, but an aggregate over time cannot become one across series. */
    if (operation->grouping && operation->grouping != GROUPING_SERIES && read.grouping &&
        read.grouping != GROUPING_SERIES)
        read.grouping = operation->grouping;
    if (operation->function &&
        strcmp(function_name(operation->function), function_name(read.function)) != 0)
        return fail(error, "its function is not that of its expression");
    *operation = read;
    if (read.function != FUNCTION_ABSENT && read.function != FUNCTION_ABSENT_OVER_TIME) return true;
    if (!labels) {
        operation->predicate = labels_of_absent(replay->store, step->inputs[0]);
        return true;
    }
    tree = lower(replay, arena_format(&replay->arena, STAND_IN "%s", labels), step, error);
    if (tree && !scan_of(replay, tree)) return fail(error, "its labels are no selector");
    if (tree) operation->predicate = scan_of(replay, tree)->predicate;
    return tree;
}

/* `CmsWithHeap by (job), ranking counts by (pod), of $1`. The other states say it all in fields. */
static bool read_ranked_items(Replay *replay, const char *expression, Step *step, Error *error) {
    const char *ranking = find_outside_strings(expression, ", ranking ");
    if (!ranking) return true;
    const char *start = ranking + strcspn(ranking, " "), *end = find_outside_strings(start, ")");
    step->operation.item_grouping = GROUPING_SERIES;
    if (string_starts_with(start, " per series")) return true;
    const char *total =
        arena_format(&replay->arena, "sum%.*s (x)", end ? (int)(end - start) : 0, start);
    const Node *tree = lower(replay, total, step, error);
    if (!tree) return false;
    step->operation.item_grouping = operation_at(replay, tree)->grouping;
    step->operation.extra_keys = operation_at(replay, tree)->keys;
    return true;
}

/* `quantile(0.99) from $1` */
static void read_argument(Ir *ir, const char *expression, Operation *estimate) {
    const char *after_name = expression + strcspn(expression, "( ");
    if (*after_name != '(') return;
    TermId argument = ir_number(ir, strtod(after_name + 1, NULL));
    estimate->arguments = ir_list(ir, &argument, 1);
}

static TermId read_keys(Replay *replay, const Value *keys) {
    TermId *names = ARENA_NEW(&replay->arena, TermId, keys->count);
    uint32_t count = 0;
    FOR_EACH_CHILD(key, keys)
    names[count++] = ir_column(&replay->ir, store_symbol(replay->store, key->text));
    return ir_set(&replay->ir, names, count);
}

bool promql_read_operation(Replay *replay, const char *expression, const Value *keys, Step *step,
                           Error *error) {
    OperatorKind kind = step->operation.kind;
    if (kind == OPERATOR_SUMMARY_ESTIMATE)
        read_argument(&replay->ir, expression, &step->operation);
    else if (kind == OPERATOR_SUMMARY_BUILD || kind == OPERATOR_WINDOW_CHAIN ||
             kind == OPERATOR_SUMMARY_MERGE)
        TRY(read_ranked_items(replay, expression, step, error));
    else if (kind != OPERATOR_TIME_SHIFT && !operator_has_steps(kind) &&
             !operator_takes_interval(kind))
        TRY(read_operator(replay, expression, step, error));
    if (keys) step->operation.keys = read_keys(replay, keys);
    return true;
}
