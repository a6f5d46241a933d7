/* The memo prunes for all queries at once, so a candidate that stands there may still be of no use
 * to this one. What counts here is whether any valid route of the query has it. For the rest, this
 * walks the query as written and names the first obstacle to each family, chain and kept result. */
#include "report/pruned.h"

#include "plan/describe.h"
#include "plan/obstacles.h"
#include "report/metric_words.h"
#include "report/page.h"
#include "report/route.h"

#include <ctype.h>

/* What some valid route of the query has. */
typedef enum {
    USES_CANDIDATE,
    USES_SIZE_OF_STATE,
    USES_KEPT_CHAIN,
    USES_CHAIN_OVER,
    USES_KEPT_RESULT
} Use;

typedef struct {
    Model *model;
    const Memo *memo, *offered;
    const Query *query;
    Arena *arena;
    Map uses, visited;
    Text words;
    PrunedList list;
} Inquiry;

/* What lies between the query and a group. */
typedef struct {
    Place place;
    GroupId reader; /* the nearest aggregate or selector */
    MetricSet carried;
    Barrier barriers[METRIC_COUNT]; /* for each metric that is not carried */
} Path;

static void note_use(Inquiry *inquiry, Use use, uint32_t first, uint32_t second) {
    map_intern(&inquiry->uses, map_key(use, first, second, 0), 0);
}

static bool uses(const Inquiry *inquiry, Use use, uint32_t first, uint32_t second) {
    return map_find(&inquiry->uses, map_key(use, first, second, 0)) != NO_INDEX;
}

static void note_uses(Inquiry *inquiry, uint32_t result) {
    const Model *model = inquiry->model;
    const Memo *memo = inquiry->memo;
    FOR_EACH_WAY (way, &model->graph, result) {
        CandidateId candidate = model->ways.items[way].candidate;
        if (!HAS_ID(candidate)) continue;
        const Site *site = &model->sites.items[model->results.items[result].owner];
        note_use(inquiry, USES_CANDIDATE, candidate.index, 0);
        /* Size 0 stands for any, and for an exact state. */
        note_use(inquiry, USES_SIZE_OF_STATE, site->group.index, 0);
        note_use(inquiry, USES_SIZE_OF_STATE, site->group.index,
                 memo->candidates.summary[candidate.index].index);
        if (!alternative_is_kept(site->alternative)) continue;
        if (candidate_operation(memo, candidate)->kind != OPERATOR_WINDOW_CHAIN) {
            note_use(inquiry, USES_KEPT_RESULT, 0, 0);
            continue;
        }
        note_use(inquiry, USES_KEPT_CHAIN, site->group.index, 0);
        note_use(inquiry, USES_CHAIN_OVER, candidate_input(memo, candidate, 0).index, 0);
    }
}

static void rule_out(Inquiry *inquiry, const char *subject, const char *words, GroupId place) {
    PrunedList *list = &inquiry->list;
    uint32_t at = 0, named = 0, placed = 0;
    while (at < list->count && strcmp(list->items[at].words, words) != 0) at++;
    if (at == list->count)
        VECTOR_PUSH(list, (Pruned){.words = arena_string(inquiry->arena, words)});
    Pruned *pruned = &list->items[at];
    while (named < pruned->subjects.count && strcmp(pruned->subjects.items[named], subject) != 0)
        named++;
    if (named == pruned->subjects.count) VECTOR_PUSH(&pruned->subjects, subject);
    while (placed < pruned->places.count && !SAME_ID(pruned->places.items[placed], place)) placed++;
    if (placed == pruned->places.count) VECTOR_PUSH(&pruned->places, place);
}

/* ---- Sketches and exact states ---- */

static const char *barrier_words(Inquiry *inquiry, const Path *path, Metric metric) {
    text_clear(&inquiry->words);
    describe_barrier(inquiry->memo, metric, path->barriers[metric], &inquiry->words);
    return text_string(&inquiry->words);
}

static PruneReason objection_to_readout(const Memo *memo, CandidateId readout) {
    PruneReason reason = physical_objection(memo, readout, AT_QUERY);
    GroupId state = candidate_input(memo, readout, 0);
    return reason ? reason
                  : physical_objection(memo, memo->groups.first_candidate[state.index], AT_QUERY);
}

