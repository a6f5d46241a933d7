#include "input/yaml_tree.h"

#include "base/map.h"
#include "base/vector.h"
#include "input/spelling.h"

#include <ctype.h>
#include <yaml.h>

/* Aliases share their values, but readers visit each use, so the size as expanded is limited. */
enum { FREE_EXPANSION_BYTES = 16 << 20, MOST_EXPANSION = 10, VALUE_BYTES = 16 };

typedef struct {
    const Value *value; /* NULL until it is complete */
    size_t size;
    uint32_t height;
} Anchor;

typedef struct {
    Value *value, *last_child;
    Value member; /* the key that waits for its value, if it has a `key` */
    bool merges;
    uint32_t anchor, height;
    size_t size_before;
} OpenValue;

typedef struct {
    const Source *source;
    Arena *arena;
    Error *error;
    Cursor cursor;
    const char *marked; /* libyaml's marks count characters; this is the one at `mark_index` */
    size_t mark_index;
    OpenValue open[DEEPEST_NESTING + 1]; /* the first is the list of documents */
    uint32_t depth;
    size_t size;
    VECTOR(Anchor) anchors;
    Map anchor_by_name, merged_keys;
} Parser;

static const char *source_end(const Parser *parser) {
    return parser->source->bytes + parser->source->length;
}

static const char *find_mark(Parser *parser, yaml_mark_t mark) {
    const char *at = parser->marked, *end = source_end(parser);
    for (; parser->mark_index < mark.index && at < end; parser->mark_index++)
        for (at++; at < end && (*at & 0xC0) == 0x80;) at++;
    return parser->marked = at;
}

/* To libyaml, NEL and Unicode's line and paragraph separators end a line too. 0 if none is here. */
static size_t break_length(const char *at, const char *end) {
    static const char *const breaks[] = {"\n", "\r", "\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9"};
    for (size_t i = 0; i < COUNT_OF(breaks); i++)
        if (*at == *breaks[i] && bytes_start_with(at, (size_t)(end - at), breaks[i]))
            return strlen(breaks[i]);
    return 0;
}

/* It also passes over a byte-order mark at the start of any line. */
static size_t space_length(const char *at, const char *end) {
    if (bytes_start_with(at, (size_t)(end - at), BYTE_ORDER_MARK)) return strlen(BYTE_ORDER_MARK);
    return isspace((unsigned char)*at) ? 1 : break_length(at, end);
}

static const char *skip_line(const char *at, const char *end) {
    while (at < end && !break_length(at, end)) at++;
    return at;
}

static const char *skip_space(const char *at, const char *end) {
    for (size_t length; at < end && (length = space_length(at, end));) at += length;
    return at;
}

/* A scalar's marks take in its anchor, its tag and the header of its block. */
static const char *find_content(const char *at, const char *end, bool is_block) {
    while (at < end && (*at == '&' || *at == '!' || *at == '#')) {
        if (*at == '#') at = skip_line(at, end);
        while (at < end && !space_length(at, end)) at++;
        at = skip_space(at, end);
    }
    const char *content = is_block ? skip_space(skip_line(at, end), end) : at;
    return content < end ? content : at;
}

static bool is_number(const char *text) {
    if (!*text || text[strspn(text, "0123456789+-.eE")]) return false;
    char *end;
    strtod(text, &end);
    return !*end;
}

static ValueKind kind_of_plain(const char *text) {
    if (strnlen(text, sizeof "false") < sizeof "false") {
        if (names_find(NAMES("", "~", "null", "Null", "NULL"), text) != SIZE_MAX) return VALUE_NULL;
        if (!strcasecmp(text, "true") || !strcasecmp(text, "false")) return VALUE_BOOLEAN;
    }
    return is_number(text) ? VALUE_NUMBER : VALUE_STRING;
}

static bool wants_key(const Parser *parser) {
    const OpenValue *parent = &parser->open[parser->depth];
    return parent->value->kind == VALUE_OBJECT && !parent->member.key;
}

static Value read_scalar(Parser *parser, const yaml_event_t *event) {
    yaml_scalar_style_t style = event->data.scalar.style;
    Quoting quoting = style == YAML_DOUBLE_QUOTED_SCALAR_STYLE   ? QUOTING_DOUBLE
                      : style == YAML_SINGLE_QUOTED_SCALAR_STYLE ? QUOTING_SINGLE
                                                                 : QUOTING_NONE;
    bool is_plain = style == YAML_PLAIN_SCALAR_STYLE;
    const char *end = find_mark(parser, event->end_mark);
    cursor_move(&parser->cursor, find_content(parser->cursor.text, end, !is_plain && !quoting));

    size_t length = event->data.scalar.length, offset = 0;
    char *text = arena_copy(parser->arena, event->data.scalar.value, length);
    Value value = {.position = parser->cursor.position,
                   .text = text,
                   .kind = VALUE_STRING,
                   .is_quoted = quoting != QUOTING_NONE};
    while (quoting == QUOTING_DOUBLE && mend_next_flaw(text, length, &offset))
        value.flaw = FLAW_NUL; /* libyaml has checked the encoding */
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && strcmp(tag, "tag:yaml.org,2002:binary") == 0) value.flaw = FLAW_BINARY;
    if (wants_key(parser)) return value;
    value.spelling = spelling_make(parser->cursor, end, quoting, text, parser->arena);
    if (is_plain && (!tag || strcmp(tag, YAML_STR_TAG) != 0)) value.kind = kind_of_plain(text);
    return value;
}

