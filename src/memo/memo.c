#include "memo/memo.h"

#include "memo/value_bound.h"

#include <math.h>

void memo_init(Memo *memo, const Workload *workload, bool enforces_targets) {
    *memo = (Memo){.workload = workload, .enforces_targets = enforces_targets};
    ir_init(&memo->ir);
    VECTOR_PUSH(&memo->summaries, (Summary){0});
    VECTOR_PUSH(&memo->levels, (Level){.uncounted_query = NO_INDEX});
}

static void visit_summaries(const Memo *memo, ColumnVisitor visitor) {
    static const char *const names[MAX_PARAMETERS] = {"parameter_0", "parameter_1", "parameter_2",
                                                      "parameter_3"};
    VISIT_FIELD(visitor, "summaries", &memo->summaries, family, U8);
    for (size_t i = 0; i < MAX_PARAMETERS; i++)
        visit_column(visitor, (ColumnView){"summaries", names[i], COLUMN_F64,
                                           &memo->summaries.items[0].parameters.value[i],
                                           sizeof(Summary), memo->summaries.count});
}

void memo_visit(const Memo *memo, ColumnVisitor visitor) {
    group_table_visit(&memo->groups, "groups", visitor);
    candidate_table_visit(&memo->candidates, "candidates", visitor);
    input_table_visit(&memo->inputs, "inputs", visitor);
    offer_table_visit(&memo->offers, "offers", visitor);
    edge_table_visit(&memo->edges, "edges", visitor);
    guarantee_table_visit(&memo->guarantees, "guarantees", visitor);
    demand_table_visit(&memo->demands, "demands", visitor);
    grid_table_visit(&memo->grids, "grids", visitor);
    VISIT_FIELD(visitor, "roots", &memo->roots, index, U32);
    VISIT_FIELD(visitor, "sources", &memo->sources, name, U32);
    VISIT_FIELD(visitor, "levels", &memo->levels, metric, U8);
    VISIT_FIELD(visitor, "levels", &memo->levels, error, F64);
    VISIT_FIELD(visitor, "levels", &memo->levels, failure, F64);
    VISIT_FIELD(visitor, "levels", &memo->levels, uncounted_query, U32);
    visit_summaries(memo, visitor);
    ir_visit(&memo->ir, visitor);
}

void memo_free(Memo *memo) {
    ir_free(&memo->ir);
    VECTOR_FREE(&memo->sources);
    VECTOR_FREE(&memo->summaries);
    VECTOR_FREE(&memo->levels);
    group_table_free(&memo->groups);
    candidate_table_free(&memo->candidates);
    input_table_free(&memo->inputs);
    offer_table_free(&memo->offers);
    edge_table_free(&memo->edges);
    guarantee_table_free(&memo->guarantees);
    demand_table_free(&memo->demands);
    grid_table_free(&memo->grids);
    VECTOR_FREE(&memo->roots);
    VECTOR_FREE(&memo->writers);
    VECTOR_FREE(&memo->order);
    map_free(&memo->recorder_by_group);
    map_free(&memo->pinned_groups);
    map_free(&memo->group_by_hash);
    map_free(&memo->source_by_name);
    map_free(&memo->summary_by_hash);
    map_free(&memo->level_by_hash);
    map_free(&memo->grid_by_group);
}

Properties group_properties(const Memo *memo, GroupId group) {
    const GroupTable *groups = &memo->groups;
    uint32_t row = group.index;
    return (Properties){groups->labels[row],          groups->source[row],
                        groups->computed_labels[row], groups->fixed_labels[row],
                        groups->shape[row],           groups->sign[row],
                        groups->traits[row],          groups->family[row]};
}

static void set_properties(GroupTable *groups, uint32_t row, Properties properties) {
    groups->labels[row] = properties.labels;
    groups->source[row] = properties.source;
    groups->computed_labels[row] = properties.computed_labels;
    groups->fixed_labels[row] = properties.fixed_labels;
    groups->shape[row] = properties.shape;
    groups->sign[row] = properties.sign;
    groups->traits[row] = properties.traits;
    groups->family[row] = properties.family;
}

Written memo_written_by(const Memo *memo, uint32_t query) {
    GroupId result = memo->roots.items[query];
    return (Written){.series_bound = series_over_time(memo, result),
                     .interval_ms = memo->workload->queries.items[query].schedule.interval_ms,
                     .rule_count = 1,
                     .sign = memo->groups.sign[result.index]};
}

