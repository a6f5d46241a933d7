#include "frontend/promql/timing.h"

#include "frontend/promql/literal.h"

#include <math.h>

/* Past this, some 70,000 years, seconds in a double no longer tell milliseconds apart. */
#define FURTHEST_TIME_MS (INT64_C(1) << 51)

/* ---- Durations ---- */

typedef struct {
    double seconds;
    bool is_literal;
} Duration;

static Duration parse_duration(Parser *parser, Precedence weakest);

static void check_duration(Parser *parser, const char *place, double seconds) {
    if (isnan(seconds)) promql_refuse(parser, place, "this duration is not a number");
    if (fabs(seconds) > 0x1p63 / 1e9)
        promql_refuse(parser, place, "a duration cannot be longer than 292 years");
}

static double parse_duration_function(Parser *parser) {
    KeywordKind kind = parser->token.keyword->kind;
    bool has_arguments = kind == KEYWORD_MIN_OF || kind == KEYWORD_MAX_OF;
    if (!has_arguments && kind != KEYWORD_STEP && kind != KEYWORD_RANGE)
        promql_refuse_token(parser, "a duration");
    promql_advance(parser);
    require(parser, '(', "\"(\"");
    double seconds =
        seconds_of(kind == KEYWORD_STEP ? parser->request.step_ms : parser->request.span_ms);
    if (has_arguments) {
        seconds = parse_duration(parser, PRECEDENCE_SUM).seconds;
        require(parser, ',', "\",\"");
        double other = parse_duration(parser, PRECEDENCE_SUM).seconds;
        if (isnan(other) || (kind == KEYWORD_MIN_OF ? other < seconds : other > seconds))
            seconds = other;
    }
    require(parser, ')', "\")\"");
    return seconds;
}

static Duration parse_duration_operand(Parser *parser) {
    if (at_sign(parser)) {
        double sign = take_sign(parser);
        Duration operand = parse_duration(parser, PRECEDENCE_POWER);
        return (Duration){sign * operand.seconds, operand.is_literal};
    }
    if (parser->token.kind == TOKEN_NUMBER) {
        Duration literal = {parser->token.number, true};
        check_duration(parser, parser->token.start, literal.seconds);
        promql_advance(parser);
        return literal;
    }
    if (!take(parser, '(')) return (Duration){parse_duration_function(parser), false};
    double seconds = parse_duration(parser, PRECEDENCE_SUM).seconds;
    require(parser, ')', "\")\"");
    return (Duration){seconds, false};
}

static Duration parse_duration(Parser *parser, Precedence weakest) {
    check_depth(parser, parser->token.start, ++parser->nesting);
    Duration left = parse_duration_operand(parser);
    for (;;) {
        Function function = parser->token.function;
        const char *place = parser->token.start;
        Precedence precedence = promql_precedence(function);
        if (precedence < weakest || function == FUNCTION_ATAN2) break;
        promql_advance(parser);
        double right = parse_duration(parser, right_operand_precedence(precedence)).seconds;
        if (right == 0 && (function == FUNCTION_DIVIDE || function == FUNCTION_MODULO))
            promql_refuse(parser, place, "division by zero in a duration");
        left = (Duration){promql_compute(function, left.seconds, right), false};
    }
    parser->nesting--;
    return left;
}

/* Prometheus cuts off fractions of a millisecond, but first rounds a literal to nanoseconds. */
static int64_t to_milliseconds(Parser *parser, const char *place, Duration duration) {
    check_duration(parser, place, duration.seconds);
    double exact = duration.seconds * 1000, nearest = round(exact);
    bool is_whole = duration.is_literal && fabs(exact - nearest) < 5e-7 + 1e-15 * fabs(exact);
    return (int64_t)(is_whole ? nearest : exact);
}

static int64_t parse_positive_duration(Parser *parser, const char *role) {
    const char *place = parser->token.start;
    int64_t milliseconds = to_milliseconds(parser, place, parse_duration(parser, PRECEDENCE_SUM));
    if (milliseconds <= 0) promql_refuse(parser, place, "a %s must be at least 1ms", role);
    return milliseconds;
}

/* In `x offset 5m + 1` and `x offset -(5m) + 1` the sum is on x. Prometheus's grammar takes it
 * into the offset only after an unsigned parenthesis or two signs. */
static Duration parse_offset(Parser *parser) {
    Token first = parser->token;
    double sign = take_sign(parser);
    if (first.kind == '(' || at_sign(parser)) {
        parser->token = first;
        return parse_duration(parser, PRECEDENCE_SUM);
    }
    Duration offset = parse_duration_operand(parser);
    offset.seconds *= sign;
    return offset;
}

/* ---- Modifiers ---- */

/* The selector or subquery that modifiers still apply to. */
typedef struct {
    enum { TARGET_NONE, TARGET_INSTANT, TARGET_RANGE, TARGET_SUBQUERY } target;
    int64_t range_ms, step_ms, offset_ms, anchor_ms;
    Anchor anchor;
    bool has_offset;
} Timing;

