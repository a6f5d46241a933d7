/* The cost inputs `operator_timings` and `state_sizes`, which `calibrate` writes. */
#include "input/deployment_file.h"

#include "ir/ir.h"
#include "summary/family.h"

#define FIGURE_RANGE ((Range){.greatest = 1e12})

/* Past the word and a space after it, or at the end of the text; else NULL. */
static const char *past_word(const char *text, const char *word) {
    size_t length = strlen(word);
    if (!text || strncmp(text, word, length) != 0) return NULL;
    return !text[length]                             ? text + length
           : text[length] == ' ' && text[length + 1] ? text + length + 1
                                                     : NULL;
}

static bool is_timing_name(const char *name) {
    const char *rest = past_word(name, *name == 's' ? "sql" : "promql"), *detail = NULL;
    for (OperatorKind kind = 0; kind < OPERATOR_KIND_COUNT && !detail; kind++)
        detail = past_word(rest, operator_name(kind));
    for (Function function = 0; function < FUNCTION_LIMIT && detail; function++)
        if (strcmp(detail, function_name(function)) == 0) return true;
    return detail && family_named(detail);
}

/* Adds to `sum`, which so does not depend on the order of the entries. */
static bool read_figures(DeploymentReader *reader, const Value *entry, Names names, double *figures,
                         uint64_t *sum) {
    TRY(value_check_object(entry, NO_NAMES, names, reader->error));
    for (size_t i = 0; i < names.count; i++)
        TRY(value_number(value_get(entry, names.items[i]), FIGURE_RANGE, &figures[i],
                         reader->error));
    *sum +=
        hash_combine(hash_string(entry->key), hash_bytes(figures, names.count * sizeof *figures))
            .low;
    return true;
}

bool operator_timings_read(DeploymentReader *reader, const Value *object) {
    if (!object) return true;
    TRY(value_check_map(object, reader->error));
    OperatorTiming *timing = ARENA_NEW(reader->arena, OperatorTiming, object->count);
    reader->deployment.operator_timings = timing;
    reader->deployment.operator_timing_count = object->count;
    uint64_t sum = 0;
    FOR_EACH_CHILD(entry, object) {
        if (!is_timing_name(entry->key))
            return fail_at(reader->error, value_key_position(entry),
                           "\"%s\" must be promql or sql, an operator, and perhaps a function or a "
                           "family, as in \"promql SummaryMerge Kll\"",
                           entry->key);
        timing->name = arena_string(reader->arena, entry->key);
        TRY(read_figures(reader, entry, NAMES_OF(timing_figure_names), timing++->figures, &sum));
    }
    return deployment_state_list(reader, object, sum);
}

bool state_sizes_read(DeploymentReader *reader, const Value *object) {
    if (!object) return true;
    TRY(value_check_map(object, reader->error));
    StateSize *size = ARENA_NEW(reader->arena, StateSize, object->count);
    reader->deployment.state_sizes = size;
    reader->deployment.state_size_count = object->count;
    uint64_t sum = 0;
    FOR_EACH_CHILD(entry, object) {
        const Family *family = family_named(entry->key);
        if (!family)
            return fail_at(reader->error, value_key_position(entry),
                           "no family of states is called \"%s\"", entry->key);
        size->family = family->name;
        TRY(read_figures(reader, entry, NAMES_OF(size_figure_names), size++->figures, &sum));
    }
    return deployment_state_list(reader, object, sum);
}
