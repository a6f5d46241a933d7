/* What the files that choose operators share. */
#pragma once

#include "frontend/sql/emit/prepare.h"

enum { READS_ROW = 1 << 0, READS_MEASURE = 1 << 1 };

/* A term of the IR. */
typedef struct {
    TermId term;
    uint32_t size, depth;
    uint32_t reach; /* that of the outermost enclosing row that it reads, or 0 */
    uint8_t reads;
    bool nullable;
} Value;

/* A join whose second input is being emitted, and may read the first. */
typedef struct Enclosure {
    Hash relation, row; /* the first input's hash, and the one that names its current row */
    Terms names;        /* of the first input's columns */
    uint32_t reach;     /* greater the further out it is */
    const struct Enclosure *outer;
} Enclosure;

/* How a column of the draft reads at this point. */
typedef struct {
    Value value;
    const Enclosure *enclosure; /* if its row is an enclosing one */
} Binding;

/* A node, and what is known of its rows. */
typedef struct {
    Node *node;
    Hash hash; /* of it and all below it */
    uint32_t depth, reach;
    Columns live;         /* the draft's columns that are still to be read */
    Terms names;          /* the terms that name its columns, unless it has those of `scan` */
    const Relation *scan; /* or NULL */
} Flow;

typedef struct {
    Draft *draft;
    Ir *ir;
    Arena *nodes;
    Binding *bindings; /* by column number */
    Flow *shared;      /* by relation number */
    const Relation *root;
    const Enclosure *enclosure;
} Emitter;

/* ---- value.c ---- */

Value translate_term(Emitter *emitter, TermId term);

/* The draft's terms as a list or a set. */
Value translate_list(Emitter *emitter, Terms terms);
Value translate_set(Emitter *emitter, Terms terms);

/* Notes in `whole` that it has this part. */
void value_include(Value *whole, Value part);
Value column_value(TermId name, bool nullable);
Symbol emit_symbol(Emitter *emitter, const char *text);
TermId emit_keyword(Emitter *emitter, const char *word);

static inline Value *value_of(const Emitter *emitter, const Column *column) {
    return &emitter->bindings[column->number].value;
}

/* ---- flow.c ---- */

/* Puts an operator on top. `reach` is that of its terms, and `second` may be NULL. */
void flow_add(Emitter *emitter, Flow *flow, Operation operation, uint32_t reach,
              const Flow *second);
void flow_add_filter(Emitter *emitter, Flow *flow, Terms conjuncts);
void flow_add_select(Emitter *emitter, Flow *flow, Terms names, Terms terms, uint32_t reach);
void flow_bind(Emitter *emitter, Flow *flow, Column *column, Value value);

/* Forgets the columns that nothing reads after this moment. */
void flow_prune(Emitter *emitter, Flow *flow, uint32_t moment);

/* Makes each live column a named column, through a SELECT. None gets a name in `taken`. */
void flow_materialize(Emitter *emitter, Flow *flow, Terms taken);

/* `#1`, `#2`, ... */
Terms numbered_names(Emitter *emitter, uint32_t count);

/* The draft's scratch map, as a set of names. */
void taken_reset(Emitter *emitter, Terms names);
bool taken_add(Emitter *emitter, TermId name); /* false if it was there */
TermId taken_add_fresh(Emitter *emitter, const char *stem, uint32_t *counter);

/* ---- One kind of relation each. ---- */

Flow emit_relation(Emitter *emitter, const Relation *relation);
Flow emit_scan(Emitter *emitter, const Relation *scan); /* with the conjuncts above it */
Flow emit_aggregate(Emitter *emitter, const Relation *aggregate);
Flow emit_join(Emitter *emitter, const Relation *join);