/* The plan's memo may not hold them at all. Every obstacle is named, lest a user loosen the target
 * in vain. */
static void explain_exact_target(Inquiry *inquiry, GroupId group, const Path *path) {
    const Memo *offered = inquiry->offered;
    GroupId same = {map_find(&offered->group_by_hash, inquiry->memo->groups.hash[group.index])};
    if (!HAS_ID(same)) return;
    FOR_EACH_CANDIDATE (readout, offered, same) {
        if (!candidate_reads_sketch(offered, readout)) continue;
        const char *name = candidate_family(offered, readout)->name;
        Metric metric = candidate_level(offered, readout)->metric;
        PruneReason objection = objection_to_readout(offered, readout);
        rule_out(inquiry, name,
                 "is a sketch, and the target is exact (requirements.accuracy.max_error)", group);
        if (objection)
            rule_out(inquiry, name, objection_words(objection), group);
        else if (!(path->carried & METRIC_BIT(metric)))
            rule_out(inquiry, name, barrier_words(inquiry, path, metric), group);
    }
}

static void explain_sizes(Inquiry *inquiry, GroupId group, CandidateId readout) {
    const Memo *memo = inquiry->memo;
    GroupId state = candidate_input(memo, readout, 0);
    uint32_t all = 0, small_heaps = 0, unmeasured = 0, coarse = 0;
    Map counted = {0};
    FOR_EACH_EDGE (edge, memo, memo->candidates.first_input[readout.index]) {
        SummaryId size = memo->offers.summary[memo->edges.offer[edge.index].index];
        if (map_intern(&counted, map_key(size.index, 0, 0, 0), all) != all) continue;
        all++;
        if (uses(inquiry, USES_SIZE_OF_STATE, state.index, size.index)) continue;
        Verdict verdict = memo->edges.verdict[edge.index];
        ++*(verdict == VERDICT_HEAP_SMALLER_THAN_TOP_K ? &small_heaps
            : verdict == VERDICT_NO_GUARANTEE          ? &unmeasured
                                                       : &coarse);
    }
    map_free(&counted);
    const struct {
        uint32_t count;
        const char *words;
    } reasons[] = {{small_heaps, "holds fewer keys than are ranked"},
                   {unmeasured, "has no entry in measured_guarantees"},
                   {coarse, "is too coarse for the target (max_error, failure_probability)"}};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (reasons[i].count)
            rule_out(inquiry,
                     arena_format(inquiry->arena, "%s at %u of its %u sizes",
                                  candidate_family(memo, readout)->name, reasons[i].count, all),
                     reasons[i].words, group);
}

static void explain_shortfall(Inquiry *inquiry, GroupId group, CandidateId readout,
                              const Path *path, bool merged) {
    const Memo *memo = inquiry->memo;
    Shortfall shortfall = memo->enforces_targets
                              ? shortfall_of(memo, inquiry->query, readout, path->carried, merged)
                              : SHORT_OF_SIZE;
    Metric metric = candidate_level(memo, readout)->metric;
    const char *words = shortfall_words(shortfall);
    if (shortfall == SHORT_OF_SIZE) {
        explain_sizes(inquiry, group, readout);
        return;
    }
    if (shortfall == SHORT_OF_BOUND) {
        const char *cause = candidate_answer(memo, readout)->unbounded_because;
        words = arena_format(
            inquiry->arena,
            "has no sound error bound, unless the deployment gives measured_guarantees: %s",
            cause ? cause : "the rule tight-bounds, which gives it one, is off");
    } else if (!(path->carried & METRIC_BIT(metric))) {
        /* No other target and no stated fact gets past an operator. */
        words = barrier_words(inquiry, path, metric);
    } else if (!(target_metrics(&inquiry->query->target) & METRIC_BIT(metric))) {
        text_clear(&inquiry->words);
        describe_other_metric(metric, &inquiry->query->target, &inquiry->words);
        words = text_string(&inquiry->words);
    }
    rule_out(inquiry, candidate_family(memo, readout)->name, words, group);
}

