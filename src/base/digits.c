#include "base/digits.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { PRECISION = 12, LARGEST_EXACT_POWER = 22 };

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Rounds twice at most. The power is from 0 to twice the largest exact one. */
static double scale(double value, int power) {
    int first = power < LARGEST_EXACT_POWER ? power : LARGEST_EXACT_POWER;
    return value * powers_of_ten[first] * powers_of_ten[power - first];
}

/* Scaling is off by less than 3e-4 of the last digit, so it fails only close to a tie, or to
 * another power of ten. */
static bool round_to_precision(double value, uint64_t *digits, int *exponent) {
    if (!(value >= 1e-32 && value < 1e11)) return false;
    *exponent = (int)(ilogb(value) * 0.30103 + 101) - 100; /* at most one too high */
    double scaled = scale(value, PRECISION - 1 - *exponent);
    if (scaled < 1e11) scaled = scale(value, PRECISION - 1 - --*exponent);
    *digits = (uint64_t)(scaled + 0.5);
    return scaled >= 1e11 && scaled < 1e12 - 1 && fabs(scaled - (double)*digits) < 0.499;
}

size_t twelve_digits(double value, char text[DIGITS_BYTES]) {
    uint64_t number = 0;
    int exponent = 0;
    if ((value != 0 || signbit(value)) && !round_to_precision(value, &number, &exponent))
        return (size_t)snprintf(text, DIGITS_BYTES, "%.12g", value);
    char digits[PRECISION], *end = text;
    for (int i = PRECISION; i-- > 0; number /= 10) digits[i] = (char)('0' + number % 10);
    int count = PRECISION, whole = exponent < -4 ? 1 : exponent + 1;
    while (count > whole && count > 1 && digits[count - 1] == '0') count--;

    if (whole <= 0) end = mempcpy(end, "0.000", (size_t)(2 - whole));
    for (int i = 0; i < count; i++) {
        if (i > 0 && i == whole) *end++ = '.';
        *end++ = digits[i];
    }
    if (exponent < -4)
        end = mempcpy(end, (char[]){'e', '-', '0' + -exponent / 10, '0' + -exponent % 10}, 4);
    return (size_t)(end - text);
}
