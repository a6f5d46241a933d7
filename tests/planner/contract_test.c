/* Contracts in absolute error. No sketch below a reduction has that metric, so no plan shows them.
 */
#include "tests/planner/input.h"

#include "input/input.h"
#include "memo/contract.h"
#include "pipeline/planning.h"
#include "tests/support/test.h"

/* The factor of each input of the query's top operator; "exact" where it carries no error. */
static const char *factors_of(const char *query) {
    Input input = input_default();
    input_add_line(&input, test_format("until stage0 ; source uncounted {} ; query %s", query));
    Text text = {0};
    input_write_workload(&input, &text);
    Workload workload = {0};
    Error error = {0};
    CHECK(input_parse_workload("case.json", text.bytes, text.length, &workload, &error));
    Planning *planning = planning_begin(&workload, &input.options);
    const Memo *memo = &planning->memo;
    CandidateId top = memo->groups.first_candidate[memo->roots.items[0].index];
    Contract contract = contract_of(memo, top, METRIC_ABSOLUTE);

    const char *factors = "";
    for (uint32_t i = 0; i < memo->candidates.input_count[top.index]; i++)
        factors =
            test_format("%s%s%s", factors, i ? " " : "",
                        contract.carries[i] ? test_format("%g", contract.factor[i]) : "exact");
    planning_free(planning);
    workload_free(&workload);
    text_free(&text);
    return factors;
}

TEST(absolute_errors_add_up_term_by_term) {
    EXPECT_TEXT(factors_of("a + b"), "1 1");
    EXPECT_TEXT(factors_of("a - b"), "1 1");
    EXPECT_TEXT(factors_of("sum(a)"), "1000");
    EXPECT_TEXT(factors_of("sum(uncounted)"), "exact");
    EXPECT_TEXT(factors_of("avg(uncounted)"), "1");
    EXPECT_TEXT(factors_of("max(a)"), "1");
    EXPECT_TEXT(factors_of("count(a)"), "0");
}

TEST(absolute_errors_scale_with_literals_only) {
    EXPECT_TEXT(factors_of("a * -8"), "8");
    EXPECT_TEXT(factors_of("a / 8"), "0.125");
    EXPECT_TEXT(factors_of("8 - a"), "1");
    EXPECT_TEXT(factors_of("8 / a"), "exact");
    EXPECT_TEXT(factors_of("a * b"), "exact exact");
    EXPECT_TEXT(factors_of("a / b"), "exact exact");
    EXPECT_TEXT(factors_of("clamp_min(a, scalar(b))"), "exact exact");
}