static Value *append(Parser *parser, OpenValue *parent, const Value *model) {
    Value *value = ARENA_NEW(parser->arena, Value, 1);
    *value = *model;
    value->next = NULL;
    *(parent->last_child ? &parent->last_child->next : &parent->value->first) = value;
    parent->last_child = value;
    parent->value->count++;
    return value;
}

static bool is_merge_key(const char *key) { return strcmp(key, "<<") == 0; }

static Value *add_child(Parser *parser, Value model) {
    OpenValue *parent = &parser->open[parser->depth];
    bool in_object = parent->value->kind == VALUE_OBJECT;
    model.key = in_object ? parent->member.key : parent->value->key;
    model.key_line = parent->member.position.line;
    model.key_column = parent->member.position.column;
    model.key_flaw = parent->member.flaw;
    model.is_item = !in_object && parser->depth;
    parent->member.key = NULL;
    return append(parser, parent, &model);
}

static uint32_t open_anchor(Parser *parser, const yaml_char_t *name) {
    if (!name) return NO_INDEX;
    uint32_t index =
        map_intern(&parser->anchor_by_name, hash_string((const char *)name), parser->anchors.count);
    if (index == parser->anchors.count) VECTOR_PUSH(&parser->anchors, (Anchor){0});
    parser->anchors.items[index].value = NULL;
    return index;
}

static bool refuse(Parser *parser, const char *cause) {
    return fail_at(parser->error, parser->cursor.position, "invalid YAML: %s", cause);
}

static bool check_place(Parser *parser, ValueKind kind, uint32_t height) {
    if (kind >= VALUE_LIST && wants_key(parser))
        return refuse(parser, "a list or an object stands where a key should");
    OpenValue *parent = &parser->open[parser->depth];
    parent->height = MAX(parent->height, height);
    return parser->depth + height <= DEEPEST_NESTING ||
           fail_too_deep(parser->error, parser->cursor.position);
}

/* Adds a scalar or an alias, as a key or as a value. */
static void add_complete(Parser *parser, const Value *value) {
    OpenValue *parent = &parser->open[parser->depth];
    if (!wants_key(parser)) {
        add_child(parser, *value);
        return;
    }
    parent->member = *value;
    parent->member.key = value->text;
    parent->merges |= is_merge_key(value->text);
}

static void on_scalar(Parser *parser, const yaml_event_t *event) {
    Value value = read_scalar(parser, event);
    size_t size = VALUE_BYTES + event->data.scalar.length;
    parser->size += size;
    add_complete(parser, &value);
    uint32_t anchor = open_anchor(parser, event->data.scalar.anchor);
    if (anchor == NO_INDEX) return;
    Value *kept = ARENA_NEW(parser->arena, Value, 1);
    *kept = value;
    parser->anchors.items[anchor] = (Anchor){.value = kept, .size = size};
}

static bool on_alias(Parser *parser, const char *name) {
    Position position = parser->cursor.position;
    uint32_t index = map_find(&parser->anchor_by_name, hash_string(name));
    if (index == NO_INDEX)
        return fail_at(parser->error, position, "invalid YAML: the alias *%s has no anchor", name);
    Anchor anchor = parser->anchors.items[index];
    if (!anchor.value)
        return fail_at(parser->error, position, "invalid YAML: the alias *%s contains itself",
                       name);
    parser->size += anchor.size;
    if (parser->size > FREE_EXPANSION_BYTES + MOST_EXPANSION * parser->source->length)
        return fail_at(parser->error, position,
                       "aliases expand the file past the limit of %d MiB and %d times its size",
                       FREE_EXPANSION_BYTES >> 20, MOST_EXPANSION);
    TRY(check_place(parser, anchor.value->kind, anchor.height));
    add_complete(parser, anchor.value);
    return true;
}

static bool on_open(Parser *parser, ValueKind kind, const yaml_char_t *anchor) {
    TRY(check_place(parser, kind, 1));
    Value *value = add_child(parser, (Value){.position = parser->cursor.position, .kind = kind});
    parser->open[++parser->depth] = (OpenValue){
        .value = value, .anchor = open_anchor(parser, anchor), .size_before = parser->size};
    parser->size += VALUE_BYTES;
    return true;
}

