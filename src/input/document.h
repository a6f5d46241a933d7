/* A JSON or YAML text as a tree, or the likeliest reason why it is none. */
#pragma once

#include "input/format.h"

/* For YAML the root is the list of its documents. `spelling` is that of the source, if it is a
 * string inside another document. */
bool document_parse(const Source *source, const char *spelling, Syntax syntax, Arena *arena,
                    const Value **root, Error *error);

/* Whether a text that does not parse was meant to hold queries, going by its keys. */
bool document_was_meant_for_queries(const Source *source);

#define TEMPLATE_CAUSE                                                                             \
    "this is an unrendered Helm or Jinja template; render it first, as with \"helm template\""
