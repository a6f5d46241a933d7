/* Every file in inputs/TARGET, a seed or a finding that was fixed, passes that target. */
#include "tests/fuzz/targets.h"
#include "tests/support/test.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

static void replay_file(FuzzFunction *target, const char *path) {
    struct stat status;
    CHECK(stat(path, &status) == 0);
    size_t length = (size_t)status.st_size;
    /* No NUL follows, so that AddressSanitizer sees a read past the end. */
    char *bytes = memcpy(ALLOCATE(char, length), test_read_file(path), length);
    Error fault = {""};
    EXPECT_THAT(target(bytes, length, &fault), "%s: %s", path, fault.message);
    free(bytes);
}

static void replay(const char *name) {
    glob_t found;
    const char *pattern = test_format("%s/tests/fuzz/inputs/%s/*", SOURCE_ROOT, name);
    if (!EXPECT(glob(pattern, 0, NULL, &found) == 0)) return;
    for (size_t i = 0; i < found.gl_pathc; i++) replay_file(fuzz_target(name), found.gl_pathv[i]);
    globfree(&found);
}

TEST(promql_inputs_pass) { replay("promql"); }
TEST(sql_inputs_pass) { replay("sql"); }
TEST(workload_inputs_pass) { replay("workload"); }
TEST(rules_inputs_pass) { replay("rules"); }
TEST(accuracy_inputs_pass) { replay("accuracy"); }
TEST(dashboard_inputs_pass) { replay("dashboard"); }
TEST(log_inputs_pass) { replay("log"); }
TEST(facts_inputs_pass) { replay("facts"); }
