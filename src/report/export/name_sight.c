#include "report/export/name_sight.h"

#include "report/export/semantics.h"
#include "report/export/templates.h"

NameSight sight_of_rule(const Rule *rule) {
    return templates_see_name(rule) ? NAMES_SEEN : NAMES_UNSEEN;
}

NameSight sight_of_input(const Operation *operation, uint32_t input, NameSight of_result) {
    /* What passes names on, and fails if two series end up with the same labels. */
    NameSight checked = MAX(of_result, NAMES_COMPARED);
    switch (operation->function) {
    case FUNCTION_OR: return of_result ? NAMES_SEEN : NAMES_UNSEEN;
    case FUNCTION_AND:
    case FUNCTION_UNLESS: return input ? NAMES_UNSEEN : of_result;
    case FUNCTION_SORT:
    case FUNCTION_SORT_DESC: return of_result;
    case FUNCTION_LABEL_REPLACE:
    case FUNCTION_LABEL_JOIN: return checked;
    case FUNCTION_HISTOGRAM_QUANTILE:
    case FUNCTION_HISTOGRAM_FRACTION: return NAMES_COMPARED;
    default: break;
    }
    if (operation->kind == OPERATOR_FILTER) return of_result;
    if (may_keep_name(operation->function)) return checked;
    return operation->kind == OPERATOR_JOIN && is_filtering_join(operation) &&
                   input == labelling_side(operation)
               ? checked
               : NAMES_UNSEEN;
}