static void take_modifier(Parser *parser, const Timing *timing, bool is_repeated) {
    const char *problem = timing->target == TARGET_NONE ? "must follow a selector or a subquery"
                          : is_repeated                 ? "is given twice"
                                                        : NULL;
    if (problem)
        promql_refuse(parser, parser->token.start, "%s %s", promql_describe(parser, &parser->token),
                      problem);
    promql_advance(parser);
}

static void check_time(Parser *parser, const char *place, double milliseconds) {
    if (!(fabs(milliseconds) <= (double)FURTHEST_TIME_MS))
        promql_refuse(parser, place, "the time after \"@\" is out of range");
}

static void parse_anchor(Parser *parser, Timing *timing) {
    timing->anchor = take_keyword(parser, KEYWORD_START) ? ANCHOR_START
                     : take_keyword(parser, KEYWORD_END) ? ANCHOR_END
                                                         : ANCHOR_TIME;
    if (timing->anchor != ANCHOR_TIME) {
        require(parser, '(', "\"(\"");
        require(parser, ')', "\")\"");
        return;
    }
    const char *place = parser->token.start;
    double sign = take_sign(parser), milliseconds = round(sign * parser->token.number * 1000);
    require(parser, TOKEN_NUMBER, "a time in seconds, start() or end()");
    check_time(parser, place, milliseconds);
    timing->anchor_ms = (int64_t)milliseconds;
}

static Expression *lower_timing(Parser *parser, const Timing *timing, Expression *operand) {
    if (timing->target == TARGET_NONE) return operand;
    const char *start = operand->start;
    Operation shift = {
        .kind = OPERATOR_TIME_SHIFT, .anchor = timing->anchor, .offset_ms = timing->offset_ms};
    if (timing->anchor == ANCHOR_TIME) {
        shift.anchor_ms = timing->anchor_ms - timing->offset_ms;
        shift.offset_ms = 0;
        check_time(parser, start, (double)shift.anchor_ms);
    }
    if (timing->target == TARGET_SUBQUERY) {
        shift.kind = OPERATOR_SUBQUERY;
        shift.range_ms = timing->range_ms;
        shift.step_ms = timing->step_ms;
        return promql_wrap(parser, start, TYPE_RANGE, shift, operand);
    }
    TermList tests = operand->tests;
    if (shift.anchor || shift.offset_ms)
        operand = promql_wrap(parser, start, TYPE_VECTOR, shift, operand);
    bool is_instant = timing->target == TARGET_INSTANT;
    Operation range = {.kind = OPERATOR_TIME_RANGE,
                       .range_ms = is_instant ? LOOKBACK_MS : timing->range_ms,
                       .flags = is_instant ? FLAG_LATEST : 0};
    operand = promql_wrap(parser, start, is_instant ? TYPE_VECTOR : TYPE_RANGE, range, operand);
    operand->form = FORM_SELECTOR;
    operand->tests = tests;
    return operand;
}

static Expression *parse_brackets(Parser *parser, Timing *timing, Expression *operand) {
    const char *place = parser->token.start;
    promql_advance(parser);
    int64_t range_ms = parse_positive_duration(parser, "range");
    if (take(parser, ':')) {
        int64_t step_ms = parser->token.kind == ']' ? parser->request.subquery_step_ms
                                                    : parse_positive_duration(parser, "step");
        require(parser, ']', "\"]\"");
        operand = lower_timing(parser, timing, operand);
        if (operand->type != TYPE_VECTOR)
            promql_refuse(parser, place, "a subquery needs an instant vector, not %s",
                          promql_type_name(operand->type));
        *timing = (Timing){.target = TARGET_SUBQUERY, .range_ms = range_ms, .step_ms = step_ms};
        return operand;
    }
    require(parser, ']', "\":\" or \"]\"");
    if (timing->target != TARGET_INSTANT)
        promql_refuse(
            parser, place,
            "only an instant selector takes a range; a subquery has a colon, as in [5m:]");
    if (timing->has_offset || timing->anchor)
        promql_refuse(parser, place, "the range must come before \"offset\" and \"@\"");
    *timing = (Timing){.target = TARGET_RANGE, .range_ms = range_ms};
    return operand;
}

Expression *promql_parse_timing(Parser *parser, Expression *operand, bool is_scan) {
    Timing timing = {.target = is_scan ? TARGET_INSTANT : TARGET_NONE};
    for (const Token *token = &parser->token;;) {
        if (token->kind == '[') {
            operand = parse_brackets(parser, &timing, operand);
        } else if (token->kind == '@') {
            take_modifier(parser, &timing, timing.anchor != ANCHOR_NONE);
            parse_anchor(parser, &timing);
        } else if (token->keyword->kind == KEYWORD_OFFSET) {
            take_modifier(parser, &timing, timing.has_offset);
            const char *place = token->start;
            Duration offset = parse_offset(parser);
            timing.offset_ms = to_milliseconds(parser, place, offset);
            /* To Prometheus, a literal 0 is no offset at all. */
            timing.has_offset = offset.seconds != 0 || !offset.is_literal;
        } else if (token->keyword->kind == KEYWORD_RANGE_MODE) {
            promql_refuse_experimental(parser, token);
        } else {
            return lower_timing(parser, &timing, operand);
        }
    }
}
