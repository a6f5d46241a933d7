#include "report/diff/plan_text.h"

#include <float.h>
#include <stdlib.h>

static bool check_head(const Value *root, Error *error) {
    const char *format = value_peek_name(root, "format");
    if (!format) return fail_at(error, root->position, "this is no plan: it has no \"format\"");
    if (strcmp(format, PLAN_FORMAT) != 0)
        return fail_at(error, root->position, "this is %s, and not a plan in " PLAN_FORMAT, format);
    const Value *id = value_get(root, "id");
    const char *status = value_peek_name(root, "status");
    if (!id || id->kind != VALUE_STRING || !status)
        return fail_at(error, root->position, "a plan needs an \"id\" and a \"status\"");
    const Value *cost = value_get(root, "cost_per_second");
    double ignored;
    TRY(value_number(cost, (Range){0, DBL_MAX, .whole = false}, &ignored, error));
    return cost || strcmp(status, "failed") == 0 ||
           fail_at(error, root->position, "the plan has no \"cost_per_second\"");
}

static bool parse(const Source *source, JsonOptions options, Arena *arena, const Value **root,
                  Error *error) {
    options.streamed_keys = NAMES("queries", "nodes");
    options.streams_at_top = true;
    return json_parse(source, options, arena, root, error) && check_head(*root, error);
}

bool plan_text_parse(const Source *source, void (*take)(void *state, const Value *item),
                     void *state, Arena *arena, const Value **root, Error *error) {
    return parse(source, (JsonOptions){.take_item = take, .state = state}, arena, root, error);
}

bool plan_text_open(const Source *source, Arena *arena, PlanText *plan, Error *error) {
    const Value *root;
    /* Another tool may have reordered the members. */
    TRY(parse(source, (JsonOptions){.last_key = "cost_per_second"}, arena, &root, error) ||
        parse(source, (JsonOptions){0}, arena, &root, error));
    const Value *cost = value_get(root, "cost_per_second");
    *plan = (PlanText){*source, value_get(root, "id")->text,
                       strcmp(value_peek_name(root, "status"), "failed") == 0,
                       cost ? strtod(cost->text, NULL) : 0};
    return true;
}

static const char *skip_space(const char *at, const char *end) {
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) at++;
    return at;
}

/* Of a whole string, or else of one character. */
static size_t piece_length(const char *start, const char *end) {
    if (*start != '"') return 1;
    const char *at = start + 1;
    while (at < end && *at != '"') at += *at == '\\' ? 2 : 1;
    return (size_t)(MIN(at + 1, end) - start);
}

static int depth_change(char character) {
    return (character == '{' || character == '[') - (character == '}' || character == ']');
}

bool plan_texts_match(const Source *a, const Source *b) {
    const char *left = a->bytes, *left_end = left + a->length;
    const char *right = b->bytes, *right_end = right + b->length;
    for (long depth = 0;;) {
        left = skip_space(left, left_end);
        right = skip_space(right, right_end);
        if (left == left_end || right == right_end)
            return left == left_end && right == right_end && depth == 0;
        size_t length = piece_length(left, left_end);
        if (*left != *right || length > (size_t)(right_end - right) ||
            (length > 1 && memcmp(left, right, length) != 0))
            return false;
        depth += depth_change(*left);
        left += length;
        right += length;
    }
}

static void break_line(Text *text, long depth) { text_add_bytes(text, "\n    ", 1 + 2 * depth); }

void plan_text_lay_out(const Source *source, Text *text) {
    enum { DEEPEST_BROKEN = 2 };
    const char *end = source->bytes + source->length;
    long depth = 0;
    bool just_opened = false;
    for (const char *at = source->bytes; (at = skip_space(at, end)) < end;) {
        int change = depth_change(*at);
        bool is_broken = depth > 0 && depth <= DEEPEST_BROKEN;
        if (is_broken && just_opened != (change < 0)) break_line(text, depth - (change < 0));
        size_t length = piece_length(at, end);
        text_add_bytes(text, at, length);
        if (*at == ',' && is_broken)
            break_line(text, depth);
        else if (*at == ',' || *at == ':')
            text_add_char(text, ' ');
        depth += change;
        just_opened = change > 0;
        at += length;
    }
    text_add_char(text, '\n');
}
