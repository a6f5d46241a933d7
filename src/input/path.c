#include "input/path.h"

#include "base/map.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

const char *path_without_extension(const char *path, Arena *arena) {
    return arena_copy(arena, path, (size_t)(path_extension(path) - path));
}

const char *path_stem(const char *path, Arena *arena) {
    if (!path_is_folder(path)) return path_without_extension(path_name(path), arena);
    char *folder = arena_string(arena, path);
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/';) folder[--end] = '\0';
    const char *name = path_name(folder);
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) return name;
    char *real = realpath(folder, NULL);
    if (real) name = arena_string(arena, path_name(real));
    free(real);
    return name;
}

const char *path_inside(const char *folder, const char *relative, Arena *arena) {
    if (*relative == '/') return arena_string(arena, relative);
    bool needs_slash = *path_name(folder);
    return arena_format(arena, "%s%s%s", folder, needs_slash ? "/" : "", relative);
}

const char *path_beside(const char *file, const char *relative, Arena *arena) {
    return path_inside(arena_copy(arena, file, (size_t)(path_name(file) - file)), relative, arena);
}

const char *path_resolve(const char *path, Arena *arena) {
    enum { MOST_LINKS = 40 };
    char real[PATH_MAX];
    if (realpath(path, real)) return arena_string(arena, real);
    /* A link may lead to a file that is yet to be made, or in a circle. */
    ssize_t length;
    for (int links = 0; links < MOST_LINKS && (length = readlink(path, real, sizeof real)) > 0;
         links++)
        path = path_beside(path, arena_copy(arena, real, (size_t)length), arena);
    if (!realpath(path_beside(path, ".", arena), real)) return path;
    return path_inside(real, path_name(path), arena);
}

Hash path_place(const char *path, Arena *arena) {
    struct stat folder;
    if (stat(path_beside(path, ".", arena), &folder) != 0) return hash_string(path);
    return hash_combine((Hash){folder.st_dev, folder.st_ino}, hash_string(path_name(path)));
}

static int compare_entries(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool is_first_visit(const FTSENT *folder, Map *visited) {
    Hash identity = {folder->fts_statp->st_dev, folder->fts_statp->st_ino};
    uint32_t next = visited->count;
    return map_intern(visited, identity, next) == next;
}

bool path_list_folder(const char *folder, bool (*wanted)(const char *name), Arena *arena,
                      StringVector *files, Error *error) {
    char *roots[] = {arena_string(arena, folder), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
    if (!walk) return fail(error, "%s: cannot be read: %m", folder);
    Map visited = {0}; /* links may lead to a folder twice */
    bool sound = true;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        int kind = entry->fts_info;
        bool is_root = entry->fts_level == FTS_ROOTLEVEL;
        bool is_hidden = !is_root && entry->fts_name[0] == '.';
        bool is_file = kind == FTS_F || kind == FTS_SLNONE || kind == FTS_NS;
        if (is_hidden || (kind == FTS_D && !is_first_visit(entry, &visited))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (is_root && entry->fts_errno) {
            errno = entry->fts_errno;
            sound = fail(error, "%s: cannot be read: %m", folder);
        } else if (!is_root && (is_file ? wanted(entry->fts_name) : entry->fts_errno != 0)) {
            const char *relative = entry->fts_path + strlen(folder);
            VECTOR_PUSH(files, arena_string(arena, relative + strspn(relative, "/")));
        }
    }
    map_free(&visited);
    fts_close(walk);
    return sound;
}
