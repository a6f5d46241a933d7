/* The samples of one generated series. */
#include "replay/promql/scene.h"

#include <math.h>

typedef enum {
    SHAPE_COUNTER,
    SHAPE_CONSTANT,
    SHAPE_CLOCK,  /* a time in seconds, some way before or after the sample's own */
    SHAPE_LEVELS, /* a few whole numbers, so that values tie */
    SHAPE_HEAVY_TAIL,
    SHAPE_RISING, /* these two put a range's extremes at its ends, and feed a sketch in order */
    SHAPE_FALLING,
} Shape;

typedef struct {
    Random random;
    Shape shape;
    double scale, total;
    bool has_both_signs;
} Values;

static bool chance(Random *random, double probability) {
    return random_fraction(random) < probability;
}

static double between_powers(Random *random, double base, double least, double most) {
    return pow(base, least + (most - least) * random_fraction(random));
}

static double some_threshold(const Selection *selection, Random *random) {
    if (!selection->threshold_count) return random_below(random, 2);
    return selection
        ->thresholds[chance(random, 0.7) ? 0 : random_below(random, selection->threshold_count)];
}

static Shape choose_shape(const DataRequest *request, Course course, Random *random) {
    const Selection *selection = course.selection;
    bool is_plain = request->is_even || course.is_sketched;
    if (!is_plain && chance(random, selection->threshold_count ? 0.25 : 0.08))
        return SHAPE_CONSTANT;
    if (course.is_counter && (request->is_even || chance(random, 0.9))) return SHAPE_COUNTER;
    if (!is_plain && selection->is_compared_with_time && chance(random, 0.7)) return SHAPE_CLOCK;
    if (request->is_even || chance(random, course.is_sketched ? 0.6 : 0.2)) return SHAPE_HEAVY_TAIL;
    return SHAPE_LEVELS + random_below(random, 4);
}

/* Half of the series lie near a number that the query compares with. */
static Values choose_values(const DataRequest *request, Course course) {
    Values values = {.random = {course.seed}};
    Random *random = &values.random;
    values.shape = choose_shape(request, course, random);
    double threshold = some_threshold(course.selection, random);
    if (values.shape == SHAPE_CONSTANT)
        values.scale = chance(random, 0.6) ? threshold : random_below(random, 3);
    else if (threshold != 0 && chance(random, 0.5))
        values.scale = fabs(threshold) * between_powers(random, 2, -3, 3);
    else
        values.scale = between_powers(random, 10, -3, chance(random, 0.85) ? 3 : 10);
    if (course.is_sketched && values.shape != SHAPE_CONSTANT)
        values.scale = between_powers(random, 10, 0, 2);
    if (course.is_extreme && values.shape != SHAPE_CONSTANT)
        values.scale *= chance(random, 0.5) ? 1e4 : 1e-4;
    if (values.shape != SHAPE_COUNTER && chance(random, threshold < 0 ? 0.5 : 0.15))
        values.scale = -values.scale;
    values.has_both_signs = chance(random, 0.15);
    values.total = chance(random, 0.5) ? 0 : values.scale * between_powers(random, 10, 0, 5);
    return values;
}

static double next_value(Values *values, const IntegerVector *times, uint32_t position) {
    Random *random = &values->random;
    double progress = (position + 1.0) / times->count;
    switch (values->shape) {
    case SHAPE_COUNTER: {
        double seconds =
            position ? (double)(times->items[position] - times->items[position - 1]) / 1000 : 1;
        if (chance(random, fmin(3.0 / times->count, 0.1))) values->total = 0;
        if (chance(random, 0.9))
            values->total += values->scale * seconds * 2 * random_fraction(random);
        return values->total;
    }
    case SHAPE_CONSTANT: return values->scale;
    case SHAPE_CLOCK: return floor((double)times->items[position] / 1000 - values->scale);
    case SHAPE_LEVELS: return random_below(random, 4) * ceil(values->scale);
    case SHAPE_RISING: return values->scale * 4 * progress;
    case SHAPE_FALLING: return values->scale * 4 * (1.001 - progress);
    default: {
        double size = values->scale * (pow(1 - random_fraction(random), -0.8) - 0.9);
        return values->has_both_signs && chance(random, 0.5) ? -size : size;
    }
    }
}

static double with_sign(double value, Sign sign) {
    return sign == SIGN_UNKNOWN        ? value
           : sign == SIGN_NON_NEGATIVE ? fabs(value)
           : sign == SIGN_NON_POSITIVE ? -fabs(value)
                                       : 0;
}

void add_samples(const DataRequest *request, uint32_t key, Course course,
                 const IntegerVector *times, DataSource *source) {
    Values values = choose_values(request, course);
    Random life = {~course.seed};
    bool is_hard = !request->is_even;
    double gap_chance = is_hard && chance(&life, 0.3) ? (chance(&life, 0.5) ? 0.2 : 0.8) : 0;
    if (is_thin(course)) gap_chance = 1 - 100.0 / times->count;
    /* A NaN hides all else in a sum, and voids a sketch's guarantee, so most rounds have none. */
    bool has_specials =
        is_hard && !course.is_sketched && request->round % 4 == 2 && chance(&life, 0.15);
    double end_chance = is_hard && chance(&life, 0.25) ? 3.0 / times->count : 0;
    bool is_alive = end_chance == 0 || chance(&life, 0.5);
    for (uint32_t i = 0; i < times->count; i++) {
        Row row = {times->items[i], next_value(&values, times, i), .key = key};
        if (has_specials && chance(&life, 0.05)) row.value = chance(&life, 0.7) ? NAN : INFINITY;
        row.value = with_sign(row.value, course.sign) * course.share;
        if (request->lateness_ms && chance(&life, 0.3))
            row.late_ms =
                (uint32_t)(chance(&life, 0.3)
                               ? request->lateness_ms
                               : (int64_t)random_below(&life, (uint32_t)request->lateness_ms));
        if (end_chance > 0 && chance(&life, end_chance)) {
            row.is_stale = is_alive && chance(&life, 0.7);
            is_alive = !is_alive;
        }
        if (row.is_stale || (is_alive && !(gap_chance > 0 && chance(&life, gap_chance))))
            VECTOR_PUSH(&source->rows, row);
    }
}
