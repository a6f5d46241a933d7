/* The memo as sketchplan-memo/1; see docs/output.md. Groups are g1, g2, ... and candidates c1, c2,
 * ..., in the order in which they were made. */
#include "plan/memo_view.h"

#include "plan/describe.h"
#include "rules/dead_candidates.h"
#include "rules/demands.h"
#include "rules/rules.h"

#include <math.h>

typedef struct {
    const MemoView *view;
    const Memo *memo;
    JsonWriter json;
    Text scratch;
    IntegerVector numbers;
    CauseFinder finder;
} Writer;

static void put_id(const Writer *writer, const char *key, char letter, uint32_t index) {
    char id[16];
    snprintf(id, sizeof id, "%c%u", letter, index + 1);
    json_put_string(writer->json, key, id);
}

static void put_level(const Writer *writer, const char *key, CandidateId candidate) {
    const Level *level = candidate_level(writer->memo, candidate);
    if (level->metric && isfinite(level->error))
        put_accuracy(writer->json, key, level->metric, level->error, level->failure);
    else
        json_put_null(writer->json, key);
}

static void put_alternative(const Writer *writer, Alternative alternative) {
    json_put_string(writer->json, "timing", alternative_timing(alternative));
    json_put_string(writer->json, "lifetime", alternative_lifetime(alternative));
}

static void begin_candidate(Writer *writer, CandidateId candidate) {
    const Memo *memo = writer->memo;
    json_begin_object(writer->json, NULL);
    put_id(writer, "id", 'c', candidate.index);
    put_id(writer, "group", 'g', memo->candidates.group[candidate.index].index);
    put_operator(writer->json, memo, candidate, memo->candidates.summary[candidate.index],
                 &writer->scratch);
    if (!candidate_family(memo, candidate)) json_put_null(writer->json, "summary");
    put_level(writer, "required_accuracy", candidate);
    json_put_string(writer->json, "rule", rule_name(memo->candidates.rule[candidate.index]));
    json_begin_array(writer->json, "inputs");
    FOR_EACH_INPUT (input, memo, candidate)
        put_id(writer, NULL, 'g', memo->inputs.group[input.index].index);
    json_end_array(writer->json);
}

/* `alternatives` is per candidate, and NULL before Stage 2. */
static void put_candidate(Writer *writer, CandidateId candidate,
                          const AlternativeSet *alternatives) {
    begin_candidate(writer, candidate);
    if (alternatives) {
        json_begin_array(writer->json, "alternatives");
        for (Alternative alternative = 0; alternative < ALTERNATIVE_COUNT; alternative++) {
            if (!(alternatives[candidate.index] & ALTERNATIVE_BIT(alternative))) continue;
            json_begin_object(writer->json, NULL);
            put_alternative(writer, alternative);
            json_end_object(writer->json);
        }
        json_end_array(writer->json);
    }
    json_end_object(writer->json);
}

static void put_group(Writer *writer, GroupId group) {
    static const char *const shapes[] = {"stream", "range", "vector", "scalar", "relation"};
    const Memo *memo = writer->memo;
    JsonWriter json = writer->json;
    Properties properties = group_properties(memo, group);
    json_begin_object(json, NULL);
    put_id(writer, "id", 'g', group.index);
    json_put_string(json, "hash", name_of('g', memo->groups.hash[group.index]).text + 1);
    put_operator(json, memo, memo->groups.first_candidate[group.index], (SummaryId){0},
                 &writer->scratch);
    json_put_string(json, "shape", shapes[properties.shape]);
    put_labels(json, properties.traits & TRAIT_CLOSED_LABELS ? "only_labels" : "absent_labels",
               &memo->ir, properties.labels);
    json_put_string(json, "labels_from",
                    HAS_ID(properties.source) ? source_name(memo, properties.source) : NULL);
    put_labels(json, "computed_labels", &memo->ir, properties.computed_labels);
    put_labels(json, "fixed_labels", &memo->ir, properties.fixed_labels);
    json_put_string(json, "sign", sign_name(properties.sign));
    json_put_number(json, "most_values", memo->groups.value_bound[group.index]);
    view_grids(writer->view, group, &writer->numbers);
    json_begin_array(json, "grids_ms");
    for (uint32_t i = 0; i < writer->numbers.count; i++)
        json_put_known_integer(json, NULL, writer->numbers.items[i]);
    json_end_array(json);
    json_begin_array(json, "candidates");
    const PhysicalTable *physical = writer->view->physical;
    FOR_EACH_CANDIDATE (candidate, memo, group)
        if (view_shows(writer->view, candidate))
            put_candidate(writer, candidate, physical ? physical->usable : NULL);
    json_end_array(json);
    json_end_object(json);
}

