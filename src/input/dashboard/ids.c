#include "input/dashboard/ids.h"

#include <ctype.h>

enum { LONGEST_SLUG = 48 };

/* Words with dashes between them. Returns whether there were any. */
static bool add_slug(Text *text, const char *title, bool keeps_case) {
    size_t start = text->length;
    bool after_gap = false;
    for (const unsigned char *at = (const unsigned char *)title; at && *at; at++) {
        bool is_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        if (is_control || (*at < 0x80 && !isalnum(*at))) {
            at += is_control;
            after_gap = text->length > start;
            continue;
        }
        if (text->length - start >= LONGEST_SLUG && (*at & 0xC0) != 0x80) break;
        if (after_gap) text_add_char(text, '-');
        text_add_char(text, (char)(keeps_case ? *at : tolower(*at)));
        after_gap = false;
    }
    return text->length > start;
}

static void add_fingerprint(Text *text, const char *content) {
    text_format(text, "-%04x", (unsigned)(hash_string(content).low & 0xFFFF));
}

/* Many dashboards are called "Overview", so the uid is part of the id. */
const char *ids_name_dashboard(WorkloadReader *reader, const Value *root, const Value *dashboard) {
    Text name = {0};
    if (!add_slug(&name, value_peek_name(dashboard, "title"), false)) text_add(&name, "dashboard");
    const char *uid = value_peek_name(dashboard, "uid");
    if (!uid) uid = value_peek_name(value_get(root, "metadata"), "name");
    if (uid) add_fingerprint(&name, uid);

    Hash key = hash_combine(hash_string("dashboard"), hash_string(text_string(&name)));
    uint32_t copy = 1;
    while (claims_find(&reader->claims, HASH_WORDS(HASH_PARTS(key), copy))) copy++;
    Error none; /* nothing has claimed it */
    claims_state(&reader->claims, HASH_WORDS(HASH_PARTS(key), copy), 0, dashboard, &none);
    claims_settle(&reader->claims, true);
    if (copy > 1) text_format(&name, "~%u", copy);

    const char *id = arena_string(&reader->workload->arena, text_string(&name));
    text_free(&name);
    return id;
}

/* Of the id being spelled. */
static uint32_t *uses_of(TargetIds *ids, bool is_final) {
    Hash key = hash_string(text_string(&ids->id));
    uint32_t index =
        map_intern(&ids->by_id, HASH_WORDS(HASH_PARTS(key), is_final), ids->uses.count);
    if (index == ids->uses.count) VECTOR_PUSH(&ids->uses, 0);
    return &ids->uses.items[index];
}

/* With a `text`, the panel's part ends in its fingerprint. Returns whether there is a title. */
static bool spell(TargetIds *ids, const PanelTarget *target, const char *text) {
    Text *id = &ids->id;
    text_clear(id);
    text_format(id, "%s/", ids->dashboard);
    bool has_title = add_slug(id, target->title, false);
    if (!has_title) text_add(id, "panel");
    if (text) add_fingerprint(id, text);
    text_add_char(id, '/');
    if (!add_slug(id, target->letter, true)) text_add_char(id, (char)('A' + target->place % 26));
    return has_title;
}

void ids_announce(TargetIds *ids, const PanelTarget *target) {
    spell(ids, target, NULL);
    ++*uses_of(ids, false);
}

const char *ids_name_target(TargetIds *ids, const PanelTarget *target, const char *text,
                            const char *repeat, Arena *arena) {
    if (!spell(ids, target, NULL) || *uses_of(ids, false) > 1) spell(ids, target, text);
    if (*repeat) {
        text_add_char(&ids->id, '/');
        if (!add_slug(&ids->id, repeat, true)) text_add(&ids->id, "repeat");
    }
    uint32_t copy = ++*uses_of(ids, true);
    if (copy > 1) text_format(&ids->id, "~%u", copy);
    return arena_string(arena, text_string(&ids->id));
}

void ids_free(TargetIds *ids) {
    map_free(&ids->by_id);
    VECTOR_FREE(&ids->uses);
    text_free(&ids->id);
}
