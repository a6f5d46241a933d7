/* Tells scalar calls, aggregates and window functions apart, and lowers the first. */
#include "frontend/sql/bind/binder.h"
#include "frontend/sql/text/interval.h"

#include <ctype.h>
#include <strings.h>

TermId make_timed_call(Binder *binder, const char *name, Terms arguments) {
    Draft *draft = binder->draft;
    Function function = arguments.count ? FUNCTION_NAMED : FUNCTION_NAMED_TOTAL;
    PUSH(draft, &arguments, TOTAL(draft, SQL_AS_OF, draft_call(draft, FUNCTION_TIME, NULL, 0)));
    return draft_named(draft, function, name, arguments.items, arguments.count);
}

TermId bind_value_function(Binder *binder, const PgQuery__SQLValueFunction *function) {
    Draft *draft = binder->draft;
    const Token *word = rewritten_token(binder->text, (size_t)function->location);
    Terms precision = {0};
    if (function->typmod >= 0) PUSH(draft, &precision, draft_number(draft, function->typmod));
    return make_scalar_call(binder, token_value(word, LANGUAGE_POSTGRES, &draft->arena), precision,
                            function->location);
}

/* For a name such as toIntervalMinute or subtractHours, and a literal count; else EMPTY_LIST. */
static TermId named_interval(Binder *binder, const char *name, const char *prefix, TermId count) {
    Draft *draft = binder->draft;
    size_t skipped = strlen(prefix);
    if (strncasecmp(name, prefix, skipped) != 0) return EMPTY_LIST;
    const char *unit = interval_unit(name + skipped, strlen(name + skipped));
    const Term *number = term_of(&draft->ir, count);
    if (!unit || number->kind != TERM_NUMBER) return EMPTY_LIST;
    return make_interval(binder, arena_format(&draft->arena, "%.16g %s", number->number, unit));
}

/* A call that means what one of the IR's own terms does; else EMPTY_LIST. */
static TermId known_call(Binder *binder, const char *name, Terms arguments) {
    static const Function unary[] = {FUNCTION_ABS, FUNCTION_CEIL, FUNCTION_FLOOR};
    Draft *draft = binder->draft;
    if (arguments.count == 1) {
        for (size_t i = 0; i < COUNT_OF(unary); i++)
            if (strcasecmp(name, function_name(unary[i])) == 0)
                return CALL(draft, unary[i], arguments.items[0]);
        return named_interval(binder, name, "toInterval", arguments.items[0]);
    }
    if (arguments.count != 2) return EMPTY_LIST;
    bool adds = tolower((unsigned char)*name) == 'a';
    TermId interval = named_interval(binder, name, adds ? "add" : "subtract", arguments.items[1]);
    if (SAME_ID(interval, EMPTY_LIST)) return EMPTY_LIST;
    return CALL(draft, adds ? FUNCTION_ADD : FUNCTION_SUBTRACT, arguments.items[0], interval);
}

static uint32_t count_varying(const Draft *draft, Terms terms) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < terms.count; i++)
        count += draft_holds(draft, terms.items[i], HOLDS_COLUMN);
    return count;
}

/* Whether the one argument that reads a row is the value, and not a unit or a time zone. */
static bool has_constant_settings(const Draft *draft, const char *name, Terms arguments) {
    uint32_t value = !(strncasecmp(name, "to", 2) == 0 || strcasecmp(name, "round") == 0);
    return value < arguments.count && count_varying(draft, arguments) ==
                                          draft_holds(draft, arguments.items[value], HOLDS_COLUMN);
}

TermId make_volatile_call(Binder *binder, const char *name, Terms arguments, int location) {
    Draft *draft = binder->draft;
    const char *id = binder->query->id ? binder->query->id : "";
    const char *place = arena_format(&draft->arena, "%s:%s:%zu", id, draft->view ? draft->view : "",
                                     original_offset(binder, location));
    PUSH(draft, &arguments, TOTAL(draft, SQL_OCCURRENCE, draft_string(draft, place)));
    return draft_named(draft, FUNCTION_NAMED_VOLATILE, name, arguments.items, arguments.count);
}

static const char *lower_case(Draft *draft, const char *name) {
    char *lowered = arena_string(&draft->arena, name);
    for (char *at = lowered; *at; at++) *at = (char)tolower((unsigned char)*at);
    return lowered;
}

void read_times(Binder *binder, const char *name, Terms arguments) {
    if (binder->draft->clickhouse) return;
    bool takes_times = word_is_among(name, strlen(name), "date timestamp timestamptz age");
    for (uint32_t i = 0; i < arguments.count; i++)
        takes_times |= facts_of(binder->draft, arguments.items[i])->type == TYPE_TIMESTAMP;
    for (uint32_t i = 0; takes_times && i < arguments.count; i++)
        arguments.items[i] = read_as_time(binder, arguments.items[i]);
}

