#include "rules/native_histograms.h"

/* What a group's readers take its values for. A later one outweighs an earlier. */
typedef enum { AS_FLOATS, AS_BUCKETS_OR_HISTOGRAMS, AS_HISTOGRAMS } Reading;

static bool gives_only_floats(Function function) {
    return function_reads_histograms(function) || function == FUNCTION_COUNT ||
           function == FUNCTION_GROUP || function == FUNCTION_SCALAR ||
           function == FUNCTION_TIMESTAMP;
}

/* Other second operands choose rows, or are numbers. */
static bool passes_on(Function function, uint32_t position) {
    return position == 0 || function == FUNCTION_OR || function == FUNCTION_ADD ||
           function == FUNCTION_SUBTRACT || function == FUNCTION_MULTIPLY;
}

/* Classic buckets need their `le`, and a grouping names it only for their sake. */
static Reading settle(const Memo *memo, GroupId group, Reading reading) {
    if (reading != AS_BUCKETS_OR_HISTOGRAMS) return reading;
    if (surely_lacks_label(memo, group, "le")) return AS_HISTOGRAMS;
    if (memo->groups.traits[group.index] & TRAIT_CLOSED_LABELS) return AS_FLOATS;
    if (group_operation(memo, group)->kind != OPERATOR_SCAN) return reading;
    return strstr(source_name(memo, memo->groups.source[group.index]), "_bucket") ? AS_FLOATS
                                                                                  : AS_HISTOGRAMS;
}

static Reading reading_of_inputs(Function function, Reading of_result) {
    if (function == FUNCTION_HISTOGRAM_QUANTILE || function == FUNCTION_HISTOGRAM_FRACTION)
        return AS_BUCKETS_OR_HISTOGRAMS;
    if (function_reads_histograms(function)) return AS_HISTOGRAMS;
    return gives_only_floats(function) ? AS_FLOATS : of_result;
}

/* Returns whether there are any. A group's defining inputs are older than it is. */
static bool find_native_sources(const Memo *memo, bool *is_native) {
    uint8_t *readings = ALLOCATE(uint8_t, memo->groups.count);
    bool found = false;
    for (GroupId group = {memo->groups.count}; group.index-- > 0;) {
        const Operation *operation = group_operation(memo, group);
        Reading reading = settle(memo, group, readings[group.index]);
        if (operation->kind == OPERATOR_SCAN && reading == AS_HISTOGRAMS &&
            group_source(memo, group)->facts.stated.type == SOURCE_UNTYPED)
            found = is_native[memo->groups.source[group.index].index] = true;
        reading = reading_of_inputs(operation->function, reading);
        if (reading == AS_FLOATS) continue;
        Expression defining = candidate_expression(memo, memo->groups.first_candidate[group.index]);
        for (uint32_t i = 0; i < defining.input_count && passes_on(operation->function, i); i++)
            readings[defining.inputs[i].index] = MAX(readings[defining.inputs[i].index], reading);
    }
    free(readings);
    return found;
}

static void pin_readers(Memo *memo, const bool *is_native) {
    bool *holds = ALLOCATE(bool, memo->groups.count);
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        const Operation *operation = group_operation(memo, group);
        Expression defining = candidate_expression(memo, memo->groups.first_candidate[group.index]);
        bool reads =
            operation->kind == OPERATOR_SCAN && is_native[memo->groups.source[group.index].index];
        for (uint32_t i = 0; i < defining.input_count && passes_on(operation->function, i); i++)
            reads |= holds[defining.inputs[i].index];
        if (reads) pin_group(memo, group);
        holds[group.index] = reads && !gives_only_floats(operation->function);
    }
    free(holds);
}

void pin_native_histograms(Memo *memo) {
    bool *is_native = ALLOCATE(bool, memo->sources.count);
    if (find_native_sources(memo, is_native)) pin_readers(memo, is_native);
    free(is_native);
}
