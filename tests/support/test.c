#include "tests/support/test.h"

#include "base/arena.h"
#include "base/vector.h"

#include <CUnit/Basic.h>
#include <ftw.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *name;
    void (*run)(void);
} Test;

static VECTOR(Test) tests;
static Arena strings;
static const char *scratch_folder;

void test_register(const char *name, void (*run)(void)) { VECTOR_PUSH(&tests, (Test){name, run}); }

bool test_expect(bool held, const char *file, int line, const char *format, ...) {
    if (!held) {
        printf("\n%s:%d: in %s: ", file, line, CU_get_current_test()->pName);
        va_list arguments;
        va_start(arguments, format);
        vprintf(format, arguments);
        va_end(arguments);
        putchar('\n');
    }
    CU_assertImplementation(held, (unsigned)line, "see above", file, "", CU_FALSE);
    return held;
}

bool test_expect_text(const char *actual, const char *expected, const char *file, int line) {
    return test_expect(actual && strcmp(actual, expected) == 0, file, line,
                       "expected\n%s\nbut got\n%s", expected, actual ? actual : "NULL");
}

bool test_expect_part(const char *text, const char *part, bool wanted, const char *file, int line) {
    return test_expect(text && (strstr(text, part) != NULL) == wanted, file, line,
                       "expected %s\n%s\nin\n%s", wanted ? "to find" : "not to find", part,
                       text ? text : "NULL");
}

bool test_expect_near(double actual, double expected, double tolerance, const char *file,
                      int line) {
    bool near = actual == expected ||
                (isfinite(expected) && fabs(actual - expected) <= tolerance * fabs(expected));
    return test_expect(near, file, line, "expected %.12g but got %.12g", expected, actual);
}

bool test_skips(const char *reason) {
    if (reason) printf("%s: skipped, %s\n", CU_get_current_test()->pName, reason);
    return reason != NULL;
}

const char *test_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *formatted = NULL;
    CHECK(vasprintf(&formatted, format, arguments) >= 0);
    va_end(arguments);
    const char *copy = arena_string(&strings, formatted);
    free(formatted);
    return copy;
}

const char *test_shared_path(const char *relative) {
    const char *path = test_format("%s/../shared/%s", SOURCE_ROOT, relative);
    if (access(path, R_OK) == 0) return path;
    test_skips(test_format("needs ../shared/%s", relative));
    return NULL;
}

const char *test_scratch_path(const char *relative) {
    if (!scratch_folder) {
        scratch_folder = mkdtemp(arena_string(&strings, P_tmpdir "/sketchplan-test-XXXXXX"));
        CHECK(scratch_folder);
    }
    return test_format("%s/%s", scratch_folder, relative);
}

const char *test_write_file(const char *relative, const char *contents) {
    for (const char *slash = strchr(relative, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(test_scratch_path(test_format("%.*s", (int)(slash - relative), relative)), 0700);
    const char *path = test_scratch_path(relative);
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(contents, file) >= 0 && fclose(file) == 0);
    return path;
}

const char *test_read_file(const char *path) {
    struct stat status;
    FILE *file = fopen(path, "r");
    CHECK(file && fstat(fileno(file), &status) == 0);
    size_t size = (size_t)status.st_size;
    char *contents = ARENA_NEW(&strings, char, size + 1);
    CHECK(fread(contents, 1, size, file) == size && fclose(file) == 0);
    return contents;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void end_test(void) {
    if (scratch_folder) nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    scratch_folder = NULL;
    arena_free(&strings);
}

int main(int argument_count, char **arguments) {
    CHECK(CU_initialize_registry() == CUE_SUCCESS);
    CU_pSuite suite =
        CU_add_suite_with_setup_and_teardown(arguments[0], NULL, NULL, NULL, end_test);
    for (uint32_t i = 0; i < tests.count; i++)
        if (argument_count < 2 || strstr(tests.items[i].name, arguments[1]))
            CHECK(CU_add_test(suite, tests.items[i].name, tests.items[i].run));
    CU_basic_run_tests();
    bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? 0 : 1;
}
