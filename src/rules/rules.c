#include "rules/rules.h"

#include "memo/late_rows.h"
#include "rules/dead_candidates.h"
#include "rules/demands.h"
#include "rules/edges.h"
#include "rules/grids.h"
#include "rules/rule.h"
#include "rules/spelled_values.h"

typedef enum {
    STEP_WRITTEN,
    STEP_SPLIT,
    STEP_ALONE,
    STEP_REUSE,
    STEP_SIZES,
    STEP_STREAMS,
    STEP_WINDOWS
} Step;

/* Stored tables hold these positions, so a new rule goes at the end. */
static const struct {
    const char *name;
    Step step;
    void (*add)(const RuleRun *run);
    bool original;
} rules[] = {
    {"as-written", STEP_WRITTEN, NULL, true},
    {"exact-states", STEP_ALONE, add_exact_states, true},
    {"sketches", STEP_ALONE, add_sketches, true},
    {"fused-top-k", STEP_ALONE, add_fused_top_k, true},
    {"rollup", STEP_REUSE, add_rollups, true},
    {"top-k-reuse", STEP_REUSE, add_top_k_reuse, true},
    {"chains", STEP_WINDOWS, add_chains, true},
    {"split-measures", STEP_SPLIT, add_split_measures, true},
    {"hydra", STEP_ALONE, add_shared_sketches, true},
    {"fused-totals", STEP_ALONE, add_fused_totals, false},
    {"whole-windows", STEP_WINDOWS, add_whole_windows, false},
    {"nested-windows", STEP_WINDOWS, add_nested_windows, false},
    {"range-states", STEP_SPLIT, add_range_states, false},
    {"fused-aggregates", STEP_ALONE, add_fused_aggregates, false},
    {"tight-bounds", STEP_ALONE, add_tight_bounds, false},
    {"sized-sketches", STEP_SIZES, add_sized_sketches, false},
    {"wider-rollups", STEP_REUSE, add_wider_rollups, false},
    {"common-groups", STEP_REUSE, add_common_groups, false},
    {"shared-selections", STEP_REUSE, add_shared_selections, false},
    {"recorded-results", STEP_REUSE, add_recorded_results, false},
    {"subquery-steps", STEP_STREAMS, add_subquery_steps, false},
    {"fused-filters", STEP_ALONE, add_fused_filters, false},
    {"running-totals", STEP_WINDOWS, add_running_totals, false},
    {"merged-windows", STEP_WINDOWS, add_merged_windows, false},
    {"scheduled-widths", STEP_STREAMS, add_scheduled_widths, false},
};

const char *rule_name(uint32_t rule) { return rule < COUNT_OF(rules) ? rules[rule].name : NULL; }

bool rule_is_original(uint32_t rule) { return rules[rule].original; }

static void run_step(Memo *memo, RuleOptions options, Step step, RuleRun run) {
    run.memo = memo;
    run.group_count = memo->groups.count;
    for (; run.rule < COUNT_OF(rules); run.rule++)
        if (rules[run.rule].step == step && !(options.disabled >> run.rule & 1) &&
            (rules[run.rule].original || !options.original_only))
            rules[run.rule].add(&run);
}

/* Most real queries are exact, and a top-k alone has 560 sketch sizes, so it pays to ask first. */
static bool *find_approximate_groups(const Memo *memo, RuleOptions options) {
    bool *approximate = ALLOCATE(bool, memo->groups.count);
    bool all = options.offers_everything || !memo->enforces_targets;
    GroupList pending = {0};
    for (uint32_t query = 0; query < memo->roots.count; query++)
        if (HAS_ID(memo->roots.items[query]) &&
            (all || memo->workload->queries.items[query].target.error > 0))
            VECTOR_PUSH(&pending, memo->roots.items[query]);
    while (pending.count) {
        GroupId group = VECTOR_POP(&pending);
        if (approximate[group.index]) continue;
        approximate[group.index] = true;
        FOR_EACH_CANDIDATE (candidate, memo, group)
            FOR_EACH_INPUT (input, memo, candidate)
                VECTOR_PUSH(&pending, memo->inputs.group[input.index]);
    }
    VECTOR_FREE(&pending);
    return approximate;
}

void rules_pass1(Memo *memo, RuleOptions options) {
    pin_spelled_values(memo);
    run_step(memo, options, STEP_SPLIT, (RuleRun){0});
    bool *approximate = find_approximate_groups(memo, options);
    run_step(memo, options, STEP_ALONE, (RuleRun){.approximate = approximate});
    free(approximate);
}

static void connect_and_prune(Memo *memo) {
    build_edges(memo);
    eliminate_dead_candidates(memo);
}

static void meet_targets(Memo *memo, RuleOptions options) {
    Shares shares = {0};
    run_step(memo, options, STEP_SIZES, (RuleRun){.shares = &shares});
    set_readout_levels(memo, &shares, options.offers_everything);
    VECTOR_FREE(&shares);
}

void rules_reuse(Memo *memo, RuleOptions options) {
    pin_spelled_values(memo);
    run_step(memo, options, STEP_REUSE, (RuleRun){0});
}

void rules_pass2(Memo *memo, RuleOptions options) {
    run_step(memo, options, STEP_REUSE, (RuleRun){0});
    memo_sort(memo);
    bool has_sketches = memo->summaries.count > 1;
    if (has_sketches) {
        if (memo->enforces_targets) meet_targets(memo, options);
        /* Chains are built only for the sizes that some query can use. */
        connect_and_prune(memo);
    }
    uint32_t candidates = memo->candidates.count;
    mark_late_writes(memo);
    RuleRun windows = {.reads_per_second = ALLOCATE(double, memo->groups.count)};
    run_step(memo, options, STEP_STREAMS, windows);
    find_grids(memo);
    run_step(memo, options, STEP_WINDOWS, windows);
    free(windows.reads_per_second);
    if (has_sketches && memo->candidates.count == candidates) return;
    if (memo->candidates.count > candidates) memo_sort(memo);
    connect_and_prune(memo);
}
