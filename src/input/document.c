#include "input/document.h"

#include "input/json.h"
#include "input/spelling.h"
#include "input/yaml_tree.h"

#include <ctype.h>
#include <string.h>

/* The word, where `after` follows it and any closing quote. */
static bool has_word(const Source *source, const char *word, char after) {
    const char *end = source->bytes + source->length;
    for (const char *at = source->bytes;
         (at = memmem(at, (size_t)(end - at), word, strlen(word)));) {
        bool is_whole = at == source->bytes || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
        for (at += strlen(word); at < end && (*at == '"' || *at == '\'' || *at == '\\');) at++;
        if (is_whole && at < end && *at == after) return true;
    }
    return false;
}

static bool has_key(const Source *source, const char *key) { return has_word(source, key, ':'); }

static bool is_for_first_prometheus(const Source *source) {
    return format_is_rules_name(source->start.file) && has_word(source, "ALERT", ' ') &&
           has_word(source, "IF", ' ') && !has_key(source, "expr");
}

bool document_was_meant_for_queries(const Source *source) {
    return (has_key(source, "expr") && (has_key(source, "alert") || has_key(source, "record"))) ||
           (has_key(source, "groups") && has_key(source, "rules")) ||
           (has_key(source, "panels") && has_key(source, "targets")) ||
           source_contains_any(source, NAMES("kind: PrometheusRule\n", "kind: VMRule\n",
                                             "query_groups", "query_workload")) ||
           is_for_first_prometheus(source);
}

static bool is_template(const Source *source) {
    return source_contains_any(source, NAMES(".Values", ".Release.", ".Chart.", ".Files.", "{{`",
                                             "{{ include ", "{{- include ", "{% ", "{%-"));
}

static Source line_around(const Source *source, size_t offset) {
    const char *start = memrchr(source->bytes, '\n', offset);
    const char *end = memchr(source->bytes + offset, '\n', source->length - offset);
    start = start ? start + 1 : source->bytes;
    end = end ? end : source->bytes + source->length;
    return (Source){.bytes = start, .length = (size_t)(end - start)};
}

/* Alerts have templates of their own, so braces alone prove nothing. */
static bool has_template_braces(const Source *line) {
    return source_contains_any(line, NAMES("{{", "{%")) &&
           !source_contains_any(line, NAMES("$labels", "$value", ".Labels"));
}

/* What libyaml's message leaves out. A key without its space fails only on the line after it. */
static const char *likely_cause(const Source *source, const Source *line) {
    if (bytes_start_with(line->bytes, line->length, "```")) return "remove the Markdown code fence";
    if (source_contains_any(line, NAMES("{{"))) return "put quotes around text with \"{{\"";
    size_t start = (size_t)(line->bytes - source->bytes);
    Source previous = line_around(source, start - (start > 0));
    Names no_break_space = NAMES("\xC2\xA0");
    bool has_one =
        source_contains_any(line, no_break_space) || source_contains_any(&previous, no_break_space);
    return has_one ? "this line or the one before has a no-break space" : NULL;
}

static bool parse_yaml(const Source *source, const char *spelling, Arena *arena, const Value **root,
                       Error *error) {
    if (is_for_first_prometheus(source))
        return fail_at(error, source->start,
                       "these rules are in the syntax of Prometheus 1; convert them to YAML");
    size_t offset;
    if (yaml_tree_parse(source, spelling, arena, root, &offset, error)) return true;
    Source line = line_around(source, offset);
    if (is_template(source) || has_template_braces(&line)) {
        Cursor cursor = {source->bytes, spelling, source->start};
        cursor_move(&cursor, source->bytes + offset);
        return fail_at(error, cursor.position, TEMPLATE_CAUSE);
    }
    const char *cause = likely_cause(source, &line);
    return cause && fail(error, "%s; %s", error->message, cause);
}

bool document_parse(const Source *source, const char *spelling, Syntax syntax, Arena *arena,
                    const Value **root, Error *error) {
    if (syntax == SYNTAX_YAML) {
        Source lines = source_with_plain_line_breaks(source, arena);
        return parse_yaml(&lines, spelling, arena, root, error);
    }
    if (json_parse(source, (JsonOptions){.spelling = spelling}, arena, root, error)) return true;
    return is_template(source) && fail(error, "%s; " TEMPLATE_CAUSE, error->message);
}
