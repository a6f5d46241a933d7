/* The inside of a corpus, shared by the readers of its forms. */
#pragma once

#include "input/input.h"
#include "input/source.h"
#include "input/value.h"

/* Where to find one workload. */
typedef struct {
    const char *id;
    Position position;  /* of its entry or line, or the path of its file */
    const Value *entry; /* in a manifest or a query list */
    Source text;        /* in JSON Lines or a single workload file */
    const char *fault;  /* why it cannot be read, if that is known already */
} CorpusItem;

/* What a list of command-line arguments says. */
typedef struct {
    Deployment deployment;
    bool ignore_guarantees, has_tables;
    const char *fault; /* why they could not be read */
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
    SourceFile file;
    const Value *root;
    VECTOR(CorpusItem) items;
    Map item_by_id;
    VECTOR(CorpusDeployment) deployments;
    StringVector deployment_names;
    Map deployment_by_name;
    StringVector named_paths;
    bool (*read)(CorpusReading *reading, Error *error);
};

/* Adds an item for each entry of a list in `root`. */
bool corpus_add_entries(Corpus *corpus, const Value *list, Error *error);

/* Each finds the workloads in `root`, and sets `read`. */
bool manifest_open(Corpus *corpus, Error *error);
bool query_list_open(Corpus *corpus, Error *error);

/* Reads the files that the arguments name, and adds the result to `deployments`. */
void corpus_add_deployment(Corpus *corpus, const Value *arguments);
