/* Lists of known names, and the message for a name that is not among them. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

typedef struct {
    const char *const *items; /* NULL items are gaps, so a list can be indexed by an enum */
    size_t count;
} Names;

#define NAMES_OF(array) ((Names){(array), COUNT_OF(array)})
#define NAMES(...) NAMES_OF(((const char *const[]){__VA_ARGS__}))
#define NO_NAMES ((Names){0})

static inline Names names_in(const StringVector *list) { return (Names){list->items, list->count}; }

/* SIZE_MAX if the name is not there. */
size_t names_find(Names names, const char *name);

/* The slips of typing that turn one into the other, ignoring case and all past 64 bytes. */
size_t names_distance(const char *a, const char *b);

/* The first of the nearest, or NULL for an empty list. */
const char *names_nearest(Names names, const char *name);

/* `unknown key "demnd"; did you mean "demand"?`, where `what` is "key". */
bool fail_unknown(Error *error, Position position, const char *what, const char *name, Names known);
