/* Work and sizes by what `calibrate` measured. The planner gives these functions its estimates, and
 * the executor what it has counted. */
#pragma once

#include "base/map.h"
#include "cost/model.h"
#include "ir/ir.h"

typedef struct {
    const Deployment *deployment;
    Map timing_by_name;
} Calibration;

/* The deployment must outlive it. */
Calibration calibration_open(const Deployment *deployment);
void calibration_close(Calibration *calibration);

/* What an operator does over some time. A state counts as a row. */
typedef struct {
    const Ir *ir;
    const Operation *operation;
    bool is_sql;
    double runs, rows_read, rows_made;

    bool reads_windows; /* set by activity_add_stream */

    /* Set by activity_add_states. */
    const Family *family;
    bool reads_states;
    double probes, state_bytes;
} Activity;

/* For an operator that takes an interval of this scan or chain. Of a chain it reads windows, which
 * take time even where they are empty. */
void activity_add_stream(Activity *activity, const Operation *stream);

static inline bool operator_works_on_states(OperatorKind kind) {
    return kind >= OPERATOR_SUMMARY_BUILD && kind <= OPERATOR_SUMMARY_ESTIMATE;
}

/* For such an operator. The layout is that of the states that it reads, or else of those it builds.
 */
void activity_add_states(Activity *activity, const Family *family, bool reads_states,
                         StateLayout layout);

/* How often the activity incurs each figure of a timing. */
OperatorTiming activity_amounts(const Activity *activity);

/* "sql Aggregate quantile", or without `in_detail`, "sql Aggregate". A detail is a function or a
 * family. */
typedef struct {
    char text[64];
} TimingName;
TimingName activity_name(const Activity *activity, bool in_detail);

/* NaN if its operator was not timed. */
double calibrated_nanoseconds(const Calibration *calibration, const Activity *activity);

/* The family's layout, and the row that holds it; with the bytes that were measured, if any were.
 */
StateLayout calibrated_layout(const Calibration *calibration, const CostModel *model,
                              const Family *family, const Parameters *parameters,
                              StateContents contents);

/* What a state grows by until it is full: its items, times the places that each takes. */
double layout_places(const Family *family, StateLayout layout, StateContents contents);
