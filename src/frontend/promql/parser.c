/* The grammar of expressions, by precedence climbing. */
#include "frontend/promql/literal.h"
#include "frontend/promql/selector.h"
#include "frontend/promql/timing.h"

static Expression *parse_expression(Parser *parser, Precedence weakest);

static Symbol label_name(Parser *parser) {
    const Token *token = &parser->token;
    Symbols *symbols = &parser->ir->symbols;
    if (token->kind == TOKEN_WORD && !token->keyword->is_no_label)
        return symbol_intern(symbols, token->start, token->length);
    if (token->kind != TOKEN_STRING) promql_refuse_token(parser, "a label name or \")\"");
    size_t length = symbol_length(symbols, token->string);
    if (!length || !promql_is_utf8(symbol_text(symbols, token->string), length))
        promql_refuse(parser, token->start, "a label name must be valid UTF-8 and not empty");
    return token->string;
}

/* `(a, b)` as a set. After group_left or group_right, `matched` holds the labels of `on`. */
static TermId parse_labels(Parser *parser, TermId matched) {
    TermList labels = {0};
    require(parser, '(', "\"(\" and a list of labels");
    while (parser->token.kind != ')') {
        TermId label = ir_column(parser->ir, label_name(parser));
        if (set_contains(parser->ir, matched, label))
            promql_refuse(parser, parser->token.start,
                          "a label in \"on\" cannot also be copied from the other side");
        promql_push_term(parser, &labels, label);
        promql_advance(parser);
        if (!take(parser, ',')) break;
    }
    require(parser, ')', "\",\" or \")\"");
    return ir_set(parser->ir, labels.items, labels.count);
}

static bool parse_grouping(Parser *parser, KeywordKind keeping, KeywordKind dropping,
                           Operation *operation) {
    bool keeps = take_keyword(parser, keeping);
    if (!keeps && !take_keyword(parser, dropping)) return false;
    operation->grouping = keeps ? GROUPING_BY : GROUPING_WITHOUT;
    operation->keys = parse_labels(parser, EMPTY_LIST);
    return true;
}

static Expression *parse_arguments(Parser *parser) {
    require(parser, '(', "\"(\"");
    if (take(parser, ')')) return NULL;
    Expression *first = parse_expression(parser, PRECEDENCE_OR);
    for (Expression *last = first; take(parser, ','); last = last->next)
        last->next = parse_expression(parser, PRECEDENCE_OR);
    require(parser, ')', "\",\" or \")\"");
    return first;
}

static Expression *parse_aggregation(Parser *parser, const Token *name) {
    Operation aggregate = {
        .kind = OPERATOR_AGGREGATE, .function = name->keyword->function, .grouping = GROUPING_BY};
    if (aggregate.function == FUNCTION_NONE) promql_refuse_experimental(parser, name);
    bool is_grouped = parse_grouping(parser, KEYWORD_BY, KEYWORD_WITHOUT, &aggregate);
    Expression *arguments = parse_arguments(parser);
    if (!is_grouped) parse_grouping(parser, KEYWORD_BY, KEYWORD_WITHOUT, &aggregate);
    return promql_lower_aggregation(parser, name->start, aggregate, arguments);
}

static Expression *parse_call(Parser *parser, const Token *name) {
    const Signature *signature = promql_signature(name->start, name->length);
    if (name->keyword->kind == KEYWORD_FILL || (signature && !signature->parameters))
        promql_refuse_experimental(parser, name);
    if (!signature)
        promql_refuse(parser, name->start, "unknown function %s", promql_describe(parser, name));
    return promql_lower_call(parser, name->start, signature, parse_arguments(parser));
}

/* Most keywords can name a metric too, so the token after a word decides what it is. */
static Expression *parse_word(Parser *parser) {
    if (parser->token.keyword->is_no_metric) promql_refuse_token(parser, "an expression");
    Token word = parser->token;
    promql_advance(parser);
    KeywordKind next = parser->token.keyword->kind;
    bool has_arguments = parser->token.kind == '(';
    if (word.keyword->kind == KEYWORD_AGGREGATOR &&
        (has_arguments || next == KEYWORD_BY || next == KEYWORD_WITHOUT))
        return promql_parse_timing(parser, parse_aggregation(parser, &word), false);
    if (has_arguments) return promql_parse_timing(parser, parse_call(parser, &word), false);
    return promql_parse_timing(parser, promql_parse_selector(parser, &word), true);
}

