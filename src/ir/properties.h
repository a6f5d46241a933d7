/* What is certain about an operator's result, however it is computed. */
#pragma once

#include "ir/ir.h"
#include "workload/facts.h"

typedef enum {
    SHAPE_STREAM, /* rows at all times: a scan, a chain, or a shift of one */
    SHAPE_RANGE,  /* several rows for each series */
    SHAPE_VECTOR, /* one row for each series or group */
    SHAPE_SCALAR,
} Shape;

enum {
    TRAIT_VARIES = 1 << 0, /* depends on the evaluation time */
    /* Reads at an anchor or into the future, so it must be computed when it is asked for. */
    TRAIT_UNKEEPABLE = 1 << 1,
    TRAIT_RANKED = 1 << 2,        /* a top-k chose its rows, so an estimate could change which */
    TRAIT_CLOSED_LABELS = 1 << 3, /* see `labels` */
    TRAIT_READS_TABLE = 1 << 4,
    TRAIT_READS_NATIVE_HISTOGRAM = 1 << 5,
    TRAIT_RAW_VALUES = 1 << 6, /* its values are its source's own */
};

DEFINE_ID(SourceId);

typedef struct {
    /* Schema: with TRAIT_CLOSED_LABELS the only labels it can have, else some that it cannot. */
    TermId labels;
    /* Lineage: labels are copied from `source`, if there is one, except the computed ones. */
    SourceId source;
    TermId computed_labels;
    TermId fixed_labels; /* a selector pins each of these to one value */
    uint8_t shape, sign, traits;
    uint8_t family; /* of the states that it holds; 0 for plain values */
} Properties;

Properties properties_of_scan(Ir *ir, OperationId scan, SourceId source,
                              const ResolvedSource *facts);
Properties properties_derive(Ir *ir, OperationId operation, const Properties *inputs,
                             uint32_t input_count);

/* Whether rows can differ in this label. */
bool properties_label_varies(const Ir *ir, const Properties *properties, TermId label);

/* The sign of an operator's values; see sign.c. */
Sign sign_derive(const Ir *ir, const Operation *operation, const Properties *inputs,
                 uint32_t input_count);

static inline Sign sign_of_number(double number) {
    return number == 0  ? SIGN_ZERO
           : number > 0 ? SIGN_NON_NEGATIVE
           : number < 0 ? SIGN_NON_POSITIVE
                        : SIGN_UNKNOWN;
}

static inline Sign sign_negated(Sign sign) {
    return (Sign)((sign & SIGN_NON_NEGATIVE) << 1 | (sign & SIGN_NON_POSITIVE) >> 1);
}

static inline bool sign_is_non_negative(Sign sign) { return !(sign & SIGN_NON_POSITIVE); }
