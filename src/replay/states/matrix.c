#include "replay/states/matrix.h"

#include <math.h>

enum { MOST_ROWS = 1024 };

const char *matrix_objection(double rows, double columns) {
    if (rows > MOST_ROWS) return "it would have more than 1024 rows of counters";
    return objection_to_counts((const double[]){rows, columns}, 2);
}

Matrix matrix_create(double rows, double columns, uint64_t seed, bool has_signs) {
    return (Matrix){ALLOCATE(double, (size_t)(rows * columns)), (uint32_t)rows, (uint32_t)columns,
                    seed, has_signs};
}

static double *counter_of(const Matrix *matrix, uint32_t row, uint64_t hash) {
    size_t column = (size_t)((__uint128_t)hash * matrix->columns >> 64);
    return &matrix->counters[(size_t)row * matrix->columns + column];
}

static double sign_of(const Matrix *matrix, uint64_t hash) {
    return 1 - 2 * (double)(hash & matrix->has_signs);
}

void matrix_add(Matrix *matrix, uint64_t item, double weight) {
    Random hashes = hashes_of(item, matrix->seed);
    for (uint32_t row = 0; row < matrix->rows; row++) {
        uint64_t hash = random_next(&hashes);
        *counter_of(matrix, row, hash) += sign_of(matrix, hash) * weight;
    }
}

void matrix_merge(Matrix *into, const Matrix *other) {
    /* Pages that hold only zeros stay untouched, and so take no memory. */
    for (size_t i = 0, count = (size_t)into->rows * into->columns; i < count; i++)
        if (other->counters[i] != 0) into->counters[i] += other->counters[i];
}

/* A NaN spoils only the rows that it fell into. */
static double median(double *values, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!isnan(values[i])) values[kept++] = values[i];
    if (!kept) return NAN;
    qsort(values, kept, sizeof *values, compare_values);
    return values[kept / 2];
}

double matrix_estimate(const Matrix *matrix, uint64_t item) {
    double estimates[MOST_ROWS], least = NAN;
    Random hashes = hashes_of(item, matrix->seed);
    for (uint32_t row = 0; row < matrix->rows; row++) {
        uint64_t hash = random_next(&hashes);
        estimates[row] = sign_of(matrix, hash) * *counter_of(matrix, row, hash);
        if (estimates[row] < least || isnan(least)) least = estimates[row];
    }
    return matrix->has_signs ? median(estimates, matrix->rows) : least;
}

double matrix_l2_norm(const Matrix *matrix) {
    double squares[MOST_ROWS];
    const double *counter = matrix->counters;
    for (uint32_t row = 0; row < matrix->rows; row++) {
        squares[row] = 0;
        for (uint32_t column = 0; column < matrix->columns; column++, counter++)
            squares[row] += *counter * *counter;
    }
    return sqrt(median(squares, matrix->rows));
}
