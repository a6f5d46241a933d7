#include "replay/exact.h"

#include "base/map.h"
#include "base/vector.h"

#include <math.h>

int compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return isnan(a) || isnan(b) ? !isnan(a) - !isnan(b) : COMPARE(a, b);
}

void sort_numbers(double *values, uint32_t count) {
    if (count > 1) qsort(values, count, sizeof *values, compare_numbers);
}

double exact_quantile(const double *sorted, uint32_t count, double q) {
    double rank = q * (count - 1), weight = rank - floor(rank);
    uint32_t lower = (uint32_t)rank, upper = MIN(lower + 1, count - 1);
    return sorted[lower] * (1 - weight) + sorted[upper] * weight;
}

double exact_frequency_statistic(Function function, const uint64_t *items, uint32_t count) {
    Map place_of_item = {0};
    NumberVector frequencies = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = map_intern(&place_of_item, (Hash){items[i], 0}, frequencies.count);
        if (place == frequencies.count) VECTOR_PUSH(&frequencies, 0);
        frequencies.items[place]++;
    }
    double total = 0;
    for (uint32_t i = 0; i < frequencies.count; i++) {
        double frequency = frequencies.items[i];
        total += function == FUNCTION_DISTINCT ? 1
                 : function == FUNCTION_L2     ? frequency * frequency
                                               : frequency / count * log2(count / frequency);
    }
    map_free(&place_of_item);
    VECTOR_FREE(&frequencies);
    return function == FUNCTION_L2 ? sqrt(total) : total;
}
