#include "summary/bounds.h"

#include <math.h>

double median_failure_probability(double trials, double each) {
    int count = (int)trials, majority = (count + 1) / 2;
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

Guarantee no_error(const Parameters *parameters, double failure_probability) {
    (void)parameters, (void)failure_probability;
    return (Guarantee){0, 0};
}