void written_add(Written *sum, Written more) {
    sum->series_bound += more.series_bound;
    sum->estimated_series += more.estimated_series;
    sum->interval_ms = sum->rule_count ? MIN(sum->interval_ms, more.interval_ms) : more.interval_ms;
    sum->rule_count += more.rule_count;
    sum->sign |= more.sign;
}

/* What the user has not stated about a recorded metric follows from its rules. */
static void take_written_facts(Source *source, Written written) {
    ResolvedSource *facts = &source->facts;
    if (!facts->has_own_entry) *facts = (ResolvedSource){.value_sign = SIGN_UNKNOWN};
    bool counted = facts->stated.series_count > 0;
    source->writer_count = counted ? 0 : written.rule_count;
    source->written_series = written.estimated_series;
    if (!counted && isfinite(written.series_bound))
        facts->stated.series_count = written.series_bound;
    if (!facts->stated.sample_interval_ms || facts->stated.interval_is_of_scrapes)
        facts->stated.sample_interval_ms = written.interval_ms;
    if (facts->value_sign == SIGN_UNKNOWN) facts->value_sign = written.sign;
}

static SourceId find_source(Memo *memo, Symbol name, bool is_table) {
    Hash key = map_key(name.index, is_table, 0, 0);
    SourceId source = {map_intern(&memo->source_by_name, key, memo->sources.count)};
    if (source.index < memo->sources.count) return source;
    /* A selector without a name may match any metric, so no fact is sure to hold for it. */
    ResolvedSource facts = {.value_sign = SIGN_UNKNOWN};
    const char *text = symbol_text(&memo->ir.symbols, name);
    if (name.index) facts = facts_resolve(&memo->workload->facts, text);
    const Table *schema = is_table ? catalog_find(&memo->workload->catalog, text) : NULL;
    VECTOR_PUSH(&memo->sources,
                (Source){.name = name, .facts = facts, .is_table = is_table, .schema = schema});
    const Surroundings *around = is_table ? NULL : memo->surroundings;
    uint32_t recorded =
        around ? map_find(&around->written_by_name, symbol_hash(&memo->ir.symbols, name))
               : NO_INDEX;
    if (recorded != NO_INDEX)
        take_written_facts(&VECTOR_LAST(&memo->sources), around->written.items[recorded]);
    return source;
}

void memo_add_recorded_metric(Memo *memo, const uint32_t *queries, uint32_t count) {
    const char *name = memo->workload->queries.items[queries[0]].recorded_as;
    SourceId id = find_source(memo, symbol_intern(&memo->ir.symbols, name, strlen(name)), false);
    Source *source = &memo->sources.items[id.index];
    source->first_writer = memo->writers.count;
    Written written = {0};
    for (uint32_t i = 0; i < count; i++) {
        VECTOR_PUSH(&memo->writers, memo->roots.items[queries[i]]);
        written_add(&written, memo_written_by(memo, queries[i]));
    }
    take_written_facts(source, written);
}

static Properties derive_properties(Memo *memo, Expression expression) {
    const Operation *operation = operation_of(&memo->ir, expression.operation);
    if (operation->kind == OPERATOR_SCAN) {
        SourceId source = find_source(memo, operation->source, operation->flags & FLAG_TABLE);
        return properties_of_scan(&memo->ir, expression.operation, source,
                                  &memo->sources.items[source.index].facts);
    }
    Properties inputs[MAX_INPUTS] = {0};
    for (uint32_t i = 0; i < expression.input_count; i++)
        inputs[i] = group_properties(memo, expression.inputs[i]);
    const Source *source = expression.input_count ? group_source(memo, expression.inputs[0]) : NULL;
    return properties_derive(&memo->ir, expression.operation, inputs, expression.input_count,
                             source ? &source->facts.stated : NULL);
}

