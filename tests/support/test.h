/* A thin layer over CUnit: tests register themselves, and a mismatch shows both sides.
 * `test_NAME WORD` runs only the tests whose names contain WORD. */
#pragma once

#include "base/text.h"

#include <CUnit/CUnit.h>
#include <stdbool.h>

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) { test_register(#name, name); } \
    static void name(void)

/* Each returns whether it held. */
#define EXPECT(condition) test_expect((condition), __FILE__, __LINE__, "%s", #condition)
#define EXPECT_THAT(condition, ...) test_expect((condition), __FILE__, __LINE__, __VA_ARGS__)
#define EXPECT_TEXT(actual, expected) test_expect_text((actual), (expected), __FILE__, __LINE__)
#define EXPECT_CONTAINS(text, part) test_expect_part((text), (part), true, __FILE__, __LINE__)
#define EXPECT_LACKS(text, part) test_expect_part((text), (part), false, __FILE__, __LINE__)
#define EXPECT_NEAR(actual, expected, relative_tolerance)                                          \
    test_expect_near((actual), (expected), (relative_tolerance), __FILE__, __LINE__)

void test_register(const char *name, void (*run)(void));
bool test_expect(bool held, const char *file, int line, const char *format, ...) PRINTF_LIKE(4, 5);
bool test_expect_text(const char *actual, const char *expected, const char *file, int line);
bool test_expect_part(const char *text, const char *part, bool wanted, const char *file, int line);
bool test_expect_near(double actual, double expected, double tolerance, const char *file, int line);

/* Says "skipped" and returns true, if there is a reason. */
bool test_skips(const char *reason);

/* The strings below last until the running test ends. */
const char *test_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* A path under the `shared` folder beside the checkout, or NULL after printing "skipped". */
const char *test_shared_path(const char *relative);

/* A path inside a scratch folder that is removed when the test ends. */
const char *test_scratch_path(const char *relative);

/* Writes a file there, with the folders above it, and returns its path. */
const char *test_write_file(const char *relative, const char *contents);
const char *test_read_file(const char *path);
