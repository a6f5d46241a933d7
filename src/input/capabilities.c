#include "input/deployment_file.h"

#include "input/family_names.h"
#include "ir/ir.h"

#include <ctype.h>

static const char *const readouts[] = {
    "Quantile",         "Rank", "Distinct",      "ItemFrequency", "Total", "TopK", "FrequencyL2",
    "FrequencyEntropy", "GSum", "PartialKeySum", "Membership"};

/* Bits for places in a list of names; the last bit stands for all, known or not. */
typedef uint64_t NameSet;
#define NAME_BIT(index) ((NameSet)1 << (index))
#define EVERY_NAME NAME_BIT(63)

static const char **list_names(Names names, NameSet set, Arena *arena, uint32_t *count) {
    const char **list = ARENA_NEW(arena, const char *, names.count);
    *count = 0;
    for (size_t i = 0; i < names.count; i++)
        if (set & NAME_BIT(i)) list[(*count)++] = names.items[i];
    return list;
}

static bool read_flag(const Value *value, Stated *flag, Error *error) {
    bool truth = false;
    TRY(value_boolean(value, &truth, error));
    if (value) *flag = truth ? STATED_TRUE : STATED_FALSE;
    return true;
}

static bool read_setting(DeploymentReader *reader, const Value *value, Stated *flag) {
    return read_flag(value, flag, reader->error) && deployment_state(reader, value, *flag);
}

static bool read_supported_summaries(DeploymentReader *reader, const Value *list) {
    if (!list) return true;
    Error *error = reader->error;
    TRY(value_check_kind(list, VALUE_LIST, error));
    FamilyNames families = family_names_list();
    /* A family that is listed twice has the readouts of both entries. */
    NameSet listed = 0, allowed[MOST_FAMILY_NAMES] = {0};
    FOR_EACH_CHILD(entry, list) {
        TRY(value_check_object(entry, NAMES("summary_type"), NAMES("readouts"), error));
        size_t family, readout;
        TRY(family_name_read(&families, value_get(entry, "summary_type"), &family, error));
        listed |= NAME_BIT(family);
        const Value *its_readouts = value_get(entry, "readouts");
        TRY(value_check_kind(its_readouts, VALUE_LIST, error));
        if (!its_readouts) allowed[family] |= EVERY_NAME;
        FOR_EACH_CHILD(name, its_readouts) {
            TRY(value_choice_of(name, "readout", NAMES_OF(readouts), &readout, error));
            allowed[family] |= NAME_BIT(readout);
        }
    }
    SupportedSummary *summary = ARENA_NEW(reader->arena, SupportedSummary, list->count);
    reader->deployment.supported_summaries = summary;
    for (size_t family = 0; family < families.count; family++) {
        if (!(listed & NAME_BIT(family))) continue;
        summary->family = families.items[family];
        if (!(allowed[family] & EVERY_NAME))
            summary->readouts = list_names(NAMES_OF(readouts), allowed[family], reader->arena,
                                           &summary->readout_count);
        summary++;
        reader->deployment.supported_summary_count++;
    }
    return deployment_state_list(reader, list,
                                 hash_bytes(allowed, sizeof allowed).low + (listed << 11));
}

static bool read_families_without_windows(DeploymentReader *reader, const Value *list) {
    if (!list) return true;
    TRY(value_check_kind(list, VALUE_LIST, reader->error));
    FamilyNames families = family_names_list();
    NameSet listed = 0;
    FOR_EACH_CHILD(entry, list) {
        size_t family;
        TRY(family_name_read(&families, entry, &family, reader->error));
        listed |= NAME_BIT(family);
    }
    Deployment *deployment = &reader->deployment;
    deployment->families_without_windows = list_names(
        NAMES_OF(families.items), listed, reader->arena, &deployment->family_without_windows_count);
    return deployment_state(reader, list, (double)listed);
}

static bool read_operator(const Value *value, const char **name, Error *error) {
    if (!value) return true;
    TRY(value_check_kind(value, VALUE_STRING, error));
    const char *names[OPERATOR_KIND_COUNT];
    for (OperatorKind kind = 0; kind < OPERATOR_KIND_COUNT; kind++)
        names[kind] = operator_name(kind);
    size_t kind = OPERATOR_SET;
    if (strcmp(value->text, "Concat") != 0) TRY(value_choice(value, NAMES_OF(names), &kind, error));
    *name = names[kind];
    return true;
}

/* "CountValues" and "count_values" are the same word. */
static bool same_word(const char *a, const char *b) {
    for (;; a++, b++) {
        a += *a == '_';
        b += *b == '_';
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b)) return false;
        if (!*a) return true;
    }
}