static void put_edge_ends(const Writer *writer, Cause cause) {
    const Memo *memo = writer->memo;
    JsonWriter json = writer->json;
    CandidateId consumer = edge_consumer(memo, cause.edge);
    InputId input = memo->edges.input[cause.edge.index];
    put_id(writer, "consumer", 'c', consumer.index);
    json_put_integer(json, "input",
                     input.index - memo->candidates.first_input[consumer.index].index);
    if (cause.verdict == VERDICT_BELOW_REQUIRED_ACCURACY) put_level(writer, "required", consumer);
    if (cause.verdict == VERDICT_VALUES_PER_EVALUATION_UNKNOWN)
        json_put_string(
            json, "query",
            memo->workload->queries.items[candidate_level(memo, consumer)->uncounted_query].id);
    if (cause.verdict == VERDICT_CHAIN_WIDTH_DOES_NOT_DIVIDE_GRID)
        json_put_integer(json, "window_ms",
                         group_operation(memo, memo->inputs.group[input.index])->step_ms);
    if (cause.verdict != VERDICT_METRIC_RULE) return;
    json_put_string(json, "producer_metric", metric_name(edge_metric(memo, cause.edge)));
    json_begin_array(json, "accepted_metrics");
    for (Metric metric = 1; metric < METRIC_COUNT; metric++)
        if (edge_accepted_metrics(memo, cause.edge) & METRIC_BIT(metric))
            json_put_string(json, NULL, metric_name(metric));
    json_end_array(json);
}

static void put_cause(const Writer *writer, const char *reason, Cause cause) {
    json_begin_object(writer->json, NULL);
    json_put_string(writer->json, "reason", reason);
    json_begin_array(writer->json, "path");
    for (uint32_t i = 0; i < cause.step_count; i++)
        put_id(writer, NULL, 'c', writer->finder.steps.items[cause.first_step + i].index);
    json_end_array(writer->json);
    if (HAS_ID(cause.edge)) put_edge_ends(writer, cause);
    json_end_object(writer->json);
}

static void put_pruned(Writer *writer, CandidateId candidate) {
    if (!candidate_is_alive(writer->memo, candidate)) {
        begin_candidate(writer, candidate);
        find_causes(&writer->finder, writer->memo, candidate);
        json_begin_array(writer->json, "causes");
        for (uint32_t i = 0; i < writer->finder.causes.count; i++)
            put_cause(writer, verdict_name(writer->finder.causes.items[i].verdict),
                      writer->finder.causes.items[i]);
        json_end_array(writer->json);
        json_end_object(writer->json);
    }
    for (Alternative alternative = 0; writer->view->physical && alternative < ALTERNATIVE_COUNT;
         alternative++) {
        PruneReason reason = physical_prune_reason(writer->view->physical, candidate, alternative);
        if (!reason) continue;
        begin_candidate(writer, candidate);
        put_alternative(writer, alternative);
        json_begin_array(writer->json, "causes");
        put_cause(writer, prune_reason_name(reason), (Cause){.edge = NO_ID(EdgeId)});
        json_end_array(writer->json);
        json_end_object(writer->json);
    }
}

/* Each pair of alternatives that can meet over a logical edge. */
static void put_physical_edges(const Writer *writer, CandidateId producer, CandidateId consumer) {
    const AlternativeSet *usable = writer->view->physical->usable;
    json_begin_array(writer->json, "physical");
    for (Alternative reader = 0; reader < ALTERNATIVE_COUNT; reader++) {
        for (Alternative read = 0; read < ALTERNATIVE_COUNT; read++) {
            if (!(usable[consumer.index] & ALTERNATIVE_BIT(reader)) ||
                !(usable[producer.index] & ALTERNATIVE_BIT(read)))
                continue;
            json_begin_object(writer->json, NULL);
            json_begin_object(writer->json, "producer");
            put_alternative(writer, read);
            json_end_object(writer->json);
            json_begin_object(writer->json, "consumer");
            put_alternative(writer, reader);
            json_end_object(writer->json);
            json_put_bool(writer->json, "admissible",
                          alternatives_readable_by(reader) & ALTERNATIVE_BIT(read));
            json_end_object(writer->json);
        }
    }
    json_end_array(writer->json);
}

