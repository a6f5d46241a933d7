/* The names of summary families that capabilities may use. */
#pragma once

#include "input/value.h"

enum { MOST_FAMILY_NAMES = 63 };

/* Exact families come first. Those that have a descriptor take their names from it. */
typedef struct {
    const char *items[MOST_FAMILY_NAMES];
    size_t count, first_sketch;
} FamilyNames;

FamilyNames family_names_list(void);

/* Reads "Kll", {"sketch": "Kll"} or {"exact": "Sum"}, as a place in `families`. */
bool family_name_read(const FamilyNames *families, const Value *value, size_t *place, Error *error);
