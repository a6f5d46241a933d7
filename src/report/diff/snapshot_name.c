#include "report/diff/snapshot_name.h"

#include "base/hash.h"

#include <ctype.h>
#include <inttypes.h>

enum { LONGEST_PART = 240, LONGEST_ID = 1000, HASH_DIGITS = 32, LONGEST_HINT = 60 };

static bool is_plain_part(const char *part, size_t length) {
    if (!length || length > LONGEST_PART || *part == '.') return false;
    /* The folder of "a.json/b" would be the file of "a". */
    size_t suffix = strlen(".json");
    return !part[length] || length < suffix || memcmp(part + length - suffix, ".json", suffix) != 0;
}

static bool is_plain(const char *id) {
    const char *tilde = strrchr(id, '~');
    if (strlen(id) > LONGEST_ID || (tilde && strspn(tilde + 1, "0123456789abcdef") == HASH_DIGITS))
        return false;
    for (const char *at = id; *at; at++)
        if (iscntrl((unsigned char)*at)) return false;
    for (const char *part = id;; part += strcspn(part, "/") + 1) {
        size_t length = strcspn(part, "/");
        if (!is_plain_part(part, length)) return false;
        if (!part[length]) return true;
    }
}

const char *snapshot_name(const char *id, Arena *arena) {
    if (is_plain(id)) return arena_format(arena, "%s.json", id);
    char *hint = arena_copy(arena, id, strnlen(id, LONGEST_HINT));
    for (char *at = hint; *at; at++)
        if (!isalnum((unsigned char)*at)) *at = '_';
    Hash hash = hash_string(id);
    return arena_format(arena, "%s~%016" PRIx64 "%016" PRIx64 ".json", hint, hash.high, hash.low);
}
