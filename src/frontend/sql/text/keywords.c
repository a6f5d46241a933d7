#include "frontend/sql/text/keywords.h"

#include "frontend/sql/text/list.h"

#define JOIN_WORDS WORD_JOIN, WORD_INNER, WORD_LEFT, WORD_RIGHT, WORD_FULL, WORD_OUTER, WORD_CROSS

bool token_ends_operand(const Token *token) {
    if (token->code > BEFORE_CONTEXT_WORDS) return !TOKEN_IS(token, WORD_ARRAY, WORD_PREWHERE);
    return TOKEN_IS(token, TOKEN_NAME, TOKEN_QUOTED, TOKEN_STRING, TOKEN_NUMBER, ')', ']',
                    WORD_NULL, WORD_TRUE, WORD_FALSE, WORD_END, WORD_ASC, WORD_DESC);
}

static bool brackets_hold(Token *open, int code) {
    if (open->code != '(') return false;
    for (Token *token = open + 1; token < open->partner; token = token_skip(token))
        if (token->code == code) return true;
    return false;
}

/* The tokens before it are settled, and those after it are not. */
static bool is_keyword(Token *token, bool clickhouse) {
    Token *last = token - 1, *next = token + 1;
    if (TOKEN_IS(last, '.', WORD_AS) || next->code == '.') return false;
    bool follows = token_ends_operand(last);
    switch (token->code) {
    case WORD_END:
    case WORD_COLLATE:
    case WORD_PRECEDING:
    case WORD_FOLLOWING: return follows;
    case WORD_OFFSET:
    case WORD_LIMIT:
    case WORD_FETCH: return follows || !clickhouse;
    case WORD_ORDER:
    case WORD_PARTITION: return next->code == WORD_BY;
    case WORD_GROUP: return next->code == WORD_BY || last->code == WORD_WITHIN;
    case WORD_WITHIN: return next->code == WORD_GROUP;
    case WORD_ANY: return next->code != '(' || TOKEN_IS(last, '=', '<', '>');
    case WORD_CAST: return brackets_hold(next, WORD_AS);
    case WORD_EXTRACT:
    case WORD_SUBSTRING:
    case WORD_TRIM: return brackets_hold(next, WORD_FROM);
    case WORD_BOTH:
    case WORD_LEADING:
    case WORD_TRAILING: return last->code == '(' && last[-1].code == WORD_TRIM;
    case WORD_ARRAY: return TOKEN_IS(next, '[', WORD_JOIN);
    case WORD_ANTI:
    case WORD_ASOF:
    case WORD_PASTE:
    case WORD_SEMI: return TOKEN_IS(next, JOIN_WORDS);
    case WORD_GLOBAL:
        return follows &&
               (next->code == WORD_IN || (next->code == WORD_NOT && next[1].code == WORD_IN) ||
                (clickhouse && TOKEN_IS(next, JOIN_WORDS, WORD_ANY, WORD_ALL)));
    case WORD_CUBE:
    case WORD_ROLLUP: return next->code == '(' || last->code == WORD_WITH;
    case WORD_GROUPING: return TOKEN_IS(next, '(', WORD_SETS);
    case WORD_SETS: return last->code == WORD_GROUPING;
    case WORD_VALUES: return next->code == '(' && !TOKEN_IS(last, WORD_FROM, WORD_JOIN);
    case WORD_FILTER: return last->code == ')' && next->code == '(';
    case WORD_DATE:
    case WORD_TIMESTAMP: return next->code == TOKEN_STRING;
    case WORD_CURRENT_DATE:
    case WORD_CURRENT_TIMESTAMP: return next->code != '(';
    case WORD_INTERVAL:
        return TOKEN_IS(next, TOKEN_STRING, TOKEN_NUMBER) || (!follows && TOKEN_IS(next, '-', '('));
    case WORD_NULLS: return TOKEN_IS(next, WORD_FIRST, WORD_LAST);
    case WORD_FIRST:
    case WORD_LAST:
    case WORD_NEXT: return TOKEN_IS(last, WORD_NULLS, WORD_FETCH);
    case WORD_CURRENT: return next->code == WORD_ROW;
    case WORD_UNBOUNDED: return TOKEN_IS(next, WORD_PRECEDING, WORD_FOLLOWING);
    case WORD_ROW: return TOKEN_IS(last, WORD_CURRENT, TOKEN_NUMBER);
    case WORD_ONLY: return TOKEN_IS(last, WORD_ROW, WORD_ROWS);
    case WORD_RANGE:
    case WORD_ROWS:
        return TOKEN_IS(next, WORD_UNBOUNDED, WORD_CURRENT, TOKEN_NUMBER, WORD_ONLY, WORD_FETCH) ||
               (next->code == WORD_BETWEEN && (next[1].code == WORD_CURRENT ||
                                               TOKEN_IS(next + 2, WORD_PRECEDING, WORD_FOLLOWING)));
    case WORD_RECURSIVE: return last->code == WORD_WITH && token_is_name(next);
    case WORD_WINDOW: return follows && token_is_name(next) && next[1].code == WORD_AS;
    /* PostgreSQL reads `FROM t FINAL` as an alias. */
    case WORD_FINAL: return follows && clickhouse;
    case WORD_PREWHERE: return follows && !TOKEN_IS(next, ',', ')', WORD_FROM, TOKEN_END);
    case WORD_SAMPLE: return follows && next->code == TOKEN_NUMBER;
    case WORD_SETTINGS: return follows && token_is_word(next) && next[1].code == '=';
    case WORD_FORMAT:
        return follows && token_is_word(next) && TOKEN_IS(next + 1, TOKEN_END, WORD_SETTINGS);
    default: return true;
    }
}

