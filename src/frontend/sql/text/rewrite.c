#include "frontend/sql/text/rewrite.h"

#include "frontend/sql/text/interval.h"
#include "frontend/sql/text/keywords.h"

#include <ctype.h>

/* PostgreSQL cuts longer names short without a word. */
enum { LONGEST_NAME = 63 };

/* NULL leaves that part as it is. */
typedef struct {
    const char *before, *instead, *after;
} Edit;

typedef struct {
    const char *original;
    Token *tokens;
    Edit *edits; /* by token */
    Language language;
    Arena *arena;
    SqlError *error;
} Rewriter;

/* Of the SELECT that is being read. */
typedef struct {
    bool selects, in_from, ordered, final;
} Clauses;

static Edit *edit(const Rewriter *rewriter, const Token *token) {
    return &rewriter->edits[token - rewriter->tokens];
}

static bool refuse(const Rewriter *rewriter, const Token *token, const char *message) {
    return sql_fail(rewriter->error, token->text - rewriter->original, "%s", message);
}

/* Whatever is wrapped later lies inside what was wrapped before. */
static void wrap(const Rewriter *rewriter, const char *opening, const Token *first,
                 const Token *last, const char *closing) {
    Edit *start = edit(rewriter, first), *end = edit(rewriter, last);
    Arena *arena = rewriter->arena;
    start->before = start->before ? arena_format(arena, "%s%s", start->before, opening) : opening;
    end->after = end->after ? arena_format(arena, "%s%s", closing, end->after) : closing;
}

static void drop(const Rewriter *rewriter, const Token *first, const Token *last) {
    for (; first <= last; first++) edit(rewriter, first)->instead = " ";
}

static bool ends_clause(const Token *token) {
    return TOKEN_IS(token, TOKEN_END, ')', ']', WORD_PREWHERE, WORD_WHERE, WORD_GROUP, WORD_WITH,
                    WORD_HAVING, WORD_WINDOW, WORD_ORDER, WORD_LIMIT, WORD_OFFSET, WORD_FETCH,
                    WORD_UNION, WORD_INTERSECT, WORD_EXCEPT, WORD_SETTINGS, WORD_FORMAT);
}

static Token *clause_end(Token *token) {
    while (!ends_clause(token)) token = token_skip(token);
    return token;
}

static const char *quote(const char *value, char mark, Arena *arena) {
    char *quoted = ARENA_NEW(arena, char, 2 * strlen(value) + 4), *out = quoted;
    *out++ = ' ';
    *out++ = mark;
    for (; *value; value++) {
        if (*value == mark) *out++ = mark;
        *out++ = *value;
    }
    *out = mark;
    return quoted;
}

/* ClickHouse's names keep their case, and may be words that PostgreSQL reserves. */
static bool rewrite_quoting(const Rewriter *rewriter, const Token *token) {
    bool name = token->code != TOKEN_STRING;
    bool foreign =
        *token->text == '`' || (rewriter->language == LANGUAGE_CLICKHOUSE && *token->text != '$');
    if (!foreign && !(name && token->length > LONGEST_NAME)) return true;
    const char *value = token_value(token, rewriter->language, rewriter->arena);
    if (!value) return refuse(rewriter, token, "a NUL character is not supported");
    if (name && strlen(value) > LONGEST_NAME)
        return refuse(rewriter, token, "a name may be at most 63 bytes long");
    if (foreign && !edit(rewriter, token)->instead)
        edit(rewriter, token)->instead = quote(value, name ? '"' : '\'', rewriter->arena);
    return true;
}

/* f(p)(x), and f(x)[i]. */
static void rewrite_call(const Rewriter *rewriter, const Token *name) {
    if (name[1].code != '(' || token_spells(name, "operator")) return;
    const Token *close = name[1].partner;
    if (close[1].code == '(') {
        edit(rewriter, name + 1)->instead = "(\"" MARK_PARAMETERS "\"(";
        edit(rewriter, close + 1)->instead = close[2].code == ')' ? " " : ",";
        close = close[1].partner;
    }
    if (close[1].code == '[' && close[2].code != ']' && name[-1].code != '.')
        wrap(rewriter, "(", name, close, ")");
}

