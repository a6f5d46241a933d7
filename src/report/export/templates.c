#include "report/export/templates.h"

#include "frontend/promql/literal.h"
#include "ir/properties.h"

static StringVector templates_of(const Rule *rule) {
    StringVector texts = {0};
    if (rule->record) return texts;
    for (uint32_t i = 0; i < rule->labels.count; i++)
        VECTOR_PUSH(&texts, rule->labels.items[i].value);
    FOR_EACH_CHILD(annotation, value_get(rule->value, "annotations")) {
        if (annotation->text) VECTOR_PUSH(&texts, annotation->text);
    }
    return texts;
}

/* ---- The pieces of actions: a whole string or comment, or else one character ---- */

static const char *end_of_piece(const char *at) {
    if (is_quote(*at)) return promql_skip_string(at);
    if (!string_starts_with(at, "/*")) return at + 1;
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

/* NULL if there is none. An action's braces are among its pieces, but for the last. */
static const char *first_piece(const char *text) { return strstr(text, "{{"); }

static const char *next_piece(const char *at) {
    if (string_starts_with(at, "}}")) return first_piece(at);
    at = end_of_piece(at);
    return *at ? at : NULL;
}

/* ---- Names ---- */

/* An alert's templates get the labels with the name still among them. They are safe only if they
 * take the labels one by one, and never `.` or `$`, which hold them all. */
static bool sees_name(const char *text) {
    const char *at = first_piece(text);
    if (at && strstr(at, METRIC_NAME_LABEL)) return true;
    for (; at; at = next_piece(at)) {
        if (*at != '.' && *at != '$') continue;
        bool is_all = string_starts_with(at, "$labels") || string_starts_with(at, ".Labels");
        if (is_all ? at[strlen("$labels")] != '.' : !is_name_character(at[1])) return true;
    }
    return false;
}

bool templates_see_name(const Rule *rule) {
    StringVector texts = templates_of(rule);
    bool sees = false;
    for (uint32_t i = 0; !sees && i < texts.count; i++) sees = sees_name(texts.items[i]);
    VECTOR_FREE(&texts);
    return sees;
}

/* ---- Queries ---- */

static bool calls_query(const char *text) {
    for (const char *at = first_piece(text); at; at = next_piece(at))
        if (string_starts_with(at, "query") && !is_name_character(at[-1]) && !strchr(".$", at[-1]))
            return true;
    return false;
}

/* What the string that starts at `at` stands for, also as a format of printf. */
static void add_contents(const char *at, Text *text) {
    for (char quote = *at++; *at && *at != quote;) {
        char bytes[sizeof(uint32_t)], *end = bytes;
        if (*at == '%' && is_letter(at[1])) {
            /* The letter makes it a metric's name if braces follow. */
            text_add(text, at[1] == 'q' ? "\"${value}\"" : "${value}x");
            at += 2;
        } else if (*at != '\\' || quote == '`') {
            text_add_char(text, *at++);
        } else if (promql_read_escape(&at, quote, &end)) {
            text_add_bytes(text, bytes, (size_t)(end - bytes));
        } else {
            return; /* Go refuses the template too. */
        }
    }
}

/* An action's strings count as one text, since `print` may join them around values. */
static void add_queries(const char *text, StringVector *queries, Arena *arena) {
    Text query = {0};
    for (const char *at = first_piece(text); at; at = next_piece(at)) {
        if (is_quote(*at)) {
            add_contents(at, &query);
            text_add(&query, "${value}");
        } else if (query.length && string_starts_with(at, "}}")) {
            VECTOR_PUSH(queries, arena_string(arena, text_string(&query)));
            text_clear(&query);
        }
    }
    text_free(&query);
}

void templates_add_queries(const Rule *rule, StringVector *queries, Arena *arena) {
    StringVector texts = templates_of(rule);
    for (uint32_t i = 0; i < texts.count; i++)
        if (calls_query(texts.items[i])) add_queries(texts.items[i], queries, arena);
    VECTOR_FREE(&texts);
}
