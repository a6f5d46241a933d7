/* From the ways that the search took to PromQL, and to what each recorded series saves. */
#include "report/export/scope.h"

#include "frontend/promql/promql.h"
#include "report/export/name_sight.h"

typedef struct {
    ExportScope *scope;
    Ir *ir;
    const uint32_t *way_of_result;
    uint32_t *change_of_recording; /* plus one */
    Arena nodes;
    Reading reader; /* the rule at hand */
    bool has_read;
} Rewriter;

/* ---- Nodes ---- */

static Node *node_over(Rewriter *rewriter, OperationId operation, Node *input) {
    Node *node = ARENA_NEW(&rewriter->nodes, Node, 1);
    *node = (Node){.operation = operation, .input_count = input != NULL, .inputs = {input}};
    return node;
}

static Node *wrap(Rewriter *rewriter, Operation operation, Node *input) {
    return node_over(rewriter, ir_operation(rewriter->ir, operation), input);
}

static Symbol symbol_of(Ir *ir, const char *text) {
    return symbol_intern(&ir->symbols, text, strlen(text));
}

/* The selector, with `tests` and with the labels that tell the rule's series from others. */
static Node *select_recording(Rewriter *rewriter, const Recording *recording, TermId tests) {
    Ir *ir = rewriter->ir;
    TermId *own = ARENA_NEW(&rewriter->nodes, TermId, recording->labels.count);
    for (uint32_t i = 0; i < recording->labels.count; i++) {
        RuleLabel label = recording->labels.items[i];
        TermId column = ir_column(ir, symbol_of(ir, label.name));
        own[i] = ir_call(ir, FUNCTION_LABEL_EQUAL,
                         (TermId[]){column, ir_string(ir, symbol_of(ir, label.value))}, 2);
    }
    Operation scan = {.kind = OPERATOR_SCAN, .source = symbol_of(ir, recording->name)};
    scan.predicate = set_union(ir, tests, ir_set(ir, own, recording->labels.count));
    Operation latest = {.kind = OPERATOR_TIME_RANGE, .flags = FLAG_LATEST, .range_ms = LOOKBACK_MS};
    return wrap(rewriter, latest, wrap(rewriter, scan, NULL));
}

static TermId label_set(Rewriter *rewriter, RuleLabels labels) {
    TermId *columns = ARENA_NEW(&rewriter->nodes, TermId, labels.count);
    for (uint32_t i = 0; i < labels.count; i++)
        columns[i] = ir_column(rewriter->ir, symbol_of(rewriter->ir, labels.items[i].name));
    return ir_set(rewriter->ir, columns, labels.count);
}

/* Gives `node`, which has the recorded name or none, the name that `group` has as written. */
static Node *restore_name(Rewriter *rewriter, GroupId group, Node *node, bool is_named) {
    Ir *ir = rewriter->ir;
    const Behaviour *behaviour = &rewriter->scope->behaviours[group.index];
    TermId input = ir_input(ir, 0);
    if (behaviour->naming == NAMING_NONE) {
        Operation times_one = {.kind = OPERATOR_PROJECT, .function = FUNCTION_MULTIPLY};
        times_one.arguments = ir_list(ir, (TermId[]){input, ir_number(ir, 1)}, 2);
        return is_named ? wrap(rewriter, times_one, node) : node;
    }
    TermId label = ir_string(ir, symbol_of(ir, METRIC_NAME_LABEL));
    TermId name = ir_string(ir, behaviour->name), empty = ir_string(ir, (Symbol){0});
    Operation rename = {.kind = OPERATOR_CALL, .function = FUNCTION_LABEL_REPLACE};
    rename.arguments = ir_list(ir, (TermId[]){input, label, name, empty, empty}, 5);
    return wrap(rewriter, rename, node);
}

static Node *stand_in(Rewriter *rewriter, GroupId group, const Move *move, Rollup rollup,
                      NameSight sight) {
    Ir *ir = rewriter->ir;
    const Memo *memo = &rewriter->scope->memo;
    const Recording *recording = &rewriter->scope->recordings.items[move->recording];
    Node *node = select_recording(rewriter, recording, rollup.tests);
    TermId added = label_set(rewriter, recording->labels);
    bool drops_labels = recording->labels.count > 0;
    Operation outer = {0};
    if (rollup.aggregates) {
        outer = *candidate_operation(memo, move->candidate);
        drops_labels &= outer.grouping != GROUPING_BY ||
                        !SAME_ID(set_difference(ir, outer.keys, added), outer.keys);
        /* The memo passes a lone average on with max, which would drop a native histogram. */
        if (group_operation(memo, group)->function == FUNCTION_AVG) outer.function = FUNCTION_SUM;
    }
    /* Each sum is of one series. */
    Operation without = {.kind = OPERATOR_AGGREGATE,
                         .function = FUNCTION_SUM,
                         .grouping = GROUPING_WITHOUT,
                         .keys = added};
    if (drops_labels) node = wrap(rewriter, without, node);
    if (rollup.aggregates) node = wrap(rewriter, outer, node);
    if (sight != NAMES_SEEN) return node;
    return restore_name(rewriter, group, node, !drops_labels && !rollup.aggregates);
}

/* ---- Changes ---- */

