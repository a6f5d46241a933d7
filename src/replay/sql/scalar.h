/* The functions and operators that a term may call, by the names that plans print. */
#pragma once

#include "ir/function.h"
#include "replay/sql/datum.h"

typedef struct Scalar Scalar;

typedef struct {
    const Scalar *scalar;
    Datum *arguments; /* it may change them */
    uint32_t count;
    Pool *pool;
    int64_t now_ms;
    bool is_clickhouse;
} ScalarCall;

struct Scalar {
    const char *name;
    Datum (*apply)(const ScalarCall *call);
    /* A letter for each argument; after a `|` they are optional, and a `*` repeats the last.
     *   b i n t d v   a boolean, integer, number, text, time (or date) and interval
     *   a             any value
     *   ?             any value, NULL or error. With the others, those are the call's result */
    const char *signature;
    int variant;      /* for an `apply` that serves several */
    const char *word; /* likewise */
};

/* Each ends with a row without a name. */
extern const Scalar test_scalars[], number_scalars[], text_scalars[], time_scalars[];

/* NULL if none has the name and takes that many arguments. */
const Scalar *scalar_named(const char *name, uint32_t count);

/* DATUM_NULL if that argument may have any kind. */
DatumKind scalar_wanted_kind(const Scalar *scalar, uint32_t position);

/* Of a cast's type; DATUM_NULL if there is no such kind. */
DatumKind scalar_kind_of_type(const char *type);

Datum scalar_call(const ScalarCall *call);

/* AND if `decisive` is false, and OR if it is true. */
Datum scalar_junction(Datum a, Datum b, bool decisive);

/* FUNCTION_ADD to FUNCTION_MODULO, of values that are not NULL. */
Datum scalar_arithmetic(const ScalarCall *call, Function function, Datum a, Datum b);
