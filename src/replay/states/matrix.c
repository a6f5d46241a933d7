#include "replay/states/matrix.h"

#include <math.h>

enum { MOST_ROWS = 1024 };

const char *matrix_objection(double rows, double columns) {
    if (rows > MOST_ROWS) return "it would have more than 1024 rows of counters";
    return objection_to_counts((const double[]){rows, columns}, 2);
}

Matrix matrix_create(double rows, double columns, uint64_t seed, bool has_signs) {
    return (Matrix){
        .rows = (uint32_t)rows, .columns = (uint32_t)columns, .seed = seed, .has_signs = has_signs};
}

static uint32_t place_count(const Matrix *matrix) { return matrix->rows * matrix->columns; }

static uint32_t place_of(const Matrix *matrix, uint32_t row, uint64_t hash) {
    return row * matrix->columns + (uint32_t)((__uint128_t)hash * matrix->columns >> 64);
}

static void allocate_counters(Matrix *matrix) {
    matrix->counters = ALLOCATE(double, place_count(matrix));
    for (uint32_t i = 0; i < matrix->cells.count; i++)
        matrix->counters[matrix->cells.items[i].place] = matrix->cells.items[i].value;
    VECTOR_FREE(&matrix->cells);
    map_free(&matrix->cell_by_place);
}

static void add_at(Matrix *matrix, uint32_t place, double weight) {
    /* The list and its index take the bytes of up to a dozen counters for each cell. */
    enum { COUNTERS_PER_CELL = 12, LEAST_CELLS = 32 };
    if (!matrix->counters &&
        MAX(matrix->cells.count, LEAST_CELLS) >= place_count(matrix) / COUNTERS_PER_CELL)
        allocate_counters(matrix);
    if (matrix->counters) {
        matrix->counters[place] += weight;
        return;
    }
    uint32_t cell = map_intern(&matrix->cell_by_place, (Hash){place, 0}, matrix->cells.count);
    if (cell == matrix->cells.count) VECTOR_PUSH(&matrix->cells, (Cell){0, place});
    matrix->cells.items[cell].value += weight;
}

static double counter_at(const Matrix *matrix, uint32_t place) {
    if (matrix->counters) return matrix->counters[place];
    uint32_t cell = map_find(&matrix->cell_by_place, (Hash){place, 0});
    return cell == NO_INDEX ? 0 : matrix->cells.items[cell].value;
}

static double sign_of(const Matrix *matrix, uint64_t hash) {
    return 1 - 2 * (double)(hash & matrix->has_signs);
}

void matrix_add(Matrix *matrix, uint64_t item, double weight) {
    Random hashes = hashes_of(item, matrix->seed);
    for (uint32_t row = 0; row < matrix->rows; row++) {
        uint64_t hash = random_next(&hashes);
        add_at(matrix, place_of(matrix, row, hash), sign_of(matrix, hash) * weight);
    }
}

void matrix_merge(Matrix *into, const Matrix *other) {
    for (uint32_t i = 0; i < other->cells.count; i++)
        add_at(into, other->cells.items[i].place, other->cells.items[i].value);
    if (!other->counters) return;
    if (!into->counters) allocate_counters(into);
    for (uint32_t i = 0; i < place_count(into); i++) into->counters[i] += other->counters[i];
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
        estimates[row] = sign_of(matrix, hash) * counter_at(matrix, place_of(matrix, row, hash));
        if (estimates[row] < least || isnan(least)) least = estimates[row];
    }
    return matrix->has_signs ? median(estimates, matrix->rows) : least;
}

double matrix_l2_norm(const Matrix *matrix) {
    double squares[MOST_ROWS] = {0};
    for (uint32_t i = 0; i < matrix->cells.count; i++) {
        Cell cell = matrix->cells.items[i];
        squares[cell.place / matrix->columns] += cell.value * cell.value;
    }
    const double *counter = matrix->counters;
    for (uint32_t row = 0; counter && row < matrix->rows; row++)
        for (uint32_t column = 0; column < matrix->columns; column++, counter++)
            squares[row] += *counter * *counter;
    return sqrt(median(squares, matrix->rows));
}

size_t matrix_bytes(const Matrix *matrix) {
    if (matrix->counters) return place_count(matrix) * sizeof(double);
    return matrix->cells.capacity * sizeof(Cell) + map_bytes(&matrix->cell_by_place);
}

void matrix_free(Matrix *matrix) {
    free(matrix->counters);
    VECTOR_FREE(&matrix->cells);
    map_free(&matrix->cell_by_place);
}