static bool read_measure(const Value *value, const char **measure, Error *error) {
    static const struct {
        const char *name;
        Function function;
    } synonyms[] = {{"Cardinality", FUNCTION_DISTINCT},
                    {"FrequencyL2", FUNCTION_L2},
                    {"FrequencyEntropy", FUNCTION_ENTROPY},
                    {"Variance", FUNCTION_STDVAR}};
    if (!value) return true;
    TRY(value_check_kind(value, VALUE_STRING, error));
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (same_word(value->text, synonyms[i].name))
            *measure = function_name(synonyms[i].function);
    const char *names[FUNCTION_FREQUENCY - FUNCTION_SUM + 1];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names[i] = function_name((Function)(FUNCTION_SUM + i));
        if (same_word(value->text, names[i])) *measure = names[i];
    }
    return *measure ||
           fail_unknown(error, value->position, value->key, value->text, NAMES_OF(names));
}

static bool read_pattern(const Value *entry, CandidatePattern *pattern, Error *error) {
    Names keys = NAMES("timing", "kept_across_evaluations", "operator", "summary_family", "readout",
                       "aggregate_measure");
    TRY(value_check_object(entry, NO_NAMES, keys, error));
    bool states_any = false;
    FOR_EACH_CHILD(member, entry) { states_any |= member->kind != VALUE_NULL; }
    if (!states_any) return value_fail(entry, error, "is empty, and would exclude every candidate");

    size_t index = UNSTATED;
    Names timings = NAMES([STATED_FALSE] = "query_time", [STATED_TRUE] = "ingestion_time");
    TRY(value_choice(value_get(entry, "timing"), timings, &index, error));
    pattern->at_ingestion = (Stated)index;
    const Value *family = value_get(entry, "summary_family");
    if (family) {
        FamilyNames families = family_names_list();
        TRY(family_name_read(&families, family, &index, error));
        pattern->family = families.items[index];
    }
    const Value *readout = value_get(entry, "readout");
    TRY(value_choice(readout, NAMES_OF(readouts), &index, error));
    if (readout) pattern->readout = readouts[index];
    TRY(read_flag(value_get(entry, "kept_across_evaluations"), &pattern->kept_across_evaluations,
                  error));
    TRY(read_operator(value_get(entry, "operator"), &pattern->operator_name, error));
    return read_measure(value_get(entry, "aggregate_measure"), &pattern->measure, error);
}

static uint64_t name_hash(const char *name) { return name ? hash_string(name).low : 0; }

static bool read_excluded_candidates(DeploymentReader *reader, const Value *list) {
    if (!list) return true;
    TRY(value_check_kind(list, VALUE_LIST, reader->error));
    CandidatePattern *pattern = ARENA_NEW(reader->arena, CandidatePattern, list->count);
    reader->deployment.excluded_candidates = pattern;
    reader->deployment.excluded_candidate_count = list->count;
    uint64_t sum = 0; /* so that the order does not matter */
    FOR_EACH_CHILD(entry, list) {
        TRY(read_pattern(entry, pattern, reader->error));
        Hash hash = HASH_WORDS(pattern->at_ingestion, pattern->kept_across_evaluations,
                               name_hash(pattern->operator_name), name_hash(pattern->family),
                               name_hash(pattern->readout), name_hash(pattern->measure));
        sum += hash.low;
        pattern++;
    }
    return deployment_state_list(reader, list, sum);
}

bool capabilities_read(DeploymentReader *reader, const Value *capabilities) {
    Names keys = NAMES("raw_data_retained", "query_time_results_retained", "supported_summaries",
                       "counter_semantics", "state_not_mergeable_across_windows",
                       "excluded_candidates", "measured_guarantees");
    TRY(value_check_object(capabilities, NO_NAMES, keys, reader->error));
    Deployment *deployment = &reader->deployment;
    TRY(read_setting(reader, value_get(capabilities, "raw_data_retained"),
                     &deployment->raw_data_retained));
    TRY(read_setting(reader, value_get(capabilities, "query_time_results_retained"),
                     &deployment->query_time_results_retained));

    const Value *counters = value_get(capabilities, "counter_semantics");
    TRY(value_check_object(counters, NO_NAMES, NAMES("reset_handling", "extrapolation"),
                           reader->error));
    TRY(read_setting(reader, value_get(counters, "reset_handling"),
                     &deployment->counter_reset_handling));
    TRY(read_setting(reader, value_get(counters, "extrapolation"),
                     &deployment->counter_extrapolation));

    TRY(read_supported_summaries(reader, value_get(capabilities, "supported_summaries")));
    TRY(read_families_without_windows(
        reader, value_get(capabilities, "state_not_mergeable_across_windows")));
    TRY(measured_guarantees_read(reader, value_get(capabilities, "measured_guarantees")));
    return read_excluded_candidates(reader, value_get(capabilities, "excluded_candidates"));
}