static void put_edges(const Writer *writer, EdgeId edge) {
    const Memo *memo = writer->memo;
    CandidateId consumer = edge_consumer(memo, edge);
    if (!view_shows(writer->view, consumer)) return;
    for (uint32_t maker = writer->finder.first_maker[memo->edges.offer[edge.index].index];
         maker != NO_INDEX; maker = writer->finder.next_maker[maker]) {
        if (!view_shows(writer->view, (CandidateId){maker})) continue;
        Verdict verdict = memo->edges.verdict[edge.index];
        json_begin_object(writer->json, NULL);
        put_id(writer, "producer", 'c', maker);
        put_edge_ends(writer, (Cause){.verdict = verdict, .edge = edge});
        json_put_bool(writer->json, "admissible", !verdict);
        if (verdict) json_put_string(writer->json, "reason", verdict_name(verdict));
        if (writer->view->physical && !verdict)
            put_physical_edges(writer, (CandidateId){maker}, consumer);
        json_end_object(writer->json);
    }
}

static void put_queries(Writer *writer) {
    const Memo *memo = writer->memo;
    json_begin_array(writer->json, "queries");
    for (uint32_t query = 0; query < memo->roots.count; query++) {
        json_begin_object(writer->json, NULL);
        put_query(writer->json, &memo->workload->queries.items[query], &writer->scratch);
        if (HAS_ID(memo->roots.items[query]))
            put_id(writer, "group", 'g', memo->roots.items[query].index);
        if (writer->view->has_edges) {
            find_exact_only_groups(memo, query, &writer->numbers);
            json_begin_array(writer->json, "exact_only_groups");
            for (uint32_t i = 0; i < writer->numbers.count; i++)
                put_id(writer, NULL, 'g', (uint32_t)writer->numbers.items[i]);
            json_end_array(writer->json);
        }
        json_end_object(writer->json);
    }
    json_end_array(writer->json);
}

void memo_put_json(JsonWriter json, const MemoView *view) {
    const Memo *memo = view->memo;
    Writer writer = {.view = view, .memo = memo, .json = json};
    if (view->has_edges) writer.finder = cause_finder_open(memo);
    json_begin_object(json, NULL);
    json_put_string(json, "format", "sketchplan-memo/1");
    json_put_string(json, "id", memo->workload->id);
    json_put_string(json, "stage", view->stage);
    put_queries(&writer);
    json_begin_array(json, "groups");
    FOR_EACH_ID (GroupId, group, memo->groups.count) put_group(&writer, group);
    json_end_array(json);
    json_begin_array(json, "pruned");
    FOR_EACH_ID (CandidateId, candidate, memo->candidates.count) put_pruned(&writer, candidate);
    json_end_array(json);
    if (view->verbose) {
        json_begin_array(json, "edges");
        if (writer.finder.first_maker)
            FOR_EACH_ID (EdgeId, edge, memo->edges.count) put_edges(&writer, edge);
        json_end_array(json);
    }
    json_end_object(json);
    text_free(&writer.scratch);
    VECTOR_FREE(&writer.numbers);
    cause_finder_close(&writer.finder);
}

void memo_write_json(const MemoView *view, bool indented, Text *text) {
    JsonWriter json = json_writer_open(text, indented);
    memo_put_json(json, view);
    json_writer_close(json);
    if (!indented) text_add_char(text, '\n');
}

void memo_put_choice(JsonWriter json, const char *key, const Memo *memo,
                     const AlternativeSet *taken) {
    Writer writer = {.memo = memo, .json = json};
    json_begin_array(json, key);
    FOR_EACH_ID (GroupId, group, memo->groups.count)
        FOR_EACH_CANDIDATE (candidate, memo, group)
            if (taken[candidate.index]) put_candidate(&writer, candidate, taken);
    json_end_array(json);
    text_free(&writer.scratch);
}