/* The chain that a candidate of a state merges, or no id. */
static GroupId chain_under(const Memo *memo, CandidateId candidate) {
    if (candidate_operation(memo, candidate)->kind != OPERATOR_SUMMARY_MERGE) return NO_ID(GroupId);
    GroupId below = candidate_input(memo, candidate, 0);
    while (group_operation(memo, below)->kind == OPERATOR_TIME_RANGE ||
           group_operation(memo, below)->kind == OPERATOR_TIME_SHIFT)
        below = group_input(memo, below, 0);
    return group_operation(memo, below)->kind == OPERATOR_WINDOW_CHAIN ? below : NO_ID(GroupId);
}

/* For a family that the query can use. What stops every chain is said once, at the scan. */
static void explain_chains_of(Inquiry *inquiry, GroupId group, CandidateId readout) {
    const Memo *memo = inquiry->memo;
    GroupId state = candidate_input(memo, readout, 0);
    bool offered = false, usable = false;
    IntegerVector other_widths = {0};
    FOR_EACH_CANDIDATE (candidate, memo, state) {
        GroupId chain = chain_under(memo, candidate);
        if (!HAS_ID(chain)) continue;
        offered = true;
        if (uses(inquiry, USES_KEPT_CHAIN, chain.index, 0))
            usable = true;
        else
            VECTOR_PUSH(&other_widths, group_operation(memo, chain)->step_ms);
    }
    integers_make_set(&other_widths);
    for (uint32_t i = 0; usable && i < other_widths.count; i++) {
        text_clear(&inquiry->words);
        text_add(&inquiry->words, "a window of ");
        text_add_duration(&inquiry->words, other_widths.items[i]);
        rule_out(inquiry, arena_string(inquiry->arena, text_string(&inquiry->words)),
                 "does not end at every time that this query runs", group);
    }
    VECTOR_FREE(&other_widths);
    if (!offered || usable) return;
    const char *subject =
        arena_format(inquiry->arena, "a chain of %s", group_family(memo, state)->name);
    PruneReason objection = objection_below(memo, readout);
    if (objection && objection != PRUNED_NO_INGESTION_PIPELINE)
        rule_out(inquiry, subject, objection_words(objection), group);
    else if (memo->enforces_targets && candidate_reads_sketch(memo, readout) &&
             candidate_answer(memo, readout)->lost_in_merge && !memo->has_tight_bounds)
        rule_out(inquiry, subject, shortfall_words(SHORT_AFTER_MERGE), group);
}

static void explain_readout(Inquiry *inquiry, GroupId group, CandidateId readout,
                            const Path *path) {
    const Memo *memo = inquiry->memo;
    const char *name = candidate_family(memo, readout)->name;
    bool sketch = candidate_reads_sketch(memo, readout);
    if (uses(inquiry, USES_SIZE_OF_STATE, candidate_input(memo, readout, 0).index, 0)) {
        if (sketch) explain_sizes(inquiry, group, readout);
        explain_chains_of(inquiry, group, readout);
        return;
    }
    /* Without raw data, only a chain could feed it. */
    bool needs_chain = !stated_or(memo->workload->deployment.raw_data_retained, true);
    PruneReason objection = objection_to_readout(memo, readout);
    if (!objection && needs_chain) objection = objection_below(memo, readout);
    if (objection)
        rule_out(inquiry, name, objection_words(objection), group);
    else if (sketch)
        explain_shortfall(inquiry, group, readout, path, needs_chain);
    else if (needs_chain)
        rule_out(inquiry, name, objection_words(PRUNED_RAW_DATA_NOT_RETAINED), group);
}

/* A readout has a copy for each level and metric. One in a metric that would do speaks for all. */
static CandidateId spokesman(const Inquiry *inquiry, GroupId group, GroupId state,
                             MetricSet carried) {
    const Memo *memo = inquiry->memo;
    CandidateId first = NO_ID(CandidateId);
    FOR_EACH_CANDIDATE (candidate, memo, group) {
        if (candidate_operation(memo, candidate)->kind != OPERATOR_SUMMARY_ESTIMATE ||
            !SAME_ID(candidate_input(memo, candidate, 0), state))
            continue;
        if (carried & target_metrics(&inquiry->query->target) &
            METRIC_BIT(candidate_level(memo, candidate)->metric))
            return candidate;
        if (!HAS_ID(first)) first = candidate;
    }
    return first;
}

