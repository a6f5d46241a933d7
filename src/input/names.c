#include "input/names.h"

#include <ctype.h>
#include <string.h>

enum { COMPARED_BYTES = 64 };

size_t names_find(Names names, const char *name) {
    for (size_t i = 0; i < names.count; i++)
        if (names.items[i] && strcmp(names.items[i], name) == 0) return i;
    return SIZE_MAX;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t names_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, COMPARED_BYTES), columns = strnlen(b, COMPARED_BYTES);
    int slips[COMPARED_BYTES + 1][COMPARED_BYTES + 1];
    for (size_t i = 0; i <= rows; i++) slips[i][0] = (int)i;
    for (size_t j = 0; j <= columns; j++) slips[0][j] = (int)j;
    for (size_t i = 1; i <= rows; i++)
        for (size_t j = 1; j <= columns; j++) {
            int best = MIN(slips[i - 1][j], slips[i][j - 1]) + 1;
            int replaced = slips[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, replaced);
            bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            slips[i][j] = swapped ? MIN(best, slips[i - 2][j - 2] + 1) : best;
        }
    return (size_t)slips[rows][columns];
}

const char *names_nearest(Names names, const char *name) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < names.count; i++) {
        const char *known = names.items[i];
        if (!known) continue;
        size_t distance = names_distance(name, known);
        /* A shortened name, such as "phase" for "evaluation_phase", is many slips but one error. */
        if (strnlen(name, 4) == 4 && strcasestr(known, name)) distance = MIN(distance, 2);
        if (distance < least) {
            least = distance;
            nearest = known;
        }
    }
    return nearest;
}

bool fail_unknown(Error *error, Position position, const char *what, const char *name,
                  Names known) {
    const char *nearest = names_nearest(known, name);
    if (!nearest) return fail_at(error, position, "unknown %s \"%s\"", what, name);
    return fail_at(error, position, "unknown %s \"%s\"; did you mean \"%s\"?", what, name, nearest);
}
