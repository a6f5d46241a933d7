/* YAML text to a tree of values. Aliases and merge keys are resolved. */
#pragma once

#include "base/arena.h"
#include "input/source.h"
#include "input/value.h"

/* `documents` becomes a list, which lives in `arena` and does not point into the source's bytes.
 * `spelling` is that of the source, if it is a string inside another document. On failure,
 * `error_offset` is the byte of the source at which the trouble starts. */
bool yaml_tree_parse(const Source *source, const char *spelling, Arena *arena,
                     const Value **documents, size_t *error_offset, Error *error);
