/* The rules as YAML, and the files that they go to. */
#include "report/export/export.h"

#include "base/utf8.h"
#include "input/path.h"

#include <yaml.h>

/* ---- YAML ---- */

static int take_output(void *text, unsigned char *bytes, size_t length) {
    text_add_bytes(text, (const char *)bytes, length);
    return 1;
}

#define EMIT(emitter, kind, ...)                                                                   \
    do {                                                                                           \
        yaml_event_t event;                                                                        \
        bool emitted =                                                                             \
            yaml_##kind##_event_initialize(__VA_ARGS__) && yaml_emitter_emit((emitter), &event);   \
        CHECK(emitted);                                                                            \
    } while (0)

static void emit_scalar(yaml_emitter_t *emitter, const char *text, yaml_scalar_style_t style) {
    EMIT(emitter, scalar, &event, NULL, NULL, (const yaml_char_t *)text, -1, 1, 1, style);
}

/* libyaml takes a stricter style where the text needs one, but knows nothing of types. */
static void emit_string(yaml_emitter_t *emitter, const char *text, bool is_quoted) {
    Names others = NAMES("", "~", "null", "Null", "NULL", "true", "True", "TRUE", "false", "False",
                         "FALSE", "<<");
    is_quoted |= strlen(text) <= strlen("false") && names_find(others, text) != SIZE_MAX;
    emit_scalar(emitter, text,
                strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE
                : is_quoted        ? YAML_SINGLE_QUOTED_SCALAR_STYLE
                                   : YAML_PLAIN_SCALAR_STYLE);
}

static void open_object(yaml_emitter_t *emitter) {
    EMIT(emitter, mapping_start, &event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE);
}

static void close_object(yaml_emitter_t *emitter) { EMIT(emitter, mapping_end, &event); }

static void open_list(yaml_emitter_t *emitter) {
    EMIT(emitter, sequence_start, &event, NULL, NULL, 1, YAML_BLOCK_SEQUENCE_STYLE);
}

static void close_list(yaml_emitter_t *emitter) { EMIT(emitter, sequence_end, &event); }

static void emit_member(yaml_emitter_t *emitter, const char *key, const char *text) {
    emit_string(emitter, key, false);
    emit_string(emitter, text, false);
}

/* `expression`, unless it is NULL, replaces the object's own. */
static void emit_value(yaml_emitter_t *emitter, const Value *value, const char *expression) {
    switch (value->kind) {
    case VALUE_STRING: emit_string(emitter, value->text, value->is_quoted); break;
    case VALUE_NULL: emit_scalar(emitter, "null", YAML_PLAIN_SCALAR_STYLE); break;
    case VALUE_LIST:
        open_list(emitter);
        FOR_EACH_CHILD(item, value) { emit_value(emitter, item, NULL); }
        close_list(emitter);
        break;
    case VALUE_OBJECT:
        open_object(emitter);
        FOR_EACH_CHILD(member, value) {
            emit_string(emitter, member->key, false);
            if (expression && strcmp(member->key, "expr") == 0)
                emit_string(emitter, expression, false);
            else
                emit_value(emitter, member, NULL);
        }
        close_object(emitter);
        break;
    default: emit_scalar(emitter, value->text, YAML_PLAIN_SCALAR_STYLE);
    }
}

static void emit_rules(yaml_emitter_t *emitter, const RuleGroup *group, const GroupEdits *edits) {
    open_list(emitter);
    uint32_t next = 0;
    for (uint32_t i = 0; i < group->rules.count; i++) {
        for (; next < edits->new_rules.count && edits->new_rules.items[next]->place.position == i;
             next++) {
            open_object(emitter);
            emit_member(emitter, "record", edits->new_rules.items[next]->name);
            emit_member(emitter, "expr", edits->new_rules.items[next]->expression);
            close_object(emitter);
        }
        emit_value(emitter, group->rules.items[i].value, edits->expressions[i]);
    }
    CHECK(next == edits->new_rules.count);
    close_list(emitter);
}

