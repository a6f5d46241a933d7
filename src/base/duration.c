#include "base/duration.h"

#include "base/check.h"

#include <ctype.h>
#include <string.h>

bool duration_parse(const char *text, size_t length, int64_t *milliseconds) {
    static const struct {
        const char *name;
        int64_t size;
    } units[] = {{"y", 31536000000}, {"w", 604800000}, {"d", 86400000}, {"h", 3600000},
                 {"m", 60000},       {"s", 1000},      {"ms", 1}};
    int64_t total = 0;
    size_t at = 0;
    for (size_t unit = 0; at < length; unit++) {
        size_t digits = at;
        int64_t amount = 0;
        for (; at < length && isdigit((unsigned char)text[at]); at++) {
            amount = 10 * amount + (text[at] - '0');
            if (amount > LONGEST_DURATION_MS) return false;
        }
        size_t name = at;
        while (at < length && !isdigit((unsigned char)text[at])) at++;
        while (unit < COUNT_OF(units) && (strlen(units[unit].name) != at - name ||
                                          memcmp(units[unit].name, text + name, at - name) != 0))
            unit++;
        if (name == digits || unit == COUNT_OF(units)) return false;
        if (amount > (LONGEST_DURATION_MS - total) / units[unit].size) return false;
        total += amount * units[unit].size;
    }
    *milliseconds = total;
    return length > 0;
}

int64_t greatest_common_divisor(int64_t a, int64_t b) {
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a < 0 ? -a : a;
}
