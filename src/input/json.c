#include "input/json.h"

#include "input/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

typedef struct {
    Value *value, *last_child;
} OpenValue;

typedef struct {
    const Source *source;
    JsonOptions options;
    yajl_handle handle;
    Arena *tree, item;
    bool streaming; /* inside a streamed list, where values go into `item` */
    size_t token_start, token_end;
    Cursor cursor; /* at token_start */
    Value member;  /* the key that waits for its value */
    Value *root;
    OpenValue open[DEEPEST_NESTING];
    uint32_t depth;
    bool too_deep;
} Parser;

static bool has_half_a_pair(const char *at, const char *end) {
    for (; (at = memchr(at, '\\', (size_t)(end - at))); at += escape_at(at).length)
        if (escape_at(at).is_half_a_pair) return true;
    return false;
}

static uint32_t streamed_depth(const Parser *parser) {
    return parser->options.streams_at_top ? 1 : 2;
}

static Arena *current_arena(Parser *parser) {
    return parser->streaming ? &parser->item : parser->tree;
}

/* Flaws are noted and not refused, so that they cost only the entry that has them. */
static const char *copy_string(Parser *parser, const unsigned char *bytes, size_t length,
                               uint8_t *flaw) {
    char *copy = arena_copy(current_arena(parser), bytes, length);
    size_t offset = 0;
    for (Flaw found; (found = mend_next_flaw(copy, length, &offset));) *flaw = found;
    return copy;
}

static size_t skip_space(const Source *source, size_t at) {
    while (at < source->length && isspace((unsigned char)source->bytes[at])) at++;
    return at;
}

/* yajl tells only where a token ends; it starts after the separator that follows the last one. */
static void find_token(Parser *parser) {
    const Source *source = parser->source;
    size_t start = skip_space(source, parser->token_end);
    if (start < source->length && (source->bytes[start] == ',' || source->bytes[start] == ':'))
        start = skip_space(source, start + 1);
    cursor_move(&parser->cursor, source->bytes + start);
    parser->token_start = start;
    size_t consumed = yajl_get_bytes_consumed(parser->handle);
    parser->token_end = MAX(start, consumed);
}

static Value *begin_value(Parser *parser, ValueKind kind) {
    find_token(parser);
    Value *value = ARENA_NEW(current_arena(parser), Value, 1);
    if (parser->depth == 0) {
        parser->root = value;
    } else {
        OpenValue *parent = &parser->open[parser->depth - 1];
        bool is_item = parent->value->kind == VALUE_LIST;
        *value = is_item ? (Value){.key = parent->value->key, .is_item = true} : parser->member;
        if (!parser->streaming || parser->depth > streamed_depth(parser) + 1) {
            *(parent->last_child ? &parent->last_child->next : &parent->value->first) = value;
            parent->last_child = value;
            parent->value->count++;
        }
    }
    value->kind = kind;
    value->position = parser->cursor.position;
    return value;
}

/* Returns whether to go on. */
static bool end_value(Parser *parser, const Value *value) {
    const JsonOptions *options = &parser->options;
    if (parser->streaming && parser->depth == streamed_depth(parser) + 1) {
        if (options->take_item) options->take_item(options->state, value);
        arena_reset(&parser->item);
    }
    return parser->depth != 1 || !options->last_key || !value->key ||
           strcmp(value->key, options->last_key) != 0;
}

static int add_scalar(Parser *parser, ValueKind kind, const char *text) {
    Value *value = begin_value(parser, kind);
    value->text = text;
    return end_value(parser, value);
}

static int on_null(void *parser) { return add_scalar(parser, VALUE_NULL, "null"); }

static int on_boolean(void *parser, int truth) {
    return add_scalar(parser, VALUE_BOOLEAN, truth ? "true" : "false");
}

static int on_number(void *parser, const char *digits, size_t length) {
    return add_scalar(parser, VALUE_NUMBER, arena_copy(current_arena(parser), digits, length));
}

static int on_string(void *state, const unsigned char *bytes, size_t length) {
    Parser *parser = state;
    Value *value = begin_value(parser, VALUE_STRING);
    value->text = copy_string(parser, bytes, length, &value->flaw);
    value->is_quoted = true;
    const char *end = parser->source->bytes + parser->token_end;
    if (parser->token_end - parser->token_start - 2 != length || parser->options.spelling) {
        value->spelling =
            spelling_make(parser->cursor, end, QUOTING_DOUBLE, value->text, current_arena(parser));
        if (has_half_a_pair(parser->cursor.text, end)) value->flaw = FLAW_ENCODING;
    }
    return end_value(parser, value);
}