static void emit_group(yaml_emitter_t *emitter, const RuleGroup *group, const GroupEdits *edits) {
    open_object(emitter);
    emit_member(emitter, "name", group->name);
    FOR_EACH_CHILD(member, group->settings) {
        if (names_find(NAMES("name", THANOS_KEY), member->key) != SIZE_MAX) continue;
        emit_string(emitter, member->key, false);
        if (strcmp(member->key, "rules") == 0)
            emit_rules(emitter, group, edits);
        else
            emit_value(emitter, member, NULL);
    }
    close_object(emitter);
}

static void emit_file(const Export *export, ExportedFile *file) {
    yaml_emitter_t emitter;
    CHECK(yaml_emitter_initialize(&emitter));
    yaml_emitter_set_output(&emitter, take_output, &file->text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    EMIT(&emitter, stream_start, &event, YAML_UTF8_ENCODING);
    EMIT(&emitter, document_start, &event, NULL, NULL, NULL, 1);
    open_object(&emitter);
    emit_string(&emitter, "groups", false);
    open_list(&emitter);
    for (uint32_t i = 0; i < file->groups.count; i++) {
        uint32_t group = file->groups.items[i];
        emit_group(&emitter, &export->rules->groups.items[group], &export->edits[group]);
    }
    close_list(&emitter);
    close_object(&emitter);
    EMIT(&emitter, document_end, &event, 1);
    EMIT(&emitter, stream_end, &event);
    yaml_emitter_delete(&emitter);
}

/* ---- Files ---- */

enum { LONGEST_STEM = 160 };

typedef struct {
    Map by_key;
    IndexVector counts;
} Tally;

/* How often the key has been counted before. */
static uint32_t tally(Tally *tally, Hash key) {
    uint32_t index = map_intern(&tally->by_key, key, tally->counts.count);
    if (index == tally->counts.count) VECTOR_PUSH(&tally->counts, 0);
    return tally->counts.items[index]++;
}

static void tally_free(Tally *tally) {
    map_free(&tally->by_key);
    VECTOR_FREE(&tally->counts);
}

/* The folder is flat, since Prometheus's `rule_files` patterns do not look into folders. */
static const char *new_file_name(const char *input, Tally *names, Arena *arena) {
    const char *whole = path_without_extension(input, arena);
    size_t length = strlen(whole), start = length - MIN(length, (size_t)LONGEST_STEM);
    while (utf8_continues(whole[start])) start++;
    char *stem = arena_string(arena, whole + start);
    for (char *at = stem; *at; at++)
        if (*at == '/' || (unsigned char)*at < ' ' || (at == stem && *at == '.')) *at = '_';
    const char *name = stem;
    while (tally(names, hash_string(name)))
        name = arena_format(arena, "%s-%u", stem,
                            2 + tally(names, HASH_WORDS(HASH_PARTS(hash_string(stem)))));
    return arena_format(arena, "%s.yml", name);
}

ExportedFiles export_rule_files(Export *export) {
    ExportedFiles files = {0};
    Tally group_names = {0}, file_names = {0};
    Map file_by_part = {0};
    for (uint32_t i = 0; i < export->rules->groups.count; i++) {
        if (!group_is_for_prometheus(export->rules, i)) continue;
        const RuleGroup *group = &export->rules->groups.items[i];
        /* Prometheus refuses a file in which two groups have one name, as two manifests may. */
        Hash path = hash_string(group->path);
        uint32_t part = tally(&group_names, hash_combine(path, hash_string(group->name)));
        uint32_t file = map_intern(&file_by_part, HASH_WORDS(HASH_PARTS(path), part), files.count);
        if (file == files.count)
            VECTOR_PUSH(&files, (ExportedFile){.name = new_file_name(group->file_name, &file_names,
                                                                     &export->arena)});
        CHECK(file < files.count);
        VECTOR_PUSH(&files.items[file].groups, i);
    }
    tally_free(&group_names);
    tally_free(&file_names);
    map_free(&file_by_part);
#pragma omp parallel for schedule(dynamic) if (files.count > 1)
    for (uint32_t i = 0; i < files.count; i++) emit_file(export, &files.items[i]);
    return files;
}

void exported_files_free(ExportedFiles *files) {
    for (uint32_t i = 0; i < files->count; i++) {
        VECTOR_FREE(&files->items[i].groups);
        text_free(&files->items[i].text);
    }
    VECTOR_FREE(files);
}