void keywords_settle(Token *tokens, Language language) {
    for (Token *token = tokens; token->code != TOKEN_END; token++)
        if (token->code > BEFORE_RESERVED_WORDS &&
            !is_keyword(token, language == LANGUAGE_CLICKHOUSE))
            token->code = TOKEN_NAME;
}

/* What lies between two brackets, or between CASE and END. Lists, AND and OR parse flat, so only
 * the operators of one stretch between them nest, under the joins and set operations. */
typedef struct {
    uint32_t chained, operators, deepest_inside, deepest_stretch;
    bool is_case, in_between;
} Level;

static uint32_t stretch_depth(const Level *level) {
    return MAX(level->deepest_stretch, level->operators + level->deepest_inside);
}

static void end_stretch(Level *level) {
    level->deepest_stretch = stretch_depth(level);
    level->operators = level->deepest_inside = 0;
}

static void count_token(Level *level, const Token *token) {
    if (TOKEN_IS(token, WORD_JOIN, WORD_UNION, WORD_INTERSECT, WORD_EXCEPT)) {
        level->chained++;
        end_stretch(level);
    } else if (token->code == WORD_AND && level->in_between) {
        level->in_between = false;
    } else if (TOKEN_IS(token, ',', WORD_AND, WORD_OR, WORD_WHEN)) {
        end_stretch(level);
    } else if (!token_ends_operand(token) || token_ends_operand(token - 1)) {
        level->operators++;
        level->in_between |= token->code == WORD_BETWEEN;
    }
}

const Token *tokens_too_deep(const Token *tokens, Arena *arena) {
    enum { DEEPEST = SQL_MAX_DEPTH + 100, MOST_COPIES = 100 * 1000 * 1000 };
    VECTOR(Level) levels = {0};
    LIST_PUSH(arena, &levels, (Level){0});
    for (const Token *token = tokens;; token++) {
        bool closes = TOKEN_IS(token, ')', ']'), ends = token->code == TOKEN_END;
        bool leaves = closes || ends || (token->code == WORD_END && VECTOR_LAST(&levels).is_case);
        if (!leaves) count_token(&VECTOR_LAST(&levels), token);
        while (leaves && levels.count > 1) {
            Level inner = VECTOR_POP(&levels), *outer = &VECTOR_LAST(&levels);
            outer->deepest_inside =
                MAX(outer->deepest_inside, inner.chained + stretch_depth(&inner));
            leaves = ends || (closes && inner.is_case);
        }
        if (token_opens(token) || token->code == WORD_CASE)
            LIST_PUSH(arena, &levels, (Level){.is_case = token->code == WORD_CASE});
        const Level *level = &VECTOR_LAST(&levels);
        size_t depth = levels.count + level->chained + stretch_depth(level);
        if (depth > DEEPEST || depth * (size_t)(token - tokens) > MOST_COPIES) return token;
        if (ends) return NULL;
    }
}
