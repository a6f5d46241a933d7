/* Rows of hashed counters: a Count-Min sketch, or with signs a Count-Sketch. */
#pragma once

#include "base/map.h"
#include "replay/states/kind.h"

typedef struct {
    double value;
    uint32_t place; /* counted row by row */
} Cell;

/* Most windows of a series have few rows, so it lists the counters in use while that is smaller. */
typedef struct {
    double *counters; /* NULL until then */
    VECTOR(Cell) cells;
    Map cell_by_place;
    uint32_t rows, columns;
    uint64_t seed;
    bool has_signs;
} Matrix;

/* NULL if a matrix can have these sizes. */
const char *matrix_objection(double rows, double columns);

Matrix matrix_create(double rows, double columns, uint64_t seed, bool has_signs);
void matrix_add(Matrix *matrix, uint64_t item, double weight);
void matrix_merge(Matrix *into, const Matrix *other);

/* The least of the item's counters, or with signs their median. */
double matrix_estimate(const Matrix *matrix, uint64_t item);

/* With signs: of the items' weights, from the median of the rows' sums of squares. */
double matrix_l2_norm(const Matrix *matrix);

size_t matrix_bytes(const Matrix *matrix);
void matrix_free(Matrix *matrix);
