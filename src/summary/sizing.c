#include "summary/sizing.h"

#include <math.h>

static double error_at(const Answer *answer, Need need, Outline *outline, double value) {
    outline->parameters.value[outline->open] = value;
    return answer_guarantee(answer, need.terms, &outline->parameters, need.failure_probability)
        .error;
}

/* Errors fall about as a power of the size, so interpolating their logarithms takes few steps. */
static bool fill_in(const Answer *answer, Need need, Outline *outline) {
    double low = outline->least, high = outline->most;
    double high_error = error_at(answer, need, outline, high);
    if (!within_limit(high_error, need.error)) return false;
    double low_error = error_at(answer, need, outline, low);
    if (within_limit(low_error, need.error)) return true;
    for (int step = 0; high - low > 1; step++) {
        double share = log(low_error / need.error) / log(low_error / high_error);
        if (!isfinite(share) || step % 4 == 3) share = 0.5;
        double value = fmin(fmax(ceil(low * pow(high / low, share)), low + 1), high - 1);
        double error = error_at(answer, need, outline, value);
        bool meets = within_limit(error, need.error);
        *(meets ? &high : &low) = value;
        *(meets ? &high_error : &low_error) = error;
    }
    outline->parameters.value[outline->open] = high;
    return true;
}

uint32_t sizes_for_need(const Family *family, const Answer *answer, Need need,
                        Parameters sizes[MOST_SIZES_FOR_NEED]) {
    enum { MOST_OUTLINES = 64, MORE_BYTES = 4 };
    const StateContents full = {.rows = 1e15, .distinct_items = 1e15, .magnitude_ratio = 1e9};
    Parameters found[MOST_OUTLINES];
    double bytes[MOST_OUTLINES] = {0};
    uint32_t count = 0;
    Outline outline;
    for (uint32_t position = 0;
         answer->outline && position < MOST_OUTLINES && answer->outline(position, need, &outline);
         position++) {
        if (!fill_in(answer, need, &outline)) continue;
        bytes[count] = family->layout(&outline.parameters, full, COSTS_UNIT).bytes;
        if (count && bytes[count] >= bytes[count - 1]) break;
        found[count++] = outline.parameters;
    }
    if (!count) return 0;
    uint32_t quickest = 0;
    while (quickest + 1 < count && bytes[quickest] > MORE_BYTES * bytes[count - 1]) quickest++;
    sizes[0] = found[count - 1];
    sizes[1] = found[quickest];
    return quickest < count - 1 ? 2 : 1;
}
