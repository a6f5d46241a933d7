#include "replay/exact.h"

#include "base/hash.h"
#include "base/vector.h"

#include <math.h>

int compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return isnan(a) || isnan(b) ? !isnan(a) - !isnan(b) : COMPARE(a, b);
}

static int compare_words(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* A byte at a time: sorting is most of what judging a large sketch takes. */
static void sort_words(uint64_t *words, uint32_t count) {
    enum { FEWEST_FOR_RADIX = 128 };
    if (count < FEWEST_FOR_RADIX) {
        if (count) qsort(words, count, sizeof *words, compare_words);
        return;
    }
    uint32_t starts[8][257] = {{0}};
    for (uint32_t i = 0; i < count; i++)
        for (int byte = 0; byte < 8; byte++) starts[byte][(words[i] >> 8 * byte & 255) + 1]++;
    uint64_t *spare = reallocate(NULL, count, sizeof *spare);
    for (int byte = 0; byte < 8; byte++) {
        uint64_t *from = byte % 2 ? spare : words, *to = byte % 2 ? words : spare;
        for (int digit = 0; digit < 256; digit++) starts[byte][digit + 1] += starts[byte][digit];
        for (uint32_t i = 0; i < count; i++)
            to[starts[byte][from[i] >> 8 * byte & 255]++] = from[i];
    }
    free(spare);
}

void sort_numbers(double *values, uint32_t count) {
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t *words = reallocate(NULL, count, sizeof *words);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits = number_bits(values[i]) | (isnan(values[i]) ? sign : 0);
        words[i] = bits & sign ? ~bits : bits | sign;
    }
    sort_words(words, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits = words[i] & sign ? words[i] ^ sign : ~words[i];
        memcpy(&values[i], &bits, sizeof bits);
    }
    free(words);
}

double exact_quantile(const double *sorted, uint32_t count, double q) {
    double rank = q * (count - 1), weight = rank - floor(rank);
    uint32_t lower = (uint32_t)rank, upper = MIN(lower + 1, count - 1);
    return sorted[lower] * (1 - weight) + sorted[upper] * weight;
}

double exact_frequency_statistic(Function function, uint64_t *items, uint32_t count) {
    sort_words(items, count);
    double total = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && items[end] == items[first]) end++;
        double frequency = end - first;
        total += function == FUNCTION_DISTINCT ? 1
                 : function == FUNCTION_L2     ? frequency * frequency
                                               : frequency / count * log2(count / frequency);
    }
    return function == FUNCTION_L2 ? sqrt(total) : total;
}
