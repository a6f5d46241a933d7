#include "plan/describe.h"

#include "frontend/promql/promql.h"
#include "frontend/sql/sql.h"
#include "physical/physical.h"

/* Terms are spelled in the language that they came from. */
typedef struct {
    const Ir *ir;
    void (*print_term)(const Ir *ir, TermId term, Text *text);
    Text *text;
} Printer;

static Printer printer_for(const Memo *memo, GroupId group, Text *text) {
    return (Printer){&memo->ir,
                     group_is_relational(memo, group) ? sql_print_term : promql_print_term, text};
}

static void add_terms(Printer printer, TermId list) {
    text_add_char(printer.text, '(');
    for (uint32_t i = 0; i < term_count(printer.ir, list); i++) {
        if (i) text_add(printer.text, ", ");
        printer.print_term(printer.ir, term_child(printer.ir, list, i), printer.text);
    }
    text_add_char(printer.text, ')');
}

static void add_grouping(Printer printer, Grouping grouping, TermId keys) {
    text_add(printer.text, grouping == GROUPING_SERIES ? " per series"
                           : grouping == GROUPING_BY   ? " by "
                                                       : " without ");
    if (grouping != GROUPING_SERIES) add_terms(printer, keys);
}

/* "Kll(latency) by (job)", or "CmsWithHeap by (job), ranking counts per series," */
static void describe_states(Printer printer, const Operation *operation) {
    text_add(printer.text, family_of(operation->family)->name);
    if (!SAME_ID(operation->value, EMPTY_LIST)) {
        text_add_char(printer.text, '(');
        printer.print_term(printer.ir, operation->value, printer.text);
        text_add_char(printer.text, ')');
    }
    add_grouping(printer, operation->grouping, operation->keys);
    if (!operation->item_grouping) return;
    text_add(printer.text,
             operation->function == FUNCTION_COUNT ? ", ranking counts" : ", ranking sums");
    add_grouping(printer, operation->item_grouping, operation->extra_keys);
    text_add_char(printer.text, ',');
}

void describe_windows(const Operation *operation, Text *text) {
    if (operation->kind != OPERATOR_WINDOW_CHAIN) return;
    text_add(text, " in windows of ");
    text_add_duration(text, operation->step_ms);
    if (operation->flags & FLAG_CLOSED_START) text_add(text, " that hold their start");
    if (!chain_is_running(operation)) return;
    text_add(text, operation->flags & FLAG_OLDEST_END
                       ? ", each with all until the next multiple of "
                       : ", each with all since the last multiple of ");
    text_add_duration(text, operation->range_ms);
}

static void describe_range_part(const Operation *part, Text *text) {
    if (part->kind == OPERATOR_WHOLE_WINDOWS) {
        text_add(text, "the whole windows of $1 in the last ");
        text_add_duration(text, part->range_ms);
        return;
    }
    if (part->flags & FLAG_OLDEST_END) {
        text_add(text, "$1 from ");
        text_add_duration(text, part->range_ms);
        text_add(text, part->flags & FLAG_CLOSED_BOTH ? " ago, inclusive," : " ago");
        text_add(text, " to the next multiple of ");
    } else {
        text_add(text, "$1 since the last multiple of ");
    }
    text_add_duration(text, part->step_ms);
}

static void describe_steps(const Operation *steps, Text *text) {
    text_add(text, "$1 at each multiple of ");
    if (steps->step_ms)
        text_add_duration(text, steps->step_ms);
    else
        text_add(text, "the evaluation interval");
}

/* As the operators that it stands for: at most a comparison and two aggregates. */
static void describe_fused(const Memo *memo, CandidateId fused, Text *text) {
    Node parts[3], *part = parts;
    GroupId group = memo->candidates.group[fused.index], input = candidate_input(memo, fused, 0);
    for (;; part++) {
        CandidateId written = memo->groups.first_candidate[group.index];
        *part = (Node){.operation = memo->candidates.operation[written.index], .input_count = 1};
        group = group_input(memo, group, 0);
        if (SAME_ID(group, input)) break;
        CHECK(part + 1 < parts + COUNT_OF(parts));
        part->inputs[0] = part + 1;
    }
    promql_print(&memo->ir, parts, text);
}

/* Printed alone, absent() has no selector to take its result's labels from. */
static void describe_absent_labels(const Memo *memo, CandidateId candidate, Text *text) {
    const Operation *call = candidate_operation(memo, candidate);
    if (call->function != FUNCTION_ABSENT && call->function != FUNCTION_ABSENT_OVER_TIME) return;
    text_add(text, " with labels {");
    promql_print_term(&memo->ir, call->predicate, text);
    text_add_char(text, '}');
}

static void describe_inputs(uint32_t count, Text *text) {
    static const char *const lists[MAX_INPUTS] = {"$1", "$1 and $2", "$1, $2 and $3"};
    text_add(text, lists[count - 1]);
}

