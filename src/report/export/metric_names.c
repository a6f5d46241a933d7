#include "report/export/metric_names.h"

#include "frontend/promql/literal.h"

uint32_t source_of_metric(const Memo *memo, const char *metric) {
    uint32_t symbol = map_find(&memo->ir.symbols.by_hash, hash_string(metric));
    return map_find(&memo->source_by_name, map_key(symbol, false, 0, 0));
}

Map find_taken_names(const Memo *memo, const Workload *workload) {
    Map taken = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const char *name = workload->queries.items[i].recorded_as;
        if (name) map_intern(&taken, hash_string(name), 0);
    }
    for (uint32_t i = 0; i < workload->facts.sources.count; i++)
        map_intern(&taken, hash_string(workload->facts.sources.items[i].name), 0);
    FOR_EACH_ID (SourceId, source, memo->sources.count)
        map_intern(&taken, hash_string(source_name(memo, source)), 0);
    return taken;
}

/* ---- New names ---- */

enum { LONGEST_PART = 80 };

static void add_word(Text *part, const char *word, size_t length) {
    if (!length || part->length + length > LONGEST_PART) return;
    if (part->length || is_digit(*word)) text_add_char(part, '_');
    for (size_t i = 0; i < length; i++)
        text_add_char(part, (char)(is_name_character(word[i]) ? word[i] : '_'));
}

static void add_level(const Memo *memo, GroupId result, Text *level) {
    const Ir *ir = &memo->ir;
    TermId labels = memo->groups.labels[result.index];
    bool closed = memo->groups.traits[result.index] & TRAIT_CLOSED_LABELS;
    if (!closed) text_add(level, term_count(ir, labels) ? "without" : "series");
    for (uint32_t i = 0; i < term_count(ir, labels); i++) {
        const char *label = term_text(ir, term_child(ir, labels, i));
        add_word(level, label, strlen(label));
    }
    if (!level->length) text_add(level, "all");
}

/* Of a recorded name, the part between its colons. A rate's counter loses its _total. */
static void add_metric(const char *name, bool is_rate, Text *metric) {
    const char *colon = strchr(name, ':');
    if (colon && strchr(colon + 1, ':')) name = colon + 1;
    size_t length = strcspn(name, ":"), suffix = strlen("_total");
    if (is_rate && length > suffix && strncmp(name + length - suffix, "_total", suffix) == 0)
        length -= suffix;
    add_word(metric, name, MIN(length, (size_t)LONGEST_PART));
}

static const char *word_for(const Operation *operation) {
    if (operation->kind == OPERATOR_FILTER) return "filtered";
    if (operation->function == FUNCTION_DIVIDE && operation->kind == OPERATOR_JOIN) return "ratio";
    const char *name = function_name(operation->function);
    return is_letter(*name) ? name : "";
}

const char *metric_name_for(const Memo *memo, GroupId result, const RuleGroup *group,
                            uint32_t attempt, Arena *arena) {
    Text level = {0}, metric = {0}, operations = {0};
    add_level(memo, result, &level);
    bool is_rate = false;
    for (GroupId below = result;; below = group_input(memo, below, 0)) {
        const Operation *operation = group_operation(memo, below);
        const char *word = word_for(operation);
        add_word(&operations, word, strlen(word));
        is_rate |= operation->function >= FUNCTION_RATE && operation->function <= FUNCTION_IRATE;
        if (operation->range_ms && !(operation->flags & FLAG_LATEST) &&
            operations.length < LONGEST_PART)
            text_add_duration(&operations, operation->range_ms);
        if (memo->candidates.input_count[memo->groups.first_candidate[below.index].index]) continue;
        add_metric(symbol_text(&memo->ir.symbols, operation->source), is_rate, &metric);
        break;
    }
    Hash hash = hash_combine(memo->groups.hash[result.index], hash_string(group->name));
    Hash file = hash_string(group->file_name);
    if (attempt) hash = HASH_WORDS(HASH_PARTS(hash), HASH_PARTS(file), attempt);
    const char *name = arena_format(
        arena, "%s:%s:%s_%08x", text_string(&level), metric.length ? metric.bytes : "value",
        operations.length ? operations.bytes : "value", (unsigned)(hash.low & UINT32_MAX));
    text_free(&level);
    text_free(&metric);
    text_free(&operations);
    return name;
}