static void rewrite_interval(const Rewriter *rewriter, Token *keyword) {
    Token *count = keyword + 1 + (keyword[1].code == '-'), *word = token_skip(count);
    const char *unit = token_is_word(word) ? interval_unit(word->text, word->length) : NULL;
    if (!unit || token_spells(word + 1, "to") || word[1].code == '(') return;
    if (count->code == TOKEN_STRING) {
        if (strspn(count->text + 1, "-0123456789") != count->length - 2) return;
        edit(rewriter, count)->instead =
            arena_format(rewriter->arena, " %.*s ", (int)count->length - 2, count->text + 1);
    }
    edit(rewriter, keyword)->instead =
        arena_format(rewriter->arena, " \"toInterval%c%s\"(", toupper(*unit), unit + 1);
    edit(rewriter, word)->instead = ")";
}

static void rewrite_array(const Rewriter *rewriter, const Token *open) {
    if (open[-1].code == WORD_IN) {
        edit(rewriter, open)->instead = "(";
        edit(rewriter, open->partner)->instead = ")";
    } else if (!token_ends_operand(open - 1) && open[-1].code != WORD_ARRAY) {
        wrap(rewriter, " (ARRAY", open, open->partner, ")");
    }
}

static bool rewrite_prewhere(const Rewriter *rewriter, Token *keyword, const Clauses *clauses) {
    if (clauses->final) return refuse(rewriter, keyword, "PREWHERE after FINAL is not supported");
    edit(rewriter, keyword)->instead = "WHERE";
    Token *where = clause_end(keyword + 1);
    if (where->code != WORD_WHERE) return true;
    edit(rewriter, where)->instead = "AND";
    wrap(rewriter, "(", keyword + 1, where - 1, ")");
    wrap(rewriter, "(", where + 1, clause_end(where + 1) - 1, ")");
    return true;
}

static void rewrite_limit(const Rewriter *rewriter, Token *keyword, const Clauses *clauses) {
    if (keyword[2].code == ',') {
        edit(rewriter, keyword)->instead = "OFFSET";
        edit(rewriter, keyword + 2)->instead = " LIMIT ";
    } else if (keyword[2].code == WORD_BY) {
        edit(rewriter, keyword)->instead = clauses->ordered ? "," : "ORDER BY";
        edit(rewriter, keyword + 2)->instead = ",";
        wrap(rewriter, "\"" MARK_LIMIT_BY "\"(", keyword + 1, clause_end(keyword + 1) - 1, ")");
    }
}

/* GROUP BY a, b WITH ROLLUP. */
static void rewrite_group(const Rewriter *rewriter, Token *keyword) {
    Token *with = clause_end(keyword + 1);
    if (with->code != WORD_WITH || !TOKEN_IS(with + 1, WORD_ROLLUP, WORD_CUBE)) return;
    wrap(rewriter, with[1].code == WORD_CUBE ? " CUBE(" : " ROLLUP(", keyword + 2, with - 1, ")");
    drop(rewriter, with, with + 1);
}

/* ORDER BY t WITH FILL FROM a TO b STEP c. */
static void rewrite_fill(const Rewriter *rewriter, Token *keyword) {
    Token *token = keyword + 2;
    for (; token->code != ',' && !ends_clause(token); token = token_skip(token)) {
        if (!token_spells(token, "from to step staleness")) continue;
        token->code = TOKEN_NAME;
        edit(rewriter, token)->instead =
            arena_format(rewriter->arena, "%s'%.*s',", token > keyword + 2 ? "," : "",
                         (int)token->length, token->text);
    }
    drop(rewriter, keyword, keyword + 1);
    wrap(rewriter, ", \"" MARK_FILL "\"(", keyword, token - 1, ")");
}

static bool rewrite_with(const Rewriter *rewriter, Token *keyword) {
    if (token_ends_operand(keyword - 1)) {
        if (token_spells(keyword + 1, "fill")) rewrite_fill(rewriter, keyword);
        return !token_spells(keyword + 1, "totals") ||
               refuse(rewriter, keyword, "WITH TOTALS is not supported");
    }
    for (Token *item = keyword + 1, *end;; item = end + 1) {
        for (end = item; !TOKEN_IS(end, ',', ')', ']', WORD_SELECT, WORD_WITH, TOKEN_END);)
            end = token_skip(end);
        if (end - item > 2 && end[-2].code == WORD_AS && token_is_name(end - 1))
            wrap(rewriter, " \"" MARK_ALIAS "\" AS (SELECT ", item, end - 1, ")");
        if (end->code != ',') return true;
    }
}