static TermId make_call_of_kind(Binder *binder, ScalarKind kind, const char *name, Terms arguments,
                                int location) {
    Draft *draft = binder->draft;
    read_times(binder, name, arguments);
    TermId known = known_call(binder, name, arguments);
    if (!SAME_ID(known, EMPTY_LIST)) return known;
    /* The functions that ClickHouse takes in capitals are those that ignore case. */
    if (kind != SCALAR_OTHER && isupper((unsigned char)*name)) name = lower_case(draft, name);
    if (kind == SCALAR_NOW && !arguments.count) return draft_call(draft, FUNCTION_TIME, NULL, 0);
    if (kind == SCALAR_NOW || kind == SCALAR_TIMED ||
        (arguments.count == 1 && strcmp(name, "age") == 0))
        return make_timed_call(binder, name, arguments);
    if (kind == SCALAR_VOLATILE) return make_volatile_call(binder, name, arguments, location);

    Function function = FUNCTION_NAMED;
    if (kind == SCALAR_TOTAL ||
        (kind == SCALAR_TOTAL_IF_CONSTANT && has_constant_settings(draft, name, arguments)))
        function = FUNCTION_NAMED_TOTAL;
    return draft_named(draft, function, name, arguments.items, arguments.count);
}

TermId make_scalar_call(Binder *binder, const char *name, Terms arguments, int location) {
    return make_call_of_kind(binder, scalar_kind(name), name, arguments, location);
}

static void add_modifier(Draft *draft, Terms *terms, const char *name, Terms parts) {
    if (parts.count)
        PUSH(draft, terms,
             draft_named(draft, FUNCTION_NAMED_TOTAL, name, parts.items, parts.count));
}

Terms call_as_written(Binder *binder, const Call *call) {
    Draft *draft = binder->draft;
    Terms terms = {0};
    for (uint32_t i = 0; i < call->arguments.count; i++)
        PUSH(draft, &terms, call->arguments.items[i]);
    add_modifier(draft, &terms, SQL_PARAMETERS, call->parameters);
    if (call->syntax->agg_distinct) PUSH(draft, &terms, draft_keyword(draft, SQL_DISTINCT));
    add_modifier(draft, &terms, call->syntax->agg_within_group ? SQL_WITHIN_GROUP : SQL_ORDER_BY,
                 call->order);
    if (call->syntax->agg_filter) PUSH(draft, &terms, TOTAL(draft, SQL_FILTER, call->filter));
    return terms;
}

static const PgQuery__FuncCall *parameters_of(const PgQuery__FuncCall *call) {
    return call->n_args ? marked_call(call->args[0], MARK_PARAMETERS) : NULL;
}

static void bind_parts(Binder *binder, const NameScope *scope, Call *call) {
    const PgQuery__FuncCall *syntax = call->syntax, *parameters = parameters_of(syntax);
    size_t first = parameters != NULL;
    if (parameters)
        call->parameters = bind_expressions(binder, scope, parameters->args, parameters->n_args);
    if (syntax->n_args)
        call->arguments =
            bind_expressions(binder, scope, syntax->args + first, syntax->n_args - first);
    if (syntax->func_variadic && call->arguments.count) {
        TermId *last = &VECTOR_LAST(&call->arguments);
        *last = TOTAL(binder->draft, "VARIADIC", *last);
    }
    call->order = bind_sort_items(binder, scope, syntax->agg_order, syntax->n_agg_order);
    if (syntax->agg_filter) call->filter = bind_expression(binder, scope, syntax->agg_filter);
}

TermId bind_call(Binder *binder, const NameScope *scope, const PgQuery__FuncCall *syntax) {
    Block *block = scope->block;
    size_t builtin =
        syntax->n_funcname > 1 && strcmp(last_name(syntax->funcname, 1), "pg_catalog") == 0;
    Call call = {.syntax = syntax,
                 .name =
                     joined_name(binder, syntax->funcname + builtin, syntax->n_funcname - builtin)};
    if (syntax->agg_star && strcasecmp(call.name, "count") != 0)
        REFUSE(binder, syntax->location, "only count takes \"*\"");
    if (syntax->over) {
        bind_parts(binder, scope, &call);
        return bind_window(binder, scope, &call);
    }
    if (syntax->agg_distinct || syntax->n_agg_order || syntax->agg_filter ||
        parameters_of(syntax) || aggregate_function(call.name, strlen(call.name))) {
        bool was_in_measure = block->in_measure;
        block->in_measure = true;
        bind_parts(binder, scope, &call);
        block->in_measure = was_in_measure;
        return bind_measure(binder, block, &call);
    }
    bind_parts(binder, scope, &call);
    ScalarKind kind = scalar_kind(call.name);
    TermId term = make_call_of_kind(binder, kind, call.name, call.arguments, syntax->location);
    return kind == SCALAR_EXPANDS ? defer_expansion(binder, block, term, syntax->location) : term;
}
