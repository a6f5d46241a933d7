/* Random workloads with every kind of schedule, target and deployment. For a long run:
 * FIRST_WORKLOAD=0 WORKLOAD_COUNT=2000 test_replay random_workloads */
#include "tests/optimality/generate.h"
#include "tests/replay/example.h"

#include "replay/report.h"

#include <inttypes.h>

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

/* Many random queries can give nothing, such as a join of sides with different labels. */
static bool is_empty_by_nature(const QueryVerdict *verdict) {
    return verdict->verdict != VERDICT_FAILED && verdict->rounds && !verdict->values;
}

static void check_workload(uint64_t seed, WorkloadKind kind, uint32_t *counts) {
    Text json = {0};
    PlanOptions options = generate_workload(seed, kind, &json);
    options.search.gap = plan_options_default().search.gap;
    Workload workload = {0};
    Verification verification = {0};
    bool ran = verify_workload_text(text_string(&json), options, seed, &workload, &verification);
    for (uint32_t i = 0; ran && i < workload.queries.count; i++) {
        const QueryVerdict *verdict = &verification.verdicts[i];
        if (workload.queries.items[i].status != QUERY_PLANNED) continue;
        counts[verdict->verdict]++;
        EXPECT_THAT(verdict->verdict == VERDICT_VERIFIED || is_empty_by_nature(verdict),
                    "workload %" PRIu64 ", %s: %s\n%s", seed, workload.queries.items[i].id,
                    verdict->reason, text_string(&json));
    }
    verification_free(&verification);
    workload_free(&workload);
    text_free(&json);
}

TEST(plans_of_random_workloads_give_the_answers_of_their_queries) {
    uint64_t first = setting("FIRST_WORKLOAD", 0), count = setting("WORKLOAD_COUNT", 20);
    uint32_t counts[VERDICT_COUNT] = {0};
    for (uint64_t seed = first; seed < first + count; seed++)
        check_workload(seed, WORKLOAD_MEDIUM, counts);
    EXPECT(counts[VERDICT_VERIFIED] >
           2 * (counts[VERDICT_NOT_VERIFIED] + counts[VERDICT_NOT_EXERCISED]));
    Text summary = {.sink = stdout};
    text_add_verdict_counts(&summary, counts);
    text_add_char(&summary, '\n');
    text_free(&summary);
}
