/* A plan read back from its JSON. Members are kept without knowing what they mean, so one that a
 * later release adds is compared too. */
#pragma once

#include "base/symbols.h"
#include "report/diff/plan_text.h"

typedef enum {
    FIELD_STRING,
    FIELD_LITERAL, /* null, a truth value or a list, as text */
    FIELD_NUMBER,
    FIELD_ESTIMATE, /* a number that follows the data's rates and the prices */
    FIELD_MEMBER    /* one of a set of sentences with the same key */
} FieldKind;

typedef struct {
    Symbol key; /* "summary.alpha" */
    FieldKind kind;
    union {
        Symbol text;
        double number;
    };
} Field;

/* The plan's head, a query or a node. Its fields are in the order of field_compare. */
typedef struct {
    Symbol id;
    uint32_t first_field, field_count;
    uint32_t first_input, input_count; /* a query's node counts as its input */
    double cost;
} Record;

typedef VECTOR(Record) Records;

typedef struct {
    Symbols *symbols; /* shared by plans that are compared */
    Record head;
    Records queries, nodes;
    VECTOR(Field) fields;
    IndexVector inputs; /* nodes; NO_INDEX for an id that names none */
} ReadPlan;

/* Leaves out each `origin`, and the place at the start of a message. Free it even on failure. */
bool read_plan(const Source *source, Symbols *symbols, ReadPlan *plan, Error *error);
void read_plan_free(ReadPlan *plan);

/* Equal for the fields that stand for the same thing in two records. */
int field_compare(const void *left, const void *right);

static inline const Field *record_fields(const ReadPlan *plan, const Record *record) {
    return plan->fields.items + record->first_field;
}

static inline uint32_t record_input(const ReadPlan *plan, const Record *record, uint32_t input) {
    return plan->inputs.items[record->first_input + input];
}

static inline const char *record_id(const ReadPlan *plan, const Record *record) {
    return symbol_text(plan->symbols, record->id);
}

/* The empty string, and 0, for a field that is absent or of another kind. */
const char *record_text(const ReadPlan *plan, const Record *record, const char *key);
double record_number(const ReadPlan *plan, const Record *record, const char *key);

static inline bool record_says(const ReadPlan *plan, const Record *record, const char *key,
                               const char *text) {
    return strcmp(record_text(plan, record, key), text) == 0;
}
