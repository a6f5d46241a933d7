/* A dashboard's variables, with the values that it saved or that --var gives. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"
#include "input/dashboard/reference.h"
#include "input/value.h"

typedef struct {
    const char *name;
    const char *plugin;    /* of a datasource variable; else NULL */
    StringVector values;   /* the selected ones, which may hold references */
    const char *label;     /* what the picker shows for a single value, or NULL */
    const char *all_value; /* stands for the values if "All" is selected; may be NULL */
    bool is_given;         /* by --var */
    bool is_fixed;         /* given or constant, so that no viewer changes it */
    bool is_multiple, is_all, is_interval;
    double automatic_count; /* the "auto" choice of an interval variable */
    int64_t least_automatic_ms;
} Variable;

/* Zeroed, it is empty. It points into the dashboard's tree and the options. */
typedef struct {
    Arena arena;
    VECTOR(Variable) all;
    Map by_name;
} Variables;

/* `given` holds NAME=VALUE; a name that repeats selects several values. */
void variables_read(Variables *variables, const Value *dashboard, const StringVector *given);

/* NULL if there is none. */
const Variable *variables_find(const Variables *variables, Slice name);

void variables_free(Variables *variables);

/* "All" or the empty text, which switch an optional condition off. */
bool variable_is_blank(const Variable *variable);

/* A variable by which a panel or its row repeats. Each repeat has one of its values. */
typedef struct Repeat {
    const char *name;
    const char *value; /* NULL until one is chosen */
    const struct Repeat *outer;
} Repeat;

/* The innermost with this name, or NULL. */
const Repeat *repeat_find(const Repeat *repeats, Slice name);