/* ---- Everything else ---- */

static void explain_plain_candidate(Inquiry *inquiry, GroupId group, CandidateId candidate) {
    const Memo *memo = inquiry->memo;
    if (uses(inquiry, USES_CANDIDATE, candidate.index, 0)) return;
    PruneReason objection = physical_objection(memo, candidate, AT_QUERY);
    if (objection == PRUNED_RAW_DATA_NOT_RETAINED) return; /* said at the scan */
    const char *subject = candidate_is_rollup(memo, candidate) ? "a rollup"
                          : candidate_is_reuse(memo, candidate)
                              ? "a shared ranking"
                              : operator_name(candidate_operation(memo, candidate)->kind);
    if (objection)
        rule_out(inquiry, subject, objection_words(objection), group);
    else if (candidate_is_reuse(memo, candidate))
        rule_out(inquiry, subject, "needs a wider result, which cannot be had for this query",
                 group);
}

static void explain_candidates(Inquiry *inquiry, GroupId group, const Path *path) {
    const Memo *memo = inquiry->memo;
    bool exact = memo->enforces_targets && inquiry->query->target.error == 0;
    if (exact) explain_exact_target(inquiry, group, path);
    Map states = {0};
    FOR_EACH_CANDIDATE (candidate, memo, group) {
        if (candidate_operation(memo, candidate)->kind != OPERATOR_SUMMARY_ESTIMATE) {
            explain_plain_candidate(inquiry, group, candidate);
            continue;
        }
        GroupId state = candidate_input(memo, candidate, 0);
        uint32_t fresh = states.count;
        if (!(exact && candidate_reads_sketch(memo, candidate)) &&
            map_intern(&states, map_key(state.index, 0, 0, 0), fresh) == fresh)
            explain_readout(inquiry, group, spokesman(inquiry, group, state, path->carried), path);
    }
    map_free(&states);
}

static const char *missing_state_words(const Inquiry *inquiry, GroupId reader) {
    const Memo *memo = inquiry->memo;
    FOR_EACH_CANDIDATE (candidate, memo, reader) {
        if (candidate_operation(memo, candidate)->kind != OPERATOR_SUMMARY_ESTIMATE ||
            !uses(inquiry, USES_CANDIDATE, candidate.index, 0))
            continue;
        GroupId state = candidate_input(memo, candidate, 0);
        FOR_EACH_CANDIDATE (maker, memo, state) {
            bool takes_whole_windows = memo->candidates.input_count[maker.index] > 1;
            if (takes_whole_windows || HAS_ID(chain_under(memo, maker)))
                return NULL; /* see explain_chains_of */
        }
        return unchained_words(memo, state);
    }
    return "it takes a mergeable state, and this query can use none here";
}

static void explain_scan(Inquiry *inquiry, GroupId scan, const Path *path) {
    const Memo *memo = inquiry->memo;
    if (!stated_or(memo->workload->deployment.raw_data_retained, true))
        rule_out(inquiry, "running it as written", objection_words(PRUNED_RAW_DATA_NOT_RETAINED),
                 path->reader);
    bool chained = uses(inquiry, USES_CHAIN_OVER, scan.index, 0);
    /* Without ingestion, a deployment that keeps results can still keep windows. Without a phase,
     * a reader can still take whole ones. */
    if (chained && (!facts_are_ingesting(&memo->workload->facts) ||
                    !context_of(&inquiry->model->contexts, path->place.context)->grid_ms))
        return;
    const char *obstacle = chain_obstacle(inquiry->model, inquiry->query, scan, path->place);
    if (!obstacle) obstacle = missing_state_words(inquiry, path->reader);
    if (obstacle)
        rule_out(inquiry, "a window chain",
                 arena_format(inquiry->arena, "cannot be had: %s", obstacle), path->reader);
}

