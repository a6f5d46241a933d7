#include "rules/rules.h"

#include "rules/dead_candidates.h"
#include "rules/demands.h"
#include "rules/edges.h"
#include "rules/grids.h"
#include "rules/rule.h"

typedef enum { STEP_WRITTEN, STEP_ALONE, STEP_REUSE, STEP_WINDOWS } Step;

/* Stored tables hold these positions, so a new rule goes at the end. */
static const struct {
    const char *name;
    Step step;
    void (*add)(const RuleRun *run);
} rules[] = {
    {"as-written", STEP_WRITTEN, NULL},     {"exact-states", STEP_ALONE, add_exact_states},
    {"sketches", STEP_ALONE, add_sketches}, {"fused-top-k", STEP_ALONE, add_fused_top_k},
    {"rollup", STEP_REUSE, add_rollups},    {"top-k-reuse", STEP_REUSE, add_top_k_reuse},
    {"chains", STEP_WINDOWS, add_chains},
};

const char *rule_name(uint32_t rule) { return rule < COUNT_OF(rules) ? rules[rule].name : NULL; }

static void run_step(Memo *memo, RuleOptions options, Step step, const bool *approximate) {
    RuleRun run = {memo, 0, memo->groups.count, approximate};
    for (; run.rule < COUNT_OF(rules); run.rule++)
        if (rules[run.rule].step == step && !(options.disabled >> run.rule & 1))
            rules[run.rule].add(&run);
}

/* Most real queries are exact, and a top-k alone has 560 sketch sizes, so it pays to ask first. */
static bool *find_approximate_groups(const Memo *memo, RuleOptions options) {
    bool *approximate = ALLOCATE(bool, memo->groups.count);
    bool all = options.offers_everything || !memo->enforces_targets;
    for (uint32_t query = 0; query < memo->roots.count; query++)
        if (HAS_ID(memo->roots.items[query]) &&
            (all || memo->workload->queries.items[query].target.error > 0))
            approximate[memo->roots.items[query].index] = true;
    for (uint32_t group = memo->groups.count; group-- > 0;)
        if (approximate[group])
            FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group])
                approximate[memo->inputs.group[input.index].index] = true;
    return approximate;
}

void rules_pass1(Memo *memo, RuleOptions options) {
    bool *approximate = find_approximate_groups(memo, options);
    run_step(memo, options, STEP_ALONE, approximate);
    free(approximate);
}

static void connect_and_prune(Memo *memo) {
    build_edges(memo);
    eliminate_dead_candidates(memo);
}

void rules_pass2(Memo *memo, RuleOptions options) {
    run_step(memo, options, STEP_REUSE, NULL);
    memo_sort(memo);
    bool has_sketches = memo->summaries.count > 1;
    if (has_sketches) {
        if (memo->enforces_targets) set_readout_levels(memo, options.offers_everything);
        /* Chains are built only for the sizes that some query can use. */
        connect_and_prune(memo);
    }
    find_grids(memo);
    uint32_t candidates = memo->candidates.count;
    run_step(memo, options, STEP_WINDOWS, NULL);
    if (has_sketches && memo->candidates.count == candidates) return;
    if (memo->candidates.count > candidates) memo_sort(memo);
    connect_and_prune(memo);
}