static Change *change_of(Rewriter *rewriter, uint32_t number) {
    Changes *changes = &rewriter->scope->changes;
    if (!rewriter->change_of_recording[number]) {
        const Recording *recording = &rewriter->scope->recordings.items[number];
        VECTOR_PUSH(&changes->changes, (Change){.name = recording->name,
                                                .place = recording->place,
                                                .onlookers = recording->onlookers});
        rewriter->change_of_recording[number] = changes->changes.count;
    }
    return &changes->changes.items[rewriter->change_of_recording[number] - 1];
}

static void add_saving(Rewriter *rewriter, Change *change, double price) {
    double saving = price * evaluations_per_second(rewriter->scope, rewriter->reader.rule);
    change->saving += saving;
    rewriter->scope->changes.saving += saving;
}

static Node *read_recording(Rewriter *rewriter, GroupId group, const Move *move, NameSight sight) {
    ExportScope *scope = rewriter->scope;
    Rollup rollup = {0};
    if (HAS_ID(move->candidate)) rollup_of(scope, move->candidate, &rollup);
    Change *change = change_of(rewriter, move->recording);
    add_saving(rewriter, change, scope->prices.as_written[group.index] - move->price);
    Reading reading = rewriter->reader;
    reading.how = (SAME_ID(rollup.tests, EMPTY_LIST) ? 0 : READ_FILTERED) |
                  (rollup.aggregates ? READ_ROLLED_UP : 0);
    if (change->place.group != reading.rule.group)
        reading.staleness_ms =
            group_schedule(scope->setting->rules, change->place.group)->interval_ms;
    VECTOR_PUSH(&change->readings, reading);
    rewriter->has_read = true;
    return stand_in(rewriter, group, move, rollup, sight);
}

static bool is_recorded(const Rewriter *rewriter, uint32_t recording) {
    if (recording == NO_INDEX) return false;
    uint32_t result = rewriter->scope->recordings.items[recording].recorded;
    return result != NO_INDEX && rewriter->way_of_result[result] != NO_INDEX;
}

static Node *tree_of(Rewriter *rewriter, GroupId group, uint32_t result, NameSight sight) {
    const Memo *memo = &rewriter->scope->memo;
    const Move *move =
        result == NO_INDEX ? NULL : &rewriter->scope->moves.items[rewriter->way_of_result[result]];
    if (move && move->kind == MOVE_DEFINE && !is_recorded(rewriter, move->recording))
        return tree_of(rewriter, group, move->inputs[0], sight);
    if (move && move->kind != MOVE_COMPUTE) return read_recording(rewriter, group, move, sight);

    Expression written = candidate_expression(memo, memo->groups.first_candidate[group.index]);
    Node *node = node_over(rewriter, written.operation, NULL);
    node->input_count = written.input_count;
    for (uint32_t i = 0; i < written.input_count; i++)
        node->inputs[i] =
            tree_of(rewriter, written.inputs[i], move ? move->inputs[i] : NO_INDEX,
                    sight_of_input(operation_of(&memo->ir, written.operation), i, sight));
    return node;
}

const char *expression_text(const Ir *ir, const Node *tree, Arena *arena) {
    Text text = {0};
    promql_print(ir, tree, &text);
    const char *copy = arena_string(arena, text_string(&text));
    text_free(&text);
    return copy;
}

static const char *text_of(Rewriter *rewriter, const Node *tree) {
    return expression_text(rewriter->ir, tree, &rewriter->scope->changes.arena);
}

static void add_rule(Rewriter *rewriter, uint32_t number) {
    const ExportScope *scope = rewriter->scope;
    const Recording *recording = &scope->recordings.items[number];
    rewriter->reader = (Reading){.rule = recording->place, .name = recording->name};
    const char *expression = text_of(
        rewriter, tree_of(rewriter, recording->result, recording->definition, NAMES_UNSEEN));
    Change *change = change_of(rewriter, number);
    change->expression = expression;
    change->series = scope->prices.series[recording->result.index];
    int64_t interval = group_schedule(scope->setting->rules, recording->place.group)->interval_ms;
    add_saving(rewriter, change,
               -scope->prices.as_written[recording->result.index] -
                   price_of_recording(&scope->prices, recording->result, interval));
}

static void rewrite_rule(Rewriter *rewriter, const ScopeRule *rule) {
    const RuleSet *rules = rewriter->scope->setting->rules;
    rewriter->reader = (Reading){.rule = rule->place, .name = query_at(rules, rule->place)->id};
    rewriter->has_read = false;
    Node *tree =
        tree_of(rewriter, rule->root, rule->result, sight_of_rule(rule_at(rules, rule->place)));
    if (!rewriter->has_read) return;
    Rewrite rewrite = {rule->place, text_of(rewriter, tree)};
    VECTOR_PUSH(&rewriter->scope->changes.rewrites, rewrite);
}

void rewrite_rules(ExportScope *scope, const uint32_t *way_of_result) {
    Rewriter rewriter = {.scope = scope,
                         .ir = &scope->memo.ir,
                         .way_of_result = way_of_result,
                         .change_of_recording = ALLOCATE(uint32_t, scope->recordings.count)};
    for (uint32_t i = 0; i < scope->recordings.count; i++, arena_reset(&rewriter.nodes))
        if (is_recorded(&rewriter, i)) add_rule(&rewriter, i);
    for (uint32_t i = 0; i < scope->rules.count; i++, arena_reset(&rewriter.nodes))
        if (scope->rules.items[i].result != NO_INDEX)
            rewrite_rule(&rewriter, &scope->rules.items[i]);
    arena_free(&rewriter.nodes);
    free(rewriter.change_of_recording);
}