static bool rewrite_settings(const Rewriter *rewriter, const Token *token) {
    do {
        const Token *name = token + 1;
        if (!token_spells(name, "log_comment log_queries max_block_size max_execution_time "
                                "max_bytes_before_external_group_by max_memory_usage max_threads "
                                "max_bytes_before_external_sort max_bytes_to_read max_rows_to_read "
                                "optimize_aggregation_in_order optimize_move_to_prewhere priority "
                                "optimize_read_in_order skip_unavailable_shards use_query_cache "
                                "use_skip_indexes use_uncompressed_cache"))
            return refuse(rewriter, name,
                          "this setting may change the answer, so is not supported");
        if (name[1].code != '=' ||
            !TOKEN_IS(name + 2, TOKEN_NUMBER, TOKEN_STRING, WORD_TRUE, WORD_FALSE))
            return refuse(rewriter, name, "expected a setting, \"=\" and a literal");
        drop(rewriter, token, name + 2);
        token = name + 3;
    } while (token->code == ',');
    return true;
}

static bool rewrite_symbol(const Rewriter *rewriter, const Token *token) {
    bool clickhouse = rewriter->language == LANGUAGE_CLICKHOUSE;
    if (TOKEN_IS(token, '$', '{'))
        return refuse(rewriter, token, "replace this parameter or macro with its value");
    if (token_end(token) != token[1].text) return true;
    if (clickhouse && token->code == '-' && token[1].code == '>')
        return refuse(rewriter, token, "lambda functions are not supported");
    if (token->code == '=' && token[1].code == '=') drop(rewriter, token + 1, token + 1);
    /* PostgreSQL would read `!=-` and `%-` as operators. */
    if (TOKEN_IS(token, '=', '%') && token[1].code == '-') edit(rewriter, token)->after = " ";
    return true;
}

static bool rewrite_token(const Rewriter *rewriter, Token *token, Clauses *clauses) {
    switch (token->code) {
    case TOKEN_NAME: rewrite_call(rewriter, token); return rewrite_quoting(rewriter, token);
    case TOKEN_QUOTED:
    case TOKEN_STRING: return rewrite_quoting(rewriter, token);
    case '[': rewrite_array(rewriter, token); return true;
    case WORD_INTERVAL: rewrite_interval(rewriter, token); return true;
    case WORD_PREWHERE: return rewrite_prewhere(rewriter, token, clauses);
    case WORD_LIMIT: rewrite_limit(rewriter, token, clauses); return true;
    case WORD_GROUP: rewrite_group(rewriter, token); return true;
    case WORD_WITH: return rewrite_with(rewriter, token);
    case WORD_SETTINGS: return rewrite_settings(rewriter, token);
    case WORD_FORMAT: drop(rewriter, token, token + 1); return true;
    case WORD_GLOBAL: drop(rewriter, token, token); return true;
    case WORD_SAMPLE: return refuse(rewriter, token, "sampling is not supported");
    case WORD_FINAL:
        clauses->final |= clauses->in_from;
        edit(rewriter, token)->instead =
            clauses->in_from ? "TABLESAMPLE \"" MARK_FINAL "\"(0)" : NULL;
        return rewrite_quoting(rewriter, token);
    case WORD_INTERSECT:
    case WORD_EXCEPT:
        if (rewriter->language == LANGUAGE_CLICKHOUSE &&
            !TOKEN_IS(token + 1, WORD_ALL, WORD_DISTINCT))
            edit(rewriter, token)->after = " ALL ";
        return true;
    case WORD_ANTI:
    case WORD_ANY:
    case WORD_ARRAY:
    case WORD_ASOF:
    case WORD_PASTE:
    case WORD_SEMI:
        return token_opens(token + 1) ||
               refuse(rewriter, token, "this kind of join is not supported");
    default: return token->code > BEFORE_RESERVED_WORDS || rewrite_symbol(rewriter, token);
    }
}