static bool is_new_key(Parser *parser, const Value *member) {
    uint32_t next = parser->merged_keys.count;
    return map_intern(&parser->merged_keys, hash_string(member->key), next) == next;
}

static bool merge_from(Parser *parser, OpenValue *object, const Value *other) {
    if (other->kind == VALUE_NULL) return true;
    TRY(value_check_kind(other, VALUE_OBJECT, parser->error));
    FOR_EACH_CHILD(member, other) {
        if (is_new_key(parser, member)) append(parser, object, member);
    }
    return true;
}

/* The object's own keys win, and then those that are merged first. */
static bool merge(Parser *parser, OpenValue *object) {
    const Value *written = object->value->first;
    object->value->first = object->last_child = NULL;
    object->value->count = 0;
    map_clear(&parser->merged_keys);
    for (const Value *member = written; member; member = member->next) {
        if (is_merge_key(member->key)) continue;
        is_new_key(parser, member);
        append(parser, object, member);
    }
    for (const Value *member = written; member; member = member->next) {
        if (!is_merge_key(member->key)) continue;
        if (member->kind != VALUE_LIST) {
            TRY(merge_from(parser, object, member));
            continue;
        }
        FOR_EACH_CHILD(item, member) { TRY(merge_from(parser, object, item)); }
    }
    return true;
}

static bool on_close(Parser *parser) {
    OpenValue *closed = &parser->open[parser->depth--];
    if (closed->merges) TRY(merge(parser, closed));
    uint32_t height = closed->height + 1;
    OpenValue *parent = &parser->open[parser->depth];
    parent->height = MAX(parent->height, height);
    /* An anchor of the same name inside it comes later, and so holds. */
    if (closed->anchor != NO_INDEX && !parser->anchors.items[closed->anchor].value)
        parser->anchors.items[closed->anchor] =
            (Anchor){closed->value, parser->size - closed->size_before, height};
    return true;
}

static bool take_event(Parser *parser, const yaml_event_t *event) {
    cursor_move(&parser->cursor, find_mark(parser, event->start_mark));
    switch (event->type) {
    case YAML_SCALAR_EVENT: on_scalar(parser, event); return true;
    case YAML_ALIAS_EVENT: return on_alias(parser, (const char *)event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return on_open(parser, VALUE_LIST, event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return on_open(parser, VALUE_OBJECT, event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT: return on_close(parser);
    default: return true;
    }
}

static bool fail_syntax(Parser *parser, const yaml_parser_t *library) {
    CHECK(library->error != YAML_MEMORY_ERROR);
    if (library->error == YAML_READER_ERROR) {
        const char *place = parser->source->bytes + library->problem_offset;
        cursor_move(&parser->cursor, MAX(place, parser->cursor.text));
        bool is_control = strstr(library->problem, "control");
        return refuse(parser, is_control ? library->problem : "the text is not valid UTF-8");
    }
    /* What is left open is noticed only at the end of the file, or of the next line. */
    const char *context = library->context ? library->context : "";
    bool is_open = strstr(context, "quoted scalar") || strstr(context, "simple key");
    cursor_move(&parser->cursor,
                find_mark(parser, is_open ? library->context_mark : library->problem_mark));
    if (parser->cursor.text < source_end(parser) && *parser->cursor.text == '\t')
        return refuse(parser, "a tab is used for indentation");
    return fail_at(parser->error, parser->cursor.position, "invalid YAML: %s%s%s", library->problem,
                   *context ? " " : "", context);
}

static bool take_events(Parser *parser, yaml_parser_t *library) {
    for (yaml_event_t event;;) {
        if (!yaml_parser_parse(library, &event)) return fail_syntax(parser, library);
        if (event.type == YAML_STREAM_END_EVENT) return true;
        bool sound = take_event(parser, &event);
        yaml_event_delete(&event);
        TRY(sound);
    }
}

bool yaml_tree_parse(const Source *source, const char *spelling, Arena *arena,
                     const Value **documents, size_t *error_offset, Error *error) {
    Value *list = ARENA_NEW(arena, Value, 1);
    *list = (Value){.position = source->start, .kind = VALUE_LIST};
    Parser parser = {.source = source,
                     .arena = arena,
                     .error = error,
                     .cursor = {source->bytes, spelling, source->start},
                     .marked = source->bytes,
                     .open = {{.value = list}}};
    yaml_parser_t library;
    CHECK(yaml_parser_initialize(&library));
    yaml_parser_set_encoding(&library, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&library, (const unsigned char *)source->bytes, source->length);
    bool parsed = take_events(&parser, &library);
    yaml_parser_delete(&library);
    VECTOR_FREE(&parser.anchors);
    map_free(&parser.anchor_by_name);
    map_free(&parser.merged_keys);
    *documents = parsed ? list : NULL;
    *error_offset = (size_t)(parser.cursor.text - source->bytes);
    return parsed;
}