void describe_candidate(const Memo *memo, CandidateId candidate, Text *text) {
    GroupId group = memo->candidates.group[candidate.index];
    Printer printer = printer_for(memo, group, text);
    const Operation *operation = candidate_operation(memo, candidate);
    Node node = {.operation = memo->candidates.operation[candidate.index],
                 .input_count = memo->candidates.input_count[candidate.index]};
    if (operation->family) {
        describe_states(printer, operation);
        text_add(text, operation->kind == OPERATOR_SUMMARY_MERGE ? " merged from " : " of ");
        describe_inputs(node.input_count, text);
        describe_windows(operation, text);
    } else if (operation->kind == OPERATOR_SUMMARY_ESTIMATE) {
        text_add(text, function_name(operation->function));
        if (term_count(&memo->ir, operation->arguments)) add_terms(printer, operation->arguments);
        text_add(text, " from ");
        describe_inputs(node.input_count, text);
    } else if (operation->kind == OPERATOR_WHOLE_WINDOWS || operation->kind == OPERATOR_RANGE_END) {
        describe_range_part(operation, text);
    } else if (operation->kind == OPERATOR_STEPS) {
        describe_steps(operation, text);
    } else if (operator_is_fused(operation->kind)) {
        describe_fused(memo, candidate, text);
    } else if (group_is_relational(memo, group)) {
        sql_print_operation(&memo->ir, operation, text);
    } else {
        promql_print(&memo->ir, &node, text);
        describe_absent_labels(memo, candidate, text);
    }
}

static Node *tree_of(const Memo *memo, GroupId group, Arena *arena) {
    Expression expression = candidate_expression(memo, memo->groups.first_candidate[group.index]);
    Node *node = ARENA_NEW(arena, Node, 1);
    *node = (Node){.operation = expression.operation, .input_count = expression.input_count};
    for (uint32_t i = 0; i < expression.input_count; i++)
        node->inputs[i] = tree_of(memo, expression.inputs[i], arena);
    return node;
}

/* A relation is told from its first source on, one operator after another. */
static void describe_in_steps(const Memo *memo, GroupId group, Text *text) {
    const Operation *operation = group_operation(memo, group);
    CandidateId definition = memo->groups.first_candidate[group.index];
    if (operation->family) {
        describe_states(printer_for(memo, group, text), operation);
        text_add(text, " of ");
    }
    if (memo->candidates.input_count[definition.index])
        describe_group(memo,
                       chain_is_running(operation) ? rows_of_chain(memo, group)
                                                   : group_input(memo, group, 0),
                       text);
    describe_windows(operation, text);
    if (operation->family) return;
    if (memo->candidates.input_count[definition.index]) text_add(text, ", then ");
    describe_candidate(memo, definition, text);
}

static bool has_no_promql(const Memo *memo, GroupId group) {
    OperatorKind kind = group_operation(memo, group)->kind;
    if (kind == OPERATOR_TIME_SHIFT) kind = stream_operation(memo, group)->kind;
    return kind == OPERATOR_RANGE_END || kind == OPERATOR_STEPS;
}

void describe_group(const Memo *memo, GroupId group, Text *text) {
    const Operation *operation = group_operation(memo, group);
    if (operation->kind == OPERATOR_STEPS) {
        text_add(text, "the ");
        if (operation->step_ms) text_add_duration(text, operation->step_ms);
        text_add(text, operation->step_ms ? " steps of " : "steps of ");
        describe_group(memo, group_input(memo, group, 0), text);
        return;
    }
    if (group_family(memo, group) || group_is_relational(memo, group) ||
        has_no_promql(memo, group)) {
        describe_in_steps(memo, group, text);
        return;
    }
    Arena arena = {0};
    promql_print(&memo->ir, tree_of(memo, group, &arena), text);
    arena_free(&arena);
}

void describe_size(const Memo *memo, SummaryId summary, Text *text) {
    const Family *family = family_of(memo->summaries.items[summary.index].family);
    for (size_t i = 0; family && i < MAX_PARAMETERS && family->parameter_names[i]; i++)
        text_format(text, " %s=%.12g", family->parameter_names[i],
                    summary_parameters(memo, summary)->value[i]);
}

Name name_of(char letter, Hash hash) {
    Name name = {{letter}};
    for (int i = 0; i < 16; i++)
        name.text[1 + i] = "0123456789abcdef"[hash.high >> (60 - 4 * i) & 0xF];
    return name;
}

void put_labels(JsonWriter json, const char *key, const Ir *ir, TermId labels) {
    Text text = {0};
    json_begin_array(json, key);
    for (uint32_t i = 0; i < term_count(ir, labels); i++) {
        TermId label = term_child(ir, labels, i);
        bool named = term_of(ir, label)->kind == TERM_COLUMN;
        text_clear(&text);
        if (!named) sql_print_term(ir, label, &text);
        json_put_string(json, NULL, named ? term_text(ir, label) : text_string(&text));
    }
    json_end_array(json);
    text_free(&text);
}

