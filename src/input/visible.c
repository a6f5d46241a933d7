#include "input/visible.h"

#include "input/format.h"
#include "input/path.h"

#include <sys/stat.h>
#include <unistd.h>

static bool add_file(const char *path, Hash *fingerprint) {
    struct stat file = {0};
    bool is_plain = stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, R_OK) == 0;
    Hash name = hash_string(path);
    *fingerprint = HASH_WORDS(HASH_PARTS(*fingerprint), HASH_PARTS(name), is_plain, file.st_size,
                              file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    return is_plain;
}

/* A file in it that nobody can read is only left out, by all alike. */
static bool add_folder(const char *path, Hash *fingerprint) {
    Arena arena = {0};
    StringVector names = {0};
    Error unused; /* whoever reads it alone reports that */
    bool listed = path_list_folder(path, format_is_input_name, &arena, &names, &unused);
    for (uint32_t i = 0; i < names.count; i++)
        add_file(path_inside(path, names.items[i], &arena), fingerprint);
    VECTOR_FREE(&names);
    arena_free(&arena);
    return listed;
}

bool input_fingerprint(const StringVector *paths, Hash *fingerprint) {
    *fingerprint = (Hash){0};
    for (uint32_t i = 0; i < paths->count; i++)
        TRY((path_is_folder(paths->items[i]) ? add_folder : add_file)(paths->items[i],
                                                                      fingerprint));
    return true;
}