static void explain_kept_results(Inquiry *inquiry, GroupId root, Place place) {
    if (uses(inquiry, USES_KEPT_RESULT, 0, 0)) return;
    const Context *context = context_of(&inquiry->model->contexts, place.context);
    const char *words =
        !stated_or(inquiry->memo->workload->deployment.query_time_results_retained, false)
            ? objection_words(PRUNED_RESULTS_NOT_RETAINED)
        : context->notice_ms < INT64_MAX
            ? "needs a query that is known in advance (predictability, known_at)"
        : !context->grid_ms || !context->periodic
            ? "needs a schedule that recurs with a known phase (fixed_interval_at)"
        : inquiry->memo->groups.traits[root.index] & TRAIT_WRITTEN_LATE
            ? "would miss samples that a rule writes after their time"
        : rows_can_be_late(inquiry->memo, root)
            ? "would miss rows that come late, unless max_out_of_order_ms is 0"
        : inquiry->memo->groups.traits[root.index] & TRAIT_UNKEEPABLE
            ? "needs a query that can be computed in advance"
            : objection_words(PRUNED_EXCLUDED);
    rule_out(inquiry, "a kept result", words, root);
}

static void walk(Inquiry *inquiry, GroupId group, const Path *above);

static void walk_inputs(Inquiry *inquiry, CandidateId candidate, const Path *path) {
    const Memo *memo = inquiry->memo;
    for (uint32_t input = 0; input < memo->candidates.input_count[candidate.index]; input++) {
        Path below = *path;
        below.place = place_of_inputs(&inquiry->model->contexts,
                                      candidate_operation(memo, candidate), path->place);
        below.carried &= metrics_carried(memo, candidate, input);
        for (Metric metric = 1; metric < METRIC_COUNT; metric++)
            if (path->carried & ~below.carried & METRIC_BIT(metric))
                below.barriers[metric] = (Barrier){candidate, input};
        walk(inquiry, candidate_input(memo, candidate, input), &below);
    }
}

static void walk(Inquiry *inquiry, GroupId group, const Path *above) {
    const Memo *memo = inquiry->memo;
    Path path = *above;
    /* Of several measures, each has candidates of its own. */
    CandidateId written = memo->groups.first_candidate[group.index],
                split = memo->groups.last_candidate[group.index];
    if (candidate_operation(memo, split)->kind == OPERATOR_ZIP) written = split;
    const Operation *operation = candidate_operation(memo, written);
    if (memo->groups.shape[group.index] == SHAPE_VECTOR || operation->grouping) path.reader = group;

    Hash key = HASH_WORDS(group.index, path.reader.index, path.carried,
                          HASH_PARTS(place_hash(&inquiry->model->contexts, path.place)));
    uint32_t fresh = inquiry->visited.count;
    if (map_intern(&inquiry->visited, key, fresh) != fresh) return;
    explain_candidates(inquiry, group, &path);
    if (operation->kind == OPERATOR_SCAN) explain_scan(inquiry, group, &path);
    walk_inputs(inquiry, written, &path);
}

PrunedList find_pruned(Planning *planning, uint32_t query, const Reach *usable, const Memo *offered,
                       Arena *arena) {
    Inquiry inquiry = {.model = &planning->model,
                       .memo = &planning->memo,
                       .offered = offered,
                       .query = &planning->workload->queries.items[query],
                       .arena = arena};
    for (uint32_t i = 0; i < usable->results.count; i++)
        note_uses(&inquiry, usable->results.items[i]);
    GroupId root = planning->memo.roots.items[query];
    Path path = {.place = place_of_query(&planning->model.contexts, inquiry.query),
                 .reader = root,
                 .carried = ALL_METRICS};
    walk(&inquiry, root, &path);
    explain_kept_results(&inquiry, root, path.place);
    map_free(&inquiry.uses);
    map_free(&inquiry.visited);
    text_free(&inquiry.words);
    return inquiry.list;
}

void pruned_list_free(PrunedList *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        VECTOR_FREE(&list->items[i].subjects);
        VECTOR_FREE(&list->items[i].places);
    }
    VECTOR_FREE(list);
}

void describe_pruned(const Pruned *pruned, Text *text) {
    const char *first = pruned->subjects.items[0];
    text_format(text, "%c%s %s", toupper((unsigned char)*first), first + 1, pruned->words);
    uint32_t others = pruned->subjects.count - 1;
    if (others) text_add(text, "; likewise ");
    for (uint32_t i = 0; i < others; i++)
        text_format(text, "%s%s", page_separator(i, others), pruned->subjects.items[i + 1]);
}