GroupId memo_add_group(Memo *memo, Expression expression, const SummaryList *summaries,
                       uint8_t rule) {
    GroupTable *groups = &memo->groups;
    Hash parts[1 + MAX_INPUTS] = {operation_of(&memo->ir, expression.operation)->hash};
    for (uint32_t i = 0; i < expression.input_count; i++)
        parts[1 + i] = groups->hash[expression.inputs[i].index];
    Hash hash = hash_bytes(parts, (1 + expression.input_count) * sizeof(Hash));
    GroupId group = {map_intern(&memo->group_by_hash, hash, groups->count)};
    if (group.index < groups->count) return group;

    uint32_t row = group_table_append(groups);
    groups->hash[row] = hash;
    groups->first_candidate[row] = groups->last_candidate[row] = NO_ID(CandidateId);
    groups->first_demand[row] = groups->first_grid[row] = NO_INDEX;
    set_properties(groups, row, derive_properties(memo, expression));
    memo_add_candidates(memo, group, expression, summaries, rule);
    groups->value_bound[row] = derive_value_bound(memo, group);
    return group;
}

GroupId memo_add_tree(Memo *memo, Node *tree) {
    if (!tree->group_plus_one) {
        Expression expression = {tree->operation, tree->input_count, {{0}}};
        for (uint32_t i = 0; i < tree->input_count; i++)
            expression.inputs[i] = memo_add_tree(memo, tree->inputs[i]);
        tree->group_plus_one = memo_add_group(memo, expression, NULL, 0).index + 1;
    }
    return (GroupId){tree->group_plus_one - 1};
}

CandidateId memo_add_candidate(Memo *memo, GroupId group, Expression expression, SummaryId summary,
                               uint8_t rule) {
    /* Sketches always come with parameters of their own family, and nothing else has any. */
    const Family *family = group_family(memo, group);
    uint8_t sketch_family =
        family && family_is_sketch(family) ? memo->groups.family[group.index] : 0;
    CHECK(memo->summaries.items[summary.index].family == sketch_family);

    CandidateTable *candidates = &memo->candidates;
    CandidateId candidate = {candidate_table_append(candidates)};
    uint32_t row = candidate.index;
    candidates->group[row] = group;
    candidates->next[row] = NO_ID(CandidateId);
    candidates->operation[row] = expression.operation;
    candidates->first_input[row] = (InputId){memo->inputs.count};
    candidates->input_count[row] = (uint8_t)expression.input_count;
    candidates->summary[row] = summary;
    candidates->rule[row] = rule;
    for (uint32_t i = 0; i < expression.input_count; i++) {
        uint32_t input = input_table_append(&memo->inputs);
        memo->inputs.candidate[input] = candidate;
        memo->inputs.group[input] = expression.inputs[i];
    }
    CandidateId last = memo->groups.last_candidate[group.index];
    if (HAS_ID(last))
        candidates->next[last.index] = candidate;
    else
        memo->groups.first_candidate[group.index] = candidate;
    memo->groups.last_candidate[group.index] = candidate;
    return candidate;
}

void memo_add_candidates(Memo *memo, GroupId group, Expression expression,
                         const SummaryList *summaries, uint8_t rule) {
    uint32_t count = summaries ? summaries->count : 0;
    if (!count) memo_add_candidate(memo, group, expression, (SummaryId){0}, rule);
    for (uint32_t i = 0; i < count; i++)
        memo_add_candidate(memo, group, expression, summaries->items[i], rule);
}

SummaryId memo_summary(Memo *memo, uint8_t family, Parameters parameters) {
    Hash key = hash_bytes(&parameters, sizeof parameters);
    key.low ^= family;
    SummaryId summary = {map_intern(&memo->summary_by_hash, key, memo->summaries.count)};
    if (summary.index == memo->summaries.count)
        VECTOR_PUSH(&memo->summaries, (Summary){parameters, family});
    return summary;
}

LevelId memo_level(Memo *memo, Level level) {
    Hash key = HASH_WORDS(level.metric, number_bits(level.error), number_bits(level.failure),
                          level.uncounted_query);
    LevelId id = {map_intern(&memo->level_by_hash, key, memo->levels.count)};
    if (id.index == memo->levels.count) VECTOR_PUSH(&memo->levels, level);
    return id;
}

const Family *candidate_family(const Memo *memo, CandidateId candidate) {
    bool reads_out = candidate_operation(memo, candidate)->kind == OPERATOR_SUMMARY_ESTIMATE;
    return group_family(memo, reads_out ? candidate_input(memo, candidate, 0)
                                        : memo->candidates.group[candidate.index]);
}

const Answer *candidate_answer(const Memo *memo, CandidateId readout) {
    return family_answer(candidate_family(memo, readout),
                         candidate_operation(memo, readout)->function);
}
