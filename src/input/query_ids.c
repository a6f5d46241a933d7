#include "input/query_ids.h"

#include "input/entry.h"
#include "input/path.h"

/* A script's queries are named after the first of these that no other query shares. */
typedef enum { BY_STEM, BY_RELATIVE_PATH, BY_PATH, BY_PATH_AND_EXTENSION } Naming;

static void name_queries(Workload *workload, const Script *script, Naming naming) {
    Arena *arena = &workload->arena;
    const char *name = naming == BY_STEM            ? path_name(script->name)
                       : naming == BY_RELATIVE_PATH ? script->relative_path
                                                    : script->name;
    if (naming != BY_PATH_AND_EXTENSION) name = path_without_extension(name, arena);
    for (uint32_t i = 0; i < script->query_count; i++)
        workload->queries.items[script->first_query + i].id =
            i ? arena_format(arena, "%s-%u", name, i + 1) : name;
}

/* Returns whether any script shared an id, and so was named anew. */
static bool rename_clashing_scripts(WorkloadReader *reader, Naming naming) {
    Workload *workload = reader->workload;
    bool *clashes = ALLOCATE(bool, workload->queries.count), renamed = false;
    Map first_by_id = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        uint32_t first = map_intern(&first_by_id, hash_string(workload->queries.items[i].id), i);
        if (first != i) clashes[first] = clashes[i] = true;
    }
    for (uint32_t i = 0; i < reader->scripts.count; i++) {
        const Script *script = &reader->scripts.items[i];
        if (!memchr(clashes + script->first_query, true, script->query_count)) continue;
        name_queries(workload, script, naming);
        renamed = true;
    }
    map_free(&first_by_id);
    free(clashes);
    return renamed;
}

static void reject_repeated_ids(Workload *workload) {
    Map first_by_id = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        Query *query = &workload->queries.items[i];
        uint32_t first = map_intern(&first_by_id, hash_string(query->id), i);
        if (first == i || query->status == QUERY_UNREADABLE) continue;
        Position other = workload->queries.items[first].origin;
        Error error;
        fail_at(&error, query->origin, "the id \"%s\" already belongs to the query at %s:%u:%u",
                query->id, other.file, other.line, other.column);
        query_reject(query, &error, &workload->arena);
    }
    map_free(&first_by_id);
}

void query_ids_assign(WorkloadReader *reader) {
    Workload *workload = reader->workload;
    for (uint32_t i = 0; i < reader->scripts.count; i++)
        name_queries(workload, &reader->scripts.items[i], BY_STEM);
    bool has_own_ids = false;
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        Query *query = &workload->queries.items[i];
        has_own_ids |= query->id != NULL;
        if (!query->id) query->id = arena_format(&workload->arena, "q%u", i + 1);
    }
    bool may_clash = reader->scripts.count > 0;
    for (Naming naming = BY_RELATIVE_PATH; may_clash && naming <= BY_PATH_AND_EXTENSION; naming++)
        may_clash = rename_clashing_scripts(reader, naming);
    if (has_own_ids) reject_repeated_ids(workload);
}
