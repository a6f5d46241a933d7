/* What is known of functions by their names, in either case. */
#pragma once

#include "ir/function.h"

#include <stddef.h>

typedef enum {
    SCALAR_OTHER,
    SCALAR_TOTAL,             /* never fails */
    SCALAR_TOTAL_IF_CONSTANT, /* never fails if only one argument is not constant */
    SCALAR_NOW,
    SCALAR_TIMED, /* reads the clock */
    SCALAR_VOLATILE,
    SCALAR_EXPANDS, /* gives any number of rows, of one column */
} ScalarKind;

ScalarKind scalar_kind(const char *name);

/* The IR's aggregate of that name; FUNCTION_NAMED for another aggregate; else FUNCTION_NONE. */
Function aggregate_function(const char *name, size_t length);
