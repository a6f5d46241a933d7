#include "summary/bounds.h"

#include <math.h>

double median_failure_probability(double trials, double each) {
    /* Leaving some estimates out only loosens the bound, and keeps the terms in range. */
    int count = (int)fmin(trials, 201), majority = (count + 1) / 2;
    double term = pow(each, majority) * pow(1 - each, count - majority);
    for (int i = 1; i <= majority; i++) term *= (double)(count - majority + i) / i;
    double tail = 0;
    for (int off = majority; off <= count; off++) {
        tail += term;
        term *= (double)(count - off) / (off + 1) * each / (1 - each);
    }
    return tail;
}

double bisect(double (*curve)(double point, double setting), double setting, double level,
              double within, double beyond) {
    for (int step = 0; step < 52; step++) {
        double middle = (within + beyond) / 2;
        if (curve(middle, setting) <= level)
            within = middle;
        else
            beyond = middle;
    }
    return within;
}

static double median_is_off(double each, double trials) {
    return median_failure_probability(trials, each);
}

double affordable_row_failure(double rows, double failure_probability) {
    return bisect(median_is_off, rows, failure_probability, 0, 1);
}

Guarantee least_of_rows_bound(double rows, double columns, double failure_probability) {
    return (Guarantee){pow(failure_probability, -1 / rows) / columns, failure_probability};
}

Guarantee median_of_rows_bound(double rows, double columns, double failure_probability) {
    double row_failure = affordable_row_failure(rows, failure_probability);
    return (Guarantee){1 / sqrt(columns * row_failure), failure_probability};
}

Outline matrix_outline(Parameters parameters, int rows, int columns) {
    const double most_cells = 0x1p29; /* as many as the largest listed size has */
    return (Outline){parameters, columns, 2, floor(most_cells / parameters.value[rows])};
}

Guarantee no_error(const Parameters *parameters, double failure_probability) {
    (void)parameters, (void)failure_probability;
    return (Guarantee){0, 0};
}
