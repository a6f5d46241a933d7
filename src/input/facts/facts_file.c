#include "input/facts/facts_file.h"

#include "input/data_workload.h"
#include "input/facts/conclusions.h"
#include "input/facts/exposition.h"
#include "input/facts/responses.h"
#include "input/format.h"
#include "input/json.h"

#include <ctype.h>

static Scraped *begin_scraped(Scraped **scraped) {
    if (!*scraped) *scraped = ALLOCATE(Scraped, 1);
    return *scraped;
}

static bool read_json(WorkloadReader *reader, Scraped **scraped, const Source *source, Arena *tree,
                      Error *error) {
    const Value *root;
    TRY(json_parse(source, (JsonOptions){.streamed_keys = ENTRY_LIST_KEYS}, tree, &root, error));
    const Value *data = value_get(root, "data_workload");
    if (!data && response_is(root)) return response_read(begin_scraped(scraped), root, error);
    if (!data && value_get(root, "query_workload"))
        return fail_at(error, root->position, "this workload has no \"data_workload\"");
    bool sound = data_workload_read(reader, data ? data : root, FACTS_ALONE, error);
    claims_settle(&reader->claims, sound);
    return sound;
}

static bool read_text(WorkloadReader *reader, Scraped **scraped, const Source *source,
                      Error *error) {
    const char *first = source->bytes, *end = first + source->length;
    while (first < end && isspace((unsigned char)*first)) first++;
    if (first == end) return fail_at(error, source->start, "the file is empty");
    if (*first != '{' && *first != '[')
        return exposition_read(begin_scraped(scraped), source, error);
    Arena tree = {0};
    bool sound = read_json(reader, scraped, source, &tree, error);
    arena_free(&tree);
    return sound;
}

bool facts_file_read(WorkloadReader *reader, Scraped **scraped, const char *path, Error *error) {
    SourceFile file;
    bool sound = source_open(path, arena_string(&reader->workload->arena, path), &file, error) &&
                 read_text(reader, scraped, &file.source, error);
    source_close(&file);
    return sound;
}

void facts_files_finish(WorkloadReader *reader, Scraped **scraped) {
    if (*scraped) conclusions_add(reader, *scraped);
    facts_files_free(scraped);
}

void facts_files_free(Scraped **scraped) {
    if (*scraped) scraped_free(*scraped);
    free(*scraped);
    *scraped = NULL;
}
