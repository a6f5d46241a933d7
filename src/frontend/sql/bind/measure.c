/* Aggregate calls. */
#include "frontend/sql/bind/binder.h"

#include <math.h>
#include <strings.h>

/* One of the IR's aggregates. EMPTY_LIST stands for a missing part. */
typedef struct {
    Function function;
    TermId value, parameter, condition;
} Measure;

static bool reads_own_row(const Draft *draft, const Block *block, TermId term) {
    const TermFacts *facts = facts_of(draft, term);
    if (facts->column) return column_is_local(block, facts->column);
    for (uint32_t i = 0; facts->holds && i < term_count(&draft->ir, term); i++)
        if (reads_own_row(draft, block, term_child(&draft->ir, term, i))) return true;
    return false;
}

TermId add_measure(Binder *binder, Block *block, TermId measure, int location) {
    Draft *draft = binder->draft;
    forbid_calls(binder, block, measure, HOLDS_MEASURE | HOLDS_WINDOW, "another aggregate");
    draft_spend(draft, facts_of(draft, measure)->size);
    if (draft_holds(draft, measure, HOLDS_COLUMN) && !reads_own_row(draft, block, measure))
        REFUSE(binder, location, "an aggregate of an enclosing query's rows is not supported");
    block->measure_location = location;
    TermId column = define_once(binder, block->aggregate, measure)->term;
    facts_of(draft, column)->holds |= HOLDS_MEASURE;
    return column;
}

TermId bind_grouping(Binder *binder, const NameScope *scope,
                     const PgQuery__GroupingFunc *grouping) {
    enum { MOST_ARGUMENTS = 31 };
    if (grouping->n_args > MOST_ARGUMENTS)
        REFUSE(binder, grouping->location, "GROUPING takes at most %d arguments", MOST_ARGUMENTS);
    Terms keys = bind_expressions(binder, scope, grouping->args, grouping->n_args);
    TermId call =
        draft_named(binder->draft, FUNCTION_NAMED_TOTAL, SQL_GROUPING, keys.items, keys.count);
    return add_measure(binder, scope->block, call, grouping->location);
}

static bool is_number(const Draft *draft, TermId term) {
    return term_of(&draft->ir, term)->kind == TERM_NUMBER;
}

static bool is_ascending(const Draft *draft, TermId item) {
    return *term_text(&draft->ir, item) == 'A';
}

/* f(x), f(q)(x), f(x, q), f(q, x) and f(q) WITHIN GROUP (ORDER BY x). */
static bool read_quantile(Binder *binder, const Call *call, Terms arguments, Measure *measure) {
    Draft *draft = binder->draft;
    TermId level;
    uint32_t parts = arguments.count + call->parameters.count + call->order.count;
    if (!arguments.count || parts > 2) return false;
    measure->value = arguments.items[0];
    if (parts == 1) {
        if (strcasestr(call->name, "_cont")) return false;
        level = draft_number(draft, 0.5);
    } else if (strcasestr(call->name, "median")) {
        return false;
    } else if (call->parameters.count) {
        level = call->parameters.items[0];
    } else if (call->order.count) {
        if (!call->syntax->agg_within_group || !is_ascending(draft, call->order.items[0]))
            return false;
        level = arguments.items[0];
        measure->value = term_child(&draft->ir, call->order.items[0], 0);
    } else {
        bool level_last = is_number(draft, arguments.items[1]);
        level = arguments.items[level_last];
        measure->value = arguments.items[!level_last];
    }
    if (!is_number(draft, level)) return false;
    double fraction = term_of(&draft->ir, level)->number;
    if (fraction < 0 || fraction > 1)
        REFUSE(binder, call->syntax->location, "a quantile must be between 0 and 1");
    measure->parameter = draft_number(draft, fraction);
    return true;
}