static void put_anchor(JsonWriter json, const Operation *operation) {
    json_put_integer(json, "offset_ms", operation->offset_ms);
    if (operation->anchor == ANCHOR_TIME)
        json_put_integer(json, "at_ms", operation->anchor_ms);
    else if (operation->anchor)
        json_put_string(json, "at", operation->anchor == ANCHOR_START ? "start" : "end");
}

static void put_settings(JsonWriter json, const Ir *ir, const Operation *operation) {
    static const char *const groupings[] = {NULL, "by", "without", "series"};
    switch (operation->kind) {
    case OPERATOR_SCAN:
        json_put_string(json, "source",
                        operation->source.index ? symbol_text(&ir->symbols, operation->source)
                                                : NULL);
        break;
    case OPERATOR_TIME_SHIFT: put_anchor(json, operation); break;
    case OPERATOR_TIME_RANGE:
        json_put_integer(json, "range_ms", operation->range_ms);
        if (operation->flags & FLAG_LATEST) json_put_bool(json, "latest", true);
        break;
    case OPERATOR_SUBQUERY:
        json_put_integer(json, "range_ms", operation->range_ms);
        json_put_known_integer(json, "step_ms", operation->step_ms);
        put_anchor(json, operation);
        break;
    case OPERATOR_STEPS: json_put_known_integer(json, "step_ms", operation->step_ms); break;
    case OPERATOR_RANGE_END:
        json_put_string(json, "end", operation->flags & FLAG_OLDEST_END ? "oldest" : "newest");
        /* fall through */
    case OPERATOR_WHOLE_WINDOWS:
        if (operation->kind == OPERATOR_WHOLE_WINDOWS || operation->flags & FLAG_OLDEST_END)
            json_put_integer(json, "range_ms", operation->range_ms);
        json_put_integer(json, "window_ms", operation->step_ms);
        break;
    case OPERATOR_WINDOW_CHAIN:
        json_put_integer(json, "window_ms", operation->step_ms);
        if (!chain_is_running(operation)) break;
        json_put_string(json, "end", operation->flags & FLAG_OLDEST_END ? "oldest" : "newest");
        json_put_integer(json, "range_ms", operation->range_ms);
        break;
    case OPERATOR_FUSED_AGGREGATE:
    case OPERATOR_FUSED_FILTER:
        if (operation_aggregates_twice(operation))
            json_put_string(json, "series_function",
                            function_name(term_of(ir, operation->value)->function));
        break;
    default: break;
    }
    if (operation->flags & FLAG_CLOSED_START) json_put_string(json, "closed", "start");
    if (operation->flags & FLAG_CLOSED_BOTH) json_put_string(json, "closed", "both");
    if (operation->flags & FLAG_CORRELATED) json_put_bool(json, "correlated", true);
    if (operation->function) json_put_string(json, "function", function_name(operation->function));
    if (!operation->grouping) return;
    json_put_string(json, "grouping", groupings[operation->grouping]);
    put_labels(json, "keys", ir, operation->keys);
}

void put_operator(JsonWriter json, const Memo *memo, CandidateId candidate, SummaryId summary,
                  Text *scratch) {
    const Operation *operation = candidate_operation(memo, candidate);
    json_put_string(json, "operator", operator_name(operation->kind));
    text_clear(scratch);
    describe_candidate(memo, candidate, scratch);
    json_put_string(json, "expression", text_string(scratch));
    put_settings(json, &memo->ir, operation);

    const Family *family = candidate_family(memo, candidate);
    if (!family) return;
    json_begin_object(json, "summary");
    json_put_string(json, "family", family->name);
    for (size_t i = 0; summary.index && i < MAX_PARAMETERS && family->parameter_names[i]; i++)
        json_put_number(json, family->parameter_names[i],
                        summary_parameters(memo, summary)->value[i]);
    json_end_object(json);
}

void put_accuracy(JsonWriter json, const char *key, Metric metric, double error,
                  double failure_probability) {
    json_begin_object(json, key);
    json_put_string(json, "metric", metric_name(metric));
    json_put_number(json, "error", error);
    json_put_number(json, "failure_probability", failure_probability);
    json_end_object(json);
}

void put_query(JsonWriter json, const Query *query, Text *scratch) {
    json_put_string(json, "id", query->id);
    if (query->name) json_put_string(json, "name", query->name);
    text_clear(scratch);
    text_add_position(scratch, (Position){query->origin.file, query->origin.line, 0});
    json_put_string(json, "origin", text_string(scratch));
    json_put_string(json, "text", query->text);
    json_put_string(json, "status", query_status_name(query->status));
    if (query->reason) json_put_string(json, "reason", query->reason);
}

void add_dot_string(Text *text, const char *string) {
    text_add_char(text, '"');
    for (; *string; string++) {
        if (*string == '\n') {
            text_add(text, "\\n");
        } else if (*string == '&') {
            text_add(text, "&amp;"); /* labels expand entities */
        } else {
            if (*string == '"' || *string == '\\') text_add_char(text, '\\');
            text_add_char(text, *string);
        }
    }
    text_add_char(text, '"');
}
