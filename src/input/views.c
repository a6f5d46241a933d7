#include "input/views.h"

static View *new_view(const ViewDefinition *definition, const View *older, Arena *arena) {
    View *view = ARENA_NEW(arena, View, 1);
    *view = (View){definition->name, definition->statement, older, false};
    return view;
}

void views_change(FileViews *views, ViewDefinition definition, Arena *arena) {
    views->newest = new_view(&definition, views->newest, arena);
    views->newest->is_in_order = true;
    if (!views->oldest) views->oldest = views->newest;
    VECTOR_PUSH(&views->changes, definition);
}

void views_add_standing(WorkloadReader *reader, const ViewDefinition *definition) {
    uint32_t next = reader->standing_views.count;
    uint32_t first =
        map_intern(&reader->standing_view_by_name, hash_string(definition->name), next);
    if (first == next) VECTOR_PUSH(&reader->standing_views, *definition);
    const ViewDefinition *other = &reader->standing_views.items[first];
    if (strcmp(other->statement, definition->statement) == 0) return;
    Error warning;
    fail_at(&warning, definition->position,
            "the view \"%s\" differs from the one at %s:%u:%u, which other files see",
            definition->name, other->position.file, other->position.line, other->position.column);
    reader_warn(reader, &warning);
}

void views_end_file(FileViews *views, WorkloadReader *reader) {
    Map last_by_name = {0};
    for (uint32_t i = views->changes.count; i-- > 0;)
        map_intern(&last_by_name, hash_string(views->changes.items[i].name), i);
    for (uint32_t i = 0; i < views->changes.count; i++) {
        const ViewDefinition *change = &views->changes.items[i];
        if (change->statement && !change->is_temporary &&
            map_find(&last_by_name, hash_string(change->name)) == i)
            views_add_standing(reader, change);
    }
    map_free(&last_by_name);
    VECTOR_FREE(&views->changes);
}

void views_share(WorkloadReader *reader) {
    Workload *workload = reader->workload;
    const View *standing = NULL;
    for (uint32_t i = 0; i < reader->standing_views.count; i++)
        standing = new_view(&reader->standing_views.items[i], standing, &workload->arena);
    for (uint32_t i = 0; i < reader->scripts.count; i++)
        if (reader->scripts.items[i].oldest_view)
            reader->scripts.items[i].oldest_view->older = standing;
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        Query *query = &workload->queries.items[i];
        if (query->language != LANGUAGE_PROMQL && !query->views) query->views = standing;
    }
}
