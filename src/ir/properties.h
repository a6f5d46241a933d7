/* What is certain about an operator's result, however it is computed. */
#pragma once

#include "ir/ir.h"
#include "workload/facts.h"

typedef enum {
    SHAPE_STREAM, /* rows at all times: a scan, steps, a chain, or a shift of one */
    SHAPE_RANGE,  /* several rows for each series */
    SHAPE_VECTOR, /* one row for each series or group */
    SHAPE_SCALAR,
    SHAPE_RELATION, /* SQL's rows */
} Shape;

enum {
    TRAIT_VARIES = 1 << 0, /* depends on the evaluation time */
    /* It must be computed when it is asked for: it reads at an anchor, into the future, another
     * query's row, a volatile function or a dashboard's variable. */
    TRAIT_UNKEEPABLE = 1 << 1,
    TRAIT_RANKED = 1 << 2,        /* a top-k chose its rows, so an estimate could change which */
    TRAIT_CLOSED_LABELS = 1 << 3, /* see `labels` */
    TRAIT_RELATIONAL = 1 << 4,    /* of SQL, whose rows may arrive out of order */
    TRAIT_READS_NATIVE_HISTOGRAM = 1 << 5,
    TRAIT_RAW_VALUES = 1 << 6,   /* its values are its source's own */
    TRAIT_WRITTEN_LATE = 1 << 7, /* it reads one of the facts' `late_metrics`; set in Pass 2 */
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
/* `facts` are those of the first input's source, or NULL. */
Properties properties_derive(Ir *ir, OperationId id, const Properties *inputs, uint32_t input_count,
                             const SourceFacts *facts);

/* For relations; see relations.c. */
Properties relation_schema(Ir *ir, const Operation *operation, const Properties *inputs);
bool term_is_computed(const Ir *ir, const Properties *input, TermId term);
bool term_is_source_column(const Ir *ir, const Properties *input, TermId term);

static inline TermId test_label(const Ir *ir, TermId test) { return term_child(ir, test, 0); }

static inline Symbol test_value(const Ir *ir, TermId test) {
    return term_of(ir, term_child(ir, test, 1))->symbol;
}

/* Whether a test leaves its first argument one value. */
bool test_is_equality(const Ir *ir, TermId test);

bool labels_include(const Ir *ir, TermId labels, const char *label);

static inline bool has_metric_name(const Ir *ir, TermId labels) {
    return labels_include(ir, labels, METRIC_NAME_LABEL);
}

/* Whether rows can differ in this label. */
bool properties_label_varies(const Ir *ir, const Properties *properties, TermId label);

/* The sign of an operator's values; see sign.c. */
Sign sign_derive(const Ir *ir, const Operation *operation, const Properties *inputs,
                 uint32_t input_count);

/* Of a relation, the sign is that of its unnamed column. */
Sign sign_of_relation(const Ir *ir, const Operation *operation, const Properties *input,
                      const SourceFacts *facts);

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
