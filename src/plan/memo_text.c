/* The memo as text and as a graph. Sizes of one candidate that fare alike share a line, unless the
 * view is verbose. */
#include "plan/memo_view.h"

#include "plan/describe.h"
#include "rules/dead_candidates.h"
#include "rules/demands.h"
#include "rules/rules.h"

#include <math.h>

static const char *const alternative_names[ALTERNATIVE_COUNT] = {
    "query", "query+shared", "query+kept", "ingestion", "ingestion+kept"};

static void add_group_name(Text *text, GroupId group) {
    text_format(text, " g%u", group.index + 1);
}

static void add_candidate(const Memo *memo, CandidateId candidate, Text *text) {
    const Operation *operation = candidate_operation(memo, candidate);
    text_format(text, "%s ", operator_name(operation->kind));
    if (operation->kind == OPERATOR_SUMMARY_ESTIMATE)
        text_format(text, "[%s] ", candidate_family(memo, candidate)->name);
    describe_candidate(memo, candidate, text);
    if (memo->candidates.input_count[candidate.index]) text_add(text, " <-");
    FOR_EACH_INPUT (input, memo, candidate) add_group_name(text, memo->inputs.group[input.index]);
    if (memo->candidates.rule[candidate.index])
        text_format(text, " (%s)", rule_name(memo->candidates.rule[candidate.index]));
}

static void add_variant(const Memo *memo, CandidateId candidate, Text *text) {
    describe_size(memo, memo->candidates.summary[candidate.index], text);
    const Level *level = candidate_level(memo, candidate);
    if (!level->metric || isinf(level->error)) return;
    text_format(text, " %s %.3g", metric_name(level->metric), level->error);
    if (level->failure < 1) text_format(text, " at %.3g", level->failure);
}

static void add_metric_rule(const Memo *memo, EdgeId edge, Text *text) {
    text_format(text, " (%s; accepted:", metric_name(edge_metric(memo, edge)));
    MetricSet accepted = edge_accepted_metrics(memo, edge);
    for (Metric metric = 1; metric < METRIC_COUNT; metric++)
        if (accepted & METRIC_BIT(metric)) text_format(text, " %s", metric_name(metric));
    text_add(text, accepted ? ")" : " none)");
}

static void add_causes(const Memo *memo, CauseFinder *finder, CandidateId candidate, Text *text) {
    find_causes(finder, memo, candidate);
    uint32_t said = 0;
    for (uint32_t i = 0; i < finder->causes.count; i++) {
        Cause cause = finder->causes.items[i];
        if (said >> cause.verdict & 1) continue;
        text_format(text, "%s%s", said ? ", " : "pruned: ", verdict_name(cause.verdict));
        if (cause.verdict == VERDICT_METRIC_RULE) add_metric_rule(memo, cause.edge, text);
        said |= 1U << cause.verdict;
    }
}

static void add_fate(const MemoView *view, CauseFinder *finder, CandidateId candidate, Text *text) {
    if (!candidate_is_alive(view->memo, candidate)) add_causes(view->memo, finder, candidate, text);
    for (Alternative alternative = 0; view->physical && alternative < ALTERNATIVE_COUNT;
         alternative++) {
        PruneReason reason = physical_prune_reason(view->physical, candidate, alternative);
        if (!reason && !(view->physical->usable[candidate.index] & ALTERNATIVE_BIT(alternative)))
            continue;
        text_format(text, "%s%s", text->length ? ", " : "", alternative_names[alternative]);
        if (reason) text_format(text, " pruned: %s", prune_reason_name(reason));
    }
}

typedef struct {
    Text head, fate, variants;
    uint32_t count;
} Line;

enum { VARIANTS_NAMED = 8 };

static void end_line(Line *line, Text *text) {
    if (!line->count) return;
    text_format(text, "    %s", text_string(&line->head));
    if (line->variants.length) text_format(text, ":%s", text_string(&line->variants));
    if (line->count > VARIANTS_NAMED) text_format(text, " | ... (%u in all)", line->count);
    if (line->fate.length) text_format(text, "; %s", text_string(&line->fate));
    text_add_char(text, '\n');
    text_clear(&line->variants);
    line->count = 0;
}

static void swap_texts(Text *a, Text *b) {
    Text held = *a;
    *a = *b;
    *b = held;
}

static void write_candidates(const MemoView *view, CauseFinder *finder, GroupId group, Text *text) {
    Line line = {0};
    Text head = {0}, fate = {0};
    FOR_EACH_CANDIDATE (candidate, view->memo, group) {
        text_clear(&head);
        text_clear(&fate);
        add_candidate(view->memo, candidate, &head);
        add_fate(view, finder, candidate, &fate);
        if (view->verbose || strcmp(text_string(&head), text_string(&line.head)) != 0 ||
            strcmp(text_string(&fate), text_string(&line.fate)) != 0)
            end_line(&line, text);
        swap_texts(&head, &line.head);
        swap_texts(&fate, &line.fate);
        if (line.count++ >= VARIANTS_NAMED) continue;
        if (line.variants.length) text_add(&line.variants, " |");
        add_variant(view->memo, candidate, &line.variants);
    }
    end_line(&line, text);
    Text *texts[] = {&head, &fate, &line.head, &line.fate, &line.variants};
    for (size_t i = 0; i < COUNT_OF(texts); i++) text_free(texts[i]);
}

