#include "summary/family.h"

#include "base/check.h"

#include <math.h>

/* Stored tables hold these positions, so a new family goes at the end. */
#define FAMILIES(FAMILY)                                                                           \
    FAMILY(sum_family)                                                                             \
    FAMILY(count_family)                                                                           \
    FAMILY(min_family)                                                                             \
    FAMILY(max_family)                                                                             \
    FAMILY(variance_family)                                                                        \
    FAMILY(counter_family)                                                                         \
    FAMILY(irate_family)                                                                           \
    FAMILY(kll_family)                                                                             \
    FAMILY(ddsketch_family)                                                                        \
    FAMILY(hll_family)                                                                             \
    FAMILY(kmv_family)                                                                             \
    FAMILY(count_min_family)                                                                       \
    FAMILY(count_min_heap_family)                                                                  \
    FAMILY(count_sketch_family)                                                                    \
    FAMILY(count_sketch_heap_family)                                                               \
    FAMILY(univmon_family)                                                                         \
    FAMILY(hydra_count_min_family)                                                                 \
    FAMILY(hydra_count_sketch_family)

#define DECLARE(name) extern const Family name;
FAMILIES(DECLARE)

#define POINT_TO(name) &(name),
static const Family *const families[] = {NULL, FAMILIES(POINT_TO)};

const Family *family_of(uint32_t number) {
    return number < COUNT_OF(families) ? families[number] : NULL;
}

uint8_t family_number(const Family *family) {
    uint8_t number = 1;
    while (families[number] != family) number++;
    return number;
}

const Answer *family_answer(const Family *family, Function function) {
    for (size_t i = 0; i < family->answer_count; i++)
        if (family->answers[i].function == function) return &family->answers[i];
    return NULL;
}

Guarantee answer_guarantee(const Answer *answer, const Parameters *parameters,
                           double failure_probability) {
    if (failure_probability >= 1) failure_probability = USUAL_FAILURE_PROBABILITY;
    if (answer->bound && (answer->certain || failure_probability > 0)) {
        Guarantee guarantee = answer->bound(parameters, failure_probability);
        if (within_limit(guarantee.failure_probability, failure_probability)) return guarantee;
    }
    return (Guarantee){INFINITY, 1};
}