static int on_key(void *state, const unsigned char *bytes, size_t length) {
    Parser *parser = state;
    find_token(parser);
    Value *member = &parser->member;
    *member = (Value){.key_line = parser->cursor.position.line,
                      .key_column = parser->cursor.position.column};
    member->key = copy_string(parser, bytes, length, &member->key_flaw);
    return true;
}

static int open_value(Parser *parser, ValueKind kind) {
    Value *value = begin_value(parser, kind);
    parser->too_deep = parser->depth == DEEPEST_NESTING;
    if (parser->too_deep) return false;
    if (parser->depth == streamed_depth(parser) && kind == VALUE_LIST && value->key)
        parser->streaming = names_find(parser->options.streamed_keys, value->key) != SIZE_MAX;
    parser->open[parser->depth++] = (OpenValue){.value = value};
    return true;
}

static int on_object(void *parser) { return open_value(parser, VALUE_OBJECT); }
static int on_list(void *parser) { return open_value(parser, VALUE_LIST); }

static int on_close(void *state) {
    Parser *parser = state;
    find_token(parser);
    if (--parser->depth == streamed_depth(parser)) parser->streaming = false;
    return end_value(parser, parser->open[parser->depth].value);
}

static bool fail_syntax(Parser *parser, bool at_end, Error *error) {
    const Source *source = parser->source;
    size_t gap = skip_space(source, parser->token_end);
    find_token(parser);
    if (at_end && !parser->root && gap == source->length)
        return fail_at(error, source->start, "the file is empty");
    if (at_end && parser->depth) {
        const Value *open = parser->open[parser->depth - 1].value;
        return fail_at(error, open->position, "invalid JSON: the text ends before %s is closed",
                       open->kind == VALUE_LIST ? "this list" : "this object");
    }
    char next = parser->token_start < source->length ? source->bytes[parser->token_start] : '\0';
    const char *cause = NULL;
    if (next == '`') cause = "a Markdown code fence";
    if (isalpha((unsigned char)next) && !strchr("tfn", next))
        cause = "a word without quotes; JSON has only true, false and null";
    if (next == '/' || next == '#') cause = "comments are not allowed";
    if (next == '\'' || next == '\xE2') cause = "strings need straight double quotes";
    if ((next == '}' || next == ']') && source->bytes[gap] == ',')
        cause = "a comma before a closing bracket";
    if (parser->root && parser->depth == 0) cause = "more text follows the end of the document";
    if (cause) return fail_at(error, parser->cursor.position, "invalid JSON: %s", cause);

    /* "parse error: CAUSE.\n" */
    char *message = (char *)yajl_get_error(parser->handle, false, NULL, 0);
    cause = strstr(message, ": ") ? strstr(message, ": ") + 2 : message;
    size_t length = strlen(cause);
    while (length && strchr(".\n", cause[length - 1])) length--;
    fail_at(error, parser->cursor.position, "invalid JSON: %.*s", (int)length, cause);
    yajl_free_error(parser->handle, (unsigned char *)message);
    return false;
}

static bool run_parser(Parser *parser, Error *error) {
    const Source *source = parser->source;
    yajl_status status =
        yajl_parse(parser->handle, (const unsigned char *)source->bytes, source->length);
    bool at_end = status == yajl_status_ok;
    if (at_end) status = yajl_complete_parse(parser->handle);
    if (parser->too_deep) return fail_too_deep(error, parser->cursor.position);
    return status != yajl_status_error || fail_syntax(parser, at_end, error);
}

bool json_parse(const Source *source, JsonOptions options, Arena *arena, const Value **root,
                Error *error) {
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_list,
        .yajl_end_array = on_close,
    };
    Parser parser = {.source = source,
                     .options = options,
                     .tree = arena,
                     .cursor = {source->bytes, options.spelling, source->start}};
    parser.handle = yajl_alloc(&callbacks, NULL, &parser);
    CHECK(parser.handle);
    yajl_config(parser.handle, yajl_dont_validate_strings, 1);
    bool parsed = run_parser(&parser, error);
    yajl_free(parser.handle);
    arena_free(&parser.item);
    *root = parsed ? parser.root : NULL;
    return parsed;
}

bool json_parse_file(const char *path, Arena *arena, const Value **root, Error *error) {
    SourceFile file;
    bool parsed = source_open(path, path, &file, error) &&
                  json_parse(&file.source, (JsonOptions){0}, arena, root, error);
    source_close(&file);
    return parsed;
}
