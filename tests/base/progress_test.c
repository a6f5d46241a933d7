#include "tests/support/test.h"

#include "base/progress.h"

static const char *described(uint64_t done, uint64_t head_start, double seconds, size_t columns) {
    Progress progress = progress_begin("workloads", 1000);
    progress.head_start = head_start;
    Text text = {0};
    progress_describe(&progress, done, seconds, columns, &text);
    const char *result = test_format("%s", text_string(&text));
    text_free(&text);
    return result;
}

TEST(a_log_line_has_the_rate_and_the_time_left) {
    EXPECT_TEXT(described(250, 0, 10, 0), "250/1000 workloads (25%), 25/s, 30s left");
    EXPECT_TEXT(described(1, 0, 20, 0), "1/1000 workloads (0%), 0.05/s, 5h33m left");
    EXPECT_TEXT(described(1000, 0, 10, 0), "1000/1000 workloads (100%), 100/s");
}

TEST(work_that_was_done_before_does_not_count_towards_the_rate) {
    EXPECT_TEXT(described(900, 900, 10, 0), "900/1000 workloads (90%)");
    EXPECT_TEXT(described(910, 900, 10, 0), "910/1000 workloads (91%), 1/s, 1m30s left");
}

TEST(the_bar_fits_the_terminal) {
    EXPECT_TEXT(described(500, 0, 10, 54), "[#####.....] 500/1000 workloads (50%), 50/s, 10s left");
    for (size_t columns = 1; columns < 100; columns++)
        EXPECT(strlen(described(500, 0, 10, columns)) < columns);
}
