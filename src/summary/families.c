#include "summary/family.h"

#include "base/vector.h"

#include <math.h>
#include <string.h>

#define DECLARE(name) extern const Family name##_family;
FAMILIES(DECLARE)

#define POINT_TO(name) &name##_family,
const Family *const family_by_number[] = {NULL, FAMILIES(POINT_TO) NULL};

const Family *family_named(const char *name) {
    for (size_t number = 1; number < FAMILY_NUMBER_COUNT; number++)
        if (strcmp(family_by_number[number]->name, name) == 0) return family_by_number[number];
    return NULL;
}

uint8_t family_number(const Family *family) {
    uint8_t number = 1;
    while (family_by_number[number] != family) number++;
    return number;
}

const Answer *family_answer(const Family *family, Function function) {
    for (size_t i = 0; i < family->answer_count; i++)
        if (family->answers[i].function == function) return &family->answers[i];
    return NULL;
}

int family_compare_sizes(const Family *family, int parameter, const Parameters *a,
                         const Parameters *b) {
    int order = COMPARE(a->value[parameter], b->value[parameter]);
    return parameter == 0 && family->shrinks_with_first_parameter ? -order : order;
}

Bound answer_bound(const Answer *answer, BoundTerms terms) {
    if (terms.merged && answer->lost_in_merge) return terms.tight ? answer->merged_bound : NULL;
    return terms.tight && answer->tight_bound ? answer->tight_bound : answer->bound;
}

Guarantee answer_guarantee(const Answer *answer, BoundTerms terms, const Parameters *parameters,
                           double failure_probability) {
    if (failure_probability >= 1) failure_probability = USUAL_FAILURE_PROBABILITY;
    Bound bound = answer_bound(answer, terms);
    if (bound && (answer->certain || failure_probability > 0)) {
        Guarantee guarantee = bound(parameters, failure_probability);
        if (within_limit(guarantee.failure_probability, failure_probability)) return guarantee;
    }
    return (Guarantee){INFINITY, 1};
}
