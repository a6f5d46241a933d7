/* The inside of a corpus, shared by the readers of its forms. */
#pragma once

#include "input/corpus_key.h"
#include "input/reader.h"
#include "input/source.h"
#include "input/value.h"

/* Where to find one workload. */
typedef struct {
    const char *id;
    Position position;         /* of its entry or line, or the path of its file */
    const Value *entry;        /* in a manifest or a query list */
    Source text;               /* in JSON Lines or a single workload file */
    const char *relative_path; /* inside the corpus, if that is a folder */
    bool takes_context;        /* its file has no room for facts or settings */
    const char *fault;         /* why it cannot be read, if that is known already */
} CorpusItem;

/* The same for JSON Lines, which may hold millions. */
typedef struct {
    const char *id, *fault;
    uint32_t offset, number;
} CorpusLine;

/* What a list of command-line arguments says. */
typedef struct {
    Deployment deployment;
    TableSet tables;
    bool ignore_guarantees;
    const char *fault; /* why they could not be read */
    CorpusKey key;
} CorpusDeployment;

/* One call of corpus_read. */
typedef struct {
    const Corpus *corpus;
    const CorpusItem *item;
    Workload *workload;
    CorpusDeployment deployment; /* a form that has deployments sets this */
} CorpusReading;

struct Corpus {
    Arena arena;
    const char *path;
    void *state; /* of a form that is defined outside this folder */
    void (*free_state)(void *state);
    InputOptions options;
    SourceFile file;
    const Value *root;
    VECTOR(CorpusItem) items;
    Map item_by_id;
    VECTOR(CorpusLine) lines; /* instead of those two */
    VECTOR(CorpusDeployment) deployments;
    StringVector deployment_names;
    Map deployment_by_name;
    StringVector named_paths;

    /* In a folder: what its files without queries offer to the SQL of the others. */
    WorkloadReader schema;
    Workload schema_workload;
    StringVector context_files;

    CorpusKey options_key, context_key; /* of files that each workload reads again */
    CorpusKey common_key;               /* of what was read once for all */

    bool (*read)(CorpusReading *reading, Error *error);

    /* Adds everything that `read` looks at, apart from the id, the options and the context files.
     * Without it, no workload is ever reused. */
    void (*describe)(const Corpus *corpus, const CorpusItem *item, CorpusKey *key);
};

/* Fails if its id is taken. */
bool corpus_add_item(Corpus *corpus, CorpusItem item, Error *error);

/* Adds an item for each entry of a list in `root`. */
bool corpus_add_entries(Corpus *corpus, const Value *list, Error *error);

/* Each finds the workloads, in the folder or in `root`, and sets `read` and `describe`. */
bool folder_open(Corpus *corpus, Error *error);
bool manifest_open(Corpus *corpus, Error *error);
bool query_list_open(Corpus *corpus, Error *error);

/* Reads the file at the item's position. */
bool folder_read_file(CorpusReading *reading, Error *error);
void folder_describe_file(const Corpus *corpus, const CorpusItem *item, CorpusKey *key);

/* Reads the files that the arguments name, and adds the result to `deployments`. */
void corpus_add_deployment(Corpus *corpus, const Value *arguments);
