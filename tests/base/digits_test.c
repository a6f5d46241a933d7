#include "base/digits.h"
#include "base/random.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void expect_as_printf(double value) {
    char expected[DIGITS_BYTES], found[DIGITS_BYTES] = {0};
    snprintf(expected, sizeof expected, "%.12g", value);
    found[twelve_digits(value, found)] = '\0';
    EXPECT_THAT(strcmp(found, expected) == 0, "%a gives %s, not %s", value, found, expected);
}

static void expect_around(double value) {
    expect_as_printf(nextafter(value, 0));
    expect_as_printf(value);
    expect_as_printf(nextafter(value, INFINITY));
}

TEST(numbers_have_the_digits_that_printf_gives) {
    const double special[] = {0, -0.0, -1.5, 0.5, 100, 0.0001, 1e-5, 5e-324, 1.7e308};
    for (size_t i = 0; i < sizeof special / sizeof *special; i++) expect_around(special[i]);
    Random random = {1};
    for (int power = -140; power <= 50; power++) expect_around(ldexp(1, power));
    for (int power = -40; power <= 15; power++) {
        double unit = pow(10, power);
        expect_around(unit);
        expect_around(0.9999999999995 * unit);
        for (int i = 0; i < 300; i++) {
            double digits = (double)(random_next(&random) % 1000000000000);
            expect_as_printf((digits + random_below(&random, 1000) / 1000.0) / 1e12 * unit);
            expect_as_printf(random_below(&random, 1000) * unit);
            expect_around((digits + 0.5) / 1e12 * unit);
        }
    }
}