static void write_group_heading(const MemoView *view, GroupId group, IntegerVector *grids,
                                Text *text) {
    const Memo *memo = view->memo;
    text_format(text, "g%u = ", group.index + 1);
    add_candidate(memo, memo->groups.first_candidate[group.index], text);
    if (memo->groups.sign[group.index] != SIGN_UNKNOWN)
        text_format(text, "; %s", sign_name(memo->groups.sign[group.index]));
    if (isfinite(memo->groups.value_bound[group.index]))
        text_format(text, "; values <= %.12g", memo->groups.value_bound[group.index]);
    view_grids(view, group, grids);
    for (uint32_t i = 0; i < grids->count; i++) {
        text_add(text, i ? ", " : "; grid ");
        if (grids->items[i])
            text_add_duration(text, grids->items[i]);
        else
            text_add(text, "unknown");
    }
    text_add_char(text, '\n');
}

static void write_queries(const MemoView *view, IntegerVector *groups, Text *text) {
    const Memo *memo = view->memo;
    for (uint32_t i = 0; i < memo->roots.count; i++) {
        const Query *query = &memo->workload->queries.items[i];
        text_add_one_line(text, query->id);
        if (!HAS_ID(memo->roots.items[i])) {
            text_format(text, " is %s\n", query_status_name(query->status));
            continue;
        }
        text_add(text, " reads");
        add_group_name(text, memo->roots.items[i]);
        groups->count = 0;
        if (view->has_edges) find_exact_only_groups(memo, i, groups);
        if (groups->count) text_add(text, "; only exactly:");
        for (uint32_t j = 0; j < groups->count; j++)
            add_group_name(text, (GroupId){(uint32_t)groups->items[j]});
        text_add_char(text, '\n');
    }
}

void memo_write_text(const MemoView *view, Text *text) {
    const Memo *memo = view->memo;
    uint32_t standing = 0, all = view->has_candidates ? memo->candidates.count : 0;
    FOR_EACH_ID (CandidateId, candidate, all) standing += view_shows(view, candidate);
    text_add_one_line(text, memo->workload->id);
    text_format(text, " after %s: %u groups, %u candidates, %u pruned\n\n", view->stage,
                memo->groups.count, standing, all - standing);

    IntegerVector numbers = {0};
    CauseFinder finder = view->has_edges ? cause_finder_open(memo) : (CauseFinder){0};
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        write_group_heading(view, group, &numbers, text);
        if (view->has_candidates) write_candidates(view, &finder, group, text);
    }
    text_add_char(text, '\n');
    write_queries(view, &numbers, text);
    cause_finder_close(&finder);
    VECTOR_FREE(&numbers);
}

void memo_write_choice(const Memo *memo, const AlternativeSet *taken, Text *text) {
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        FOR_EACH_CANDIDATE (candidate, memo, group) {
            if (!taken[candidate.index]) continue;
            text_format(text, "g%u: ", group.index + 1);
            add_candidate(memo, candidate, text);
            add_variant(memo, candidate, text);
            const char *separator = "; ";
            for (Alternative alternative = 0; alternative < ALTERNATIVE_COUNT; alternative++) {
                if (!(taken[candidate.index] & ALTERNATIVE_BIT(alternative))) continue;
                text_format(text, "%s%s", separator, alternative_names[alternative]);
                separator = ", ";
            }
            text_add_char(text, '\n');
        }
    }
}

/* An arrow for each group that some standing candidate reads; dashed where a rule added it. */
void memo_write_dot(const MemoView *view, Text *text) {
    const Memo *memo = view->memo;
    Text label = {0};
    text_add(text, "strict digraph memo {\n  rankdir=BT;\n  node [shape=box];\n");
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        CandidateId first = memo->groups.first_candidate[group.index];
        text_clear(&label);
        text_format(&label, "g%u %s\n", group.index + 1,
                    operator_name(group_operation(memo, group)->kind));
        describe_candidate(memo, first, &label);
        text_format(text, "  g%u [label=", group.index + 1);
        add_dot_string(text, text_string(&label));
        text_add(text, "];\n");
        FOR_EACH_CANDIDATE (candidate, memo, group) {
            if (view->has_candidates && !view_shows(view, candidate)) continue;
            FOR_EACH_INPUT (input, memo, candidate)
                text_format(text, "  g%u -> g%u%s;\n", memo->inputs.group[input.index].index + 1,
                            group.index + 1,
                            memo->candidates.rule[candidate.index] ? " [style=dashed]" : "");
        }
    }
    text_add(text, "}\n");
    text_free(&label);
}
