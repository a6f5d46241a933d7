/* Paths, and the files under a folder. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/vector.h"

bool path_is_folder(const char *path);

/* The part after the last slash. */
const char *path_name(const char *path);

/* From the name's last dot, or the empty string at the end of the path. */
const char *path_extension(const char *path);

const char *path_without_extension(const char *path, Arena *arena);

/* A folder's own name, or a file's without its extension. */
const char *path_stem(const char *path, Arena *arena);

/* `relative` as seen from inside `folder`, or from beside `file`. An absolute path stays. */
const char *path_inside(const char *folder, const char *relative, Arena *arena);
const char *path_beside(const char *file, const char *relative, Arena *arena);

/* Without links, "." and "..", provided that the file or its folder exists. */
const char *path_resolve(const char *path, Arena *arena);

/* The same for all paths that end at one name in one folder. */
Hash path_place(const char *path, Arena *arena);

/* Adds the files that `wanted` accepts, relative to the folder, depth first and in strcmp order.
 * A folder below that cannot be listed is added too, so that opening it reports why. */
bool path_list_folder(const char *folder, bool (*wanted)(const char *name), Arena *arena,
                      StringVector *files, Error *error);
