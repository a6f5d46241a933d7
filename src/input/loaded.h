/* As much of a file as can be had without the workload, and so on any thread or rank. */
#pragma once

#include "base/pack.h"
#include "input/format.h"
#include "input/workload_file.h"

/* It starts zeroed. */
typedef struct {
    SourceFile text;
    Syntax syntax;
    Arena tree;
    const Value *root; /* NULL if the text is parsed as it is read */
    Entries entries;   /* of a workload file in JSON, whose tree leaves them out */
    bool has_entries;
    bool sound;
    Error error;
    bool is_whole; /* of a log: nothing is left to stream */
} Loaded;

void load_file(const InputFile *file, Loaded *loaded);
void load_bytes(const InputFile *file, const char *bytes, size_t length, Loaded *loaded);
void unload(Loaded *loaded);

/* Only a tree travels. Any other file is loaded again where it is unpacked. Packing starts, and
 * leaves `bytes`, at a multiple of 8. They must outlive what is unpacked from them. */
void loaded_pack(Loaded *loaded, Text *bytes);
void loaded_unpack(const InputFile *file, Unpacker *from, Loaded *loaded);