static Expression *parse_operand(Parser *parser) {
    const char *start = parser->token.start;
    if (at_sign(parser)) {
        double sign = take_sign(parser);
        return promql_lower_sign(parser, start, sign, parse_expression(parser, PRECEDENCE_POWER));
    }
    Expression *operand;
    switch (parser->token.kind) {
    case TOKEN_WORD: return parse_word(parser);
    case '{': return promql_parse_timing(parser, promql_parse_selector(parser, NULL), true);
    case TOKEN_NUMBER:
    case TOKEN_STRING:
        operand = promql_literal(parser, &parser->token);
        promql_advance(parser);
        break;
    default:
        require(parser, '(', "an expression");
        operand = parse_expression(parser, PRECEDENCE_OR);
        operand->start = start;
        require(parser, ')', "an operator or \")\"");
    }
    return promql_parse_timing(parser, operand, false);
}

static void parse_matching(Parser *parser, Operation *join) {
    if (!parse_grouping(parser, KEYWORD_ON, KEYWORD_IGNORING, join)) return;
    const char *place = parser->token.start;
    bool is_left = take_keyword(parser, KEYWORD_GROUP_LEFT);
    if (!is_left && !take_keyword(parser, KEYWORD_GROUP_RIGHT)) return;
    if (function_is_set_operator(join->function))
        promql_refuse(parser, place, "\"%s\" takes neither group_left nor group_right",
                      function_name(join->function));
    join->flags |= is_left ? FLAG_GROUP_LEFT : FLAG_GROUP_RIGHT;
    if (parser->token.kind == '(')
        join->extra_keys =
            parse_labels(parser, join->grouping == GROUPING_BY ? join->keys : EMPTY_LIST);
}

/* In the arena, to keep the frames of the recursion small. */
static const BinaryOperator *parse_operator(Parser *parser) {
    BinaryOperator *binary = ARENA_NEW(parser->arena, BinaryOperator, 1);
    binary->place = parser->token.start;
    Operation *join = &binary->join;
    join->kind = OPERATOR_JOIN;
    join->function = parser->token.function;
    join->grouping = GROUPING_WITHOUT;
    promql_advance(parser);
    const char *place = parser->token.start;
    if (take_keyword(parser, KEYWORD_BOOL)) {
        if (!function_is_comparison(join->function))
            promql_refuse(parser, place, "\"bool\" can only follow a comparison");
        join->flags = FLAG_BOOL;
    }
    parse_matching(parser, join);
    return binary;
}

static Expression *parse_expression(Parser *parser, Precedence weakest) {
    check_depth(parser, parser->token.start, ++parser->nesting);
    Expression *left = parse_operand(parser);
    for (Precedence precedence;
         (precedence = promql_precedence(parser->token.function)) >= weakest;) {
        const BinaryOperator *binary = parse_operator(parser);
        Expression *right = parse_expression(parser, right_operand_precedence(precedence));
        left = promql_lower_binary(parser, binary, left, right);
    }
    parser->nesting--;
    return left;
}

static Node *parse_query(Parser *parser) {
    if (strnlen(parser->text, PROMQL_MAX_BYTES + 1) > PROMQL_MAX_BYTES)
        promql_refuse(parser, parser->text + PROMQL_MAX_BYTES, "the query is longer than %d bytes",
                      PROMQL_MAX_BYTES);
    promql_advance(parser);
    Expression *query = parse_expression(parser, PRECEDENCE_OR);
    if (parser->token.kind != TOKEN_END)
        promql_refuse_token(parser, "an operator or the end of the query");
    return promql_lower_query(parser, query);
}

Node *promql_lower(Ir *ir, Arena *arena, const char *text, PromqlRequest request,
                   PromqlError *error) {
    Parser parser = {.ir = ir,
                     .arena = arena,
                     .text = text,
                     .request = request,
                     .token.start = text,
                     .error = error};
    if (setjmp(parser.on_error)) return NULL;
    return parse_query(&parser);
}