static bool holds_query(const Token *open) {
    while (open[1].code == '(' && TOKEN_IS(open[1].partner + 1, ')', WORD_UNION, WORD_INTERSECT,
                                           WORD_EXCEPT, WORD_ORDER, WORD_LIMIT))
        open++;
    return TOKEN_IS(open + 1, WORD_SELECT, WORD_WITH, WORD_VALUES);
}

static void follow_clauses(Clauses *clauses, const Token *token) {
    if (token->code == WORD_SELECT) *clauses = (Clauses){.selects = true};
    if (token->code == WORD_FROM && token[-1].code != WORD_DISTINCT)
        clauses->in_from = clauses->selects;
    if (TOKEN_IS(token, WORD_PREWHERE, WORD_WHERE, WORD_GROUP, WORD_HAVING, WORD_ORDER, WORD_LIMIT))
        clauses->in_from = false;
    clauses->ordered |= token->code == WORD_ORDER;
}

/* From `token` to the bracket that closes around it. */
static bool rewrite_level(const Rewriter *rewriter, Token *token, Clauses clauses) {
    for (; !TOKEN_IS(token, TOKEN_END, ')', ']'); token = token_skip(token)) {
        follow_clauses(&clauses, token);
        TRY(rewrite_token(rewriter, token, &clauses));
        if (!token_opens(token)) continue;
        bool table = clauses.in_from && token->code == '(' &&
                     TOKEN_IS(token - 1, WORD_FROM, WORD_JOIN, WORD_LATERAL, ',', '(') &&
                     token[-2].code != WORD_DISTINCT;
        bool subquery = table && holds_query(token);
        /* PostgreSQL 15 insists on an alias. */
        if (subquery && !TOKEN_IS(token->partner + 1, WORD_AS, TOKEN_NAME, TOKEN_QUOTED))
            wrap(rewriter, "", token, token->partner, " AS \"(subquery)\" ");
        TRY(rewrite_level(rewriter, token + 1, (Clauses){.in_from = table && !subquery}));
    }
    return true;
}

/* A newline joins two strings. Not after E'', whose escapes would then reach into the second. */
static char separator_before(const Token *token) {
    const char *gap = token_end(token - 1);
    bool joins = token[-1].code == TOKEN_STRING && *token[-1].text == '\'' &&
                 memchr(gap, '\n', (size_t)(token->text - gap));
    return joins ? '\n' : ' ';
}

static void write_edits(const Rewriter *rewriter, Rewritten *rewritten) {
    Text text = {0};
    for (uint32_t i = 0; i < rewritten->count; i++) {
        const Token *token = &rewriter->tokens[i];
        const Edit *change = &rewriter->edits[i];
        if (token_end(token - 1) != token->text) text_add_char(&text, separator_before(token));
        rewritten->starts[i] = (uint32_t)text.length;
        if (change->before) text_add(&text, change->before);
        if (change->instead)
            text_add(&text, change->instead);
        else
            text_add_bytes(&text, token->text, token->length);
        if (change->after) text_add(&text, change->after);
    }
    rewritten->starts[rewritten->count] = (uint32_t)text.length;
    rewritten->text = arena_string(rewriter->arena, text_string(&text));
    text_free(&text);
}

bool sql_rewrite(const char *original, Token *tokens, Language language, Arena *arena,
                 Rewritten *rewritten, SqlError *error) {
    uint32_t count = 0;
    while (tokens[count].code != TOKEN_END) count++;
    *rewritten = (Rewritten){.original = original,
                             .tokens = tokens,
                             .starts = ARENA_NEW(arena, uint32_t, count + 1),
                             .count = count};
    Edit *edits = ARENA_NEW(arena, Edit, count + 1);
    Rewriter rewriter = {original, tokens, edits, language, arena, error};
    keywords_settle(tokens, language);
    const Token *too_deep = tokens_too_deep(tokens, arena);
    if (too_deep) return refuse(&rewriter, too_deep, "the query is nested too deeply");
    TRY(rewrite_level(&rewriter, tokens, (Clauses){0}));
    write_edits(&rewriter, rewritten);
    return true;
}

const Token *rewritten_token(const Rewritten *rewritten, size_t offset) {
    uint32_t low = 0, high = rewritten->count + 1;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (rewritten->starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return &rewritten->tokens[low];
}
