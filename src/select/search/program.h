/* The primal-dual hybrid gradient method, with diagonal steps, reflection and Halpern's anchoring,
 * on this linear program:
 *     minimise the cost of the amounts bought, where
 *     each junction sends on what it receives   (the multiplier is its potential)
 *     no flow exceeds its purchase's amount     (the multiplier is its share).
 *
 * Costs, shares and potentials are fractions of the incumbent's cost. Single precision is enough,
 * since a bound is derived afresh from the shares. An anchor is the value at the last restart.
 * The tables are columns, so that the arithmetic runs on vectors. It is elementwise, which gives
 * the same bits at any vector width. */
#pragma once

#include "base/table.h"
#include "base/vector.h"

#include <math.h>

/* The first junctions swallow flow, at a potential of 0. There are several because additions to
 * one would wait for each other. */
enum { SINK_COUNT = 32 };

enum { STEPS_PER_RESTART = 25 };

/* `scale` is the size of the potentials to expect. */
#define JUNCTION_COLUMNS(COLUMN)                                                                   \
    COLUMN(float, supply, F32)                                                                     \
    COLUMN(float, scale, F32)                                                                      \
    COLUMN(float, potential, F32)                                                                  \
    COLUMN(float, anchor, F32)                                                                     \
    COLUMN(float, step, F32)                                                                       \
    COLUMN(float, surplus, F32)
DEFINE_WORKING_TABLE(JunctionTable, junction_table, JUNCTION_COLUMNS)

/* `load` is the sum of its arcs' shares. */
#define PURCHASE_COLUMNS(COLUMN)                                                                   \
    COLUMN(float, cost, F32)                                                                       \
    COLUMN(float, amount, F32)                                                                     \
    COLUMN(float, anchor, F32)                                                                     \
    COLUMN(float, step, F32)                                                                       \
    COLUMN(float, reflected, F32)                                                                  \
    COLUMN(float, load, F32)
DEFINE_WORKING_TABLE(PurchaseTable, purchase_table, PURCHASE_COLUMNS)

/* `cost` and `scale` repeat its purchase's and its tail's. */
#define LINK_COLUMNS(COLUMN)                                                                       \
    COLUMN(uint32_t, tail, U32)                                                                    \
    COLUMN(uint32_t, head, U32)                                                                    \
    COLUMN(uint32_t, purchase, U32)                                                                \
    COLUMN(float, cost, F32)                                                                       \
    COLUMN(float, scale, F32)                                                                      \
    COLUMN(float, flow, F32)                                                                       \
    COLUMN(float, flow_anchor, F32)                                                                \
    COLUMN(float, share, F32)                                                                      \
    COLUMN(float, share_anchor, F32)
DEFINE_WORKING_TABLE(LinkTable, link_table, LINK_COLUMNS)

/* A further head of an arc, which gets the same flow. They are in order of arc. */
typedef struct {
    uint32_t arc, head;
} Fork;

typedef struct {
    JunctionTable junctions;
    PurchaseTable purchases;
    LinkTable arcs;
    VECTOR(Fork) forks;
} Program;

/* Written so that it compiles to no branch: the outcome is hard to predict. */
static inline float clamp(float value, float most) {
    value = 0.5F * (value + fabsf(value));
    return MIN(value, most);
}

/* Restarts, and takes STEPS_PER_RESTART steps. Flows and shares end within their limits. */
void program_iterate(Program *program);

void program_free(Program *program);