static bool read_arguments(Binder *binder, const Call *call, Terms arguments, Measure *measure) {
    Function function = measure->function;
    if (call->syntax->agg_distinct) {
        if (function == FUNCTION_COUNT) function = measure->function = FUNCTION_DISTINCT;
        if (function != FUNCTION_DISTINCT && function != FUNCTION_MIN && function != FUNCTION_MAX)
            return false;
    }
    if (function == FUNCTION_QUANTILE) return read_quantile(binder, call, arguments, measure);
    if (call->parameters.count || call->order.count) return false;
    if (function == FUNCTION_COUNT && !arguments.count) return true;
    if (function == FUNCTION_DISTINCT && arguments.count > 1) return false;
    if (arguments.count != 1)
        REFUSE(binder, call->syntax->location, "wrong number of arguments for %s", call->name);
    measure->value = arguments.items[0];
    return true;
}

static bool takes_any_type(Function function) {
    return function == FUNCTION_COUNT || function == FUNCTION_DISTINCT ||
           function == FUNCTION_MIN || function == FUNCTION_MAX;
}

/* False if no rule knows it. */
static bool read_measure(Binder *binder, const Call *call, Measure *measure) {
    Draft *draft = binder->draft;
    size_t length = strlen(call->name);
    Terms arguments = call->arguments;
    *measure = (Measure){aggregate_function(call->name, length), .condition = call->filter};
    if (length > 2 && strcasecmp(call->name + length - 2, "if") == 0 && arguments.count) {
        measure->function =
            aggregate_function(call->name, length - 2 - (call->name[length - 3] == '_'));
        TermId test = VECTOR_POP(&arguments);
        measure->condition =
            call->syntax->agg_filter ? CALL(draft, FUNCTION_AND, test, call->filter) : test;
    }
    if (!measure->function || measure->function == FUNCTION_NAMED) return false;
    if (!read_arguments(binder, call, arguments, measure)) return false;
    if (takes_any_type(measure->function)) return true;
    ColumnKind type = facts_of(draft, measure->value)->type;
    if (type == TYPE_STRING && facts_of(draft, measure->value)->column)
        REFUSE(binder, call->syntax->location, "%s needs numbers, not text", call->name);
    return type == TYPE_INTEGER || type == TYPE_NUMBER;
}

/* Where no row passes, ClickHouse gives NULL only for a Nullable value. */
static TermId with_default(Draft *draft, const Measure *measure, TermId result) {
    const Column *column = facts_of(draft, measure->value)->column;
    if (column && column->nullable) return result;
    switch (measure->function) {
    case FUNCTION_COUNT:
    case FUNCTION_DISTINCT: return result;
    case FUNCTION_SUM: return TOTAL(draft, SQL_COALESCE, result, draft_number(draft, 0));
    case FUNCTION_MIN:
    case FUNCTION_MAX:
        return TOTAL(draft, SQL_COALESCE, result,
                     TOTAL(draft, "defaultValueOfArgumentType", result));
    default: return TOTAL(draft, SQL_COALESCE, result, draft_decimal(draft, NAN));
    }
}

TermId bind_measure(Binder *binder, Block *block, const Call *call) {
    Draft *draft = binder->draft;
    int location = call->syntax->location;
    Measure measure;
    if (!read_measure(binder, call, &measure)) {
        Terms parts = call_as_written(binder, call);
        TermId named = draft_named(draft, FUNCTION_NAMED, call->name, parts.items, parts.count);
        return add_measure(binder, block, named, location);
    }
    TermId parts[] = {measure.value, measure.parameter};
    bool conditional = !SAME_ID(measure.condition, EMPTY_LIST);
    if (conditional) {
        TermId value = SAME_ID(parts[0], EMPTY_LIST) ? draft_number(draft, 1) : parts[0];
        parts[0] = CALL(draft, FUNCTION_ONLY_IF, value, measure.condition);
    }
    uint32_t count = !SAME_ID(parts[0], EMPTY_LIST) + !SAME_ID(parts[1], EMPTY_LIST);
    TermId result =
        add_measure(binder, block, draft_call(draft, measure.function, parts, count), location);
    return conditional && draft->clickhouse ? with_default(draft, &measure, result) : result;
}
