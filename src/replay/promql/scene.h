/* What queries ask of their data: the series that must exist for them to give answers, and those
 * that must exist for a plan's mistakes to show. */
#pragma once

#include "replay/promql/promql.h"

enum { MOST_THRESHOLDS = 4 };

typedef struct {
    Symbol source;
    TermId tests;
    /* The numbers that what comes of it is compared with, nearest first. */
    double thresholds[MOST_THRESHOLDS];
    uint32_t threshold_count;
    bool is_counter, has_buckets;
    bool is_compared_with_time;
    bool must_be_missing; /* for the query to give anything: it is under absent() */
    bool is_planned;      /* only the plan has it */
} Selection;

typedef struct {
    Symbol name;
    VECTOR(TermId) wishes; /* tests that some value of it should pass */
    bool is_item;          /* sketches rank or count by it, so it needs many values */
    bool is_dropped;       /* by `without` or `ignoring`, so the other side of a join may lack it */
} SceneLabel;

typedef struct {
    VECTOR(Selection) selections;
    VECTOR(SceneLabel) labels;
    Map label_by_name;
    bool sketches_span_series; /* so they need many series rather than many samples */
} Scene;

/* With `planned` NULL, the scene is that of the queries alone. */
Scene scene_of(Store *store, const Program *queries, const Program *planned);
void scene_free(Scene *scene);

/* How a series' values run. */
typedef struct {
    const Selection *selection;
    Sign sign;
    double share;  /* of a histogram's observations, for a bucket; otherwise 1 */
    uint64_t seed; /* the same for the buckets of one histogram */
    bool is_extreme, is_sketched, is_counter;
} Course;

/* A near miss needs few samples, however many a sketch wants of the series that it reads. */
static inline bool is_thin(Course course) { return course.is_extreme && course.is_sketched; }

/* Adds the series' samples at most of these times. */
void add_samples(const DataRequest *request, uint32_t key, Course course,
                 const IntegerVector *times, DataSource *source);
