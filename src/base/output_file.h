/* A file that appears whole or not at all: it is written under a temporary name, then renamed.
 * A symbolic link is followed and kept. A device, a pipe or /dev/stdout is written in place.
 *
 * Only a `durable` file is synced. A rename is enough against a killed process, and waiting for the
 * disk takes longer than planning a small workload. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Zeroed, it is closed: every function but output_file_open then does nothing, and succeeds. */
typedef struct {
    Text text;             /* add the contents here */
    const char *name;      /* for messages */
    const char *target;    /* the name with its links followed */
    const char *temporary; /* NULL if written in place */
    bool durable;          /* set it after opening, for contents that must outlast a power cut */
    bool is_seldom_read;   /* with `durable`: once synced, it leaves the page cache */
    Arena arena;
} OutputFile;

/* A NULL path is standard output. */
bool output_file_open(OutputFile *file, const char *path, Error *error);

/* Writes out the text so far. Fails if any write has failed. */
bool output_file_flush(OutputFile *file, Error *error);

/* The same, and gives up its descriptor. It gets its name only from output_files_commit. */
bool output_file_close(OutputFile *file, Error *error);

/* Closes the files, and names them only if all were written. On failure it discards them. */
bool output_files_commit(OutputFile *files, size_t count, Error *error);

/* Makes the renames in a folder outlast a power cut, where the file system can. */
void output_folder_sync(const char *path);

/* Closes the files and leaves their targets as they were. */
void output_files_discard(OutputFile *files, size_t count);

/* Whether this is the name of a temporary file, which a killed process leaves behind. */
bool output_file_is_temporary(const char *name);

/* Fails if `output` is an existing plain file that is `input`, or lies in the folder `input` and
 * is no .html page. */
bool output_file_spares(const char *output, const char *input, Error *error);

/* Whether `path` is `place` or lies below it. Both must exist. */
bool path_is_within(const char *path, const char *place);
