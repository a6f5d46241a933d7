/* Hashes what a workload of a corpus is read from, without parsing it. */
#pragma once

#include "input/input.h"
#include "input/value.h"

/* The three levels of corpus_keys, each without those before it. */
typedef struct {
    Hash content, paths, place;
    bool is_unknown; /* some input is a pipe or a device, which cannot be read twice */
} CorpusKey;

void key_add(Hash *key, Hash more);
void key_add_string(Hash *key, const char *string); /* which may be NULL */
void key_add_position(Hash *key, Position position);

/* What the tree says, however it is laid out. */
void key_add_value(Hash *key, const Value *value);

/* Where each part of the tree is. */
void key_add_layout(Hash *key, const Value *value);

/* The bytes of a file, or of the input files in a folder, or else why there are none. */
void key_add_contents(CorpusKey *key, const char *path);

void key_add_options(CorpusKey *key, const InputOptions *options);
void key_merge(CorpusKey *key, const CorpusKey *more);
