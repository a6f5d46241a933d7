#include "input/spare.h"

#include "base/map.h"
#include "base/output_file.h"
#include "input/path.h"

#include <dirent.h>
#include <sys/stat.h>

typedef struct {
    const char *path;
    ino_t inode;
} Replaced;

typedef struct {
    VECTOR(Replaced) replaced;
    StringVector reached; /* the inputs, then the links in their folders */
    Map visited;          /* links may lead to a folder twice */
    Arena arena;
} Walk;

/* Without looking at plain files, of which a corpus may have thousands. */
static void add_links(Walk *walk, const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    struct stat status;
    uint32_t next = walk->visited.count;
    bool is_new = fstat(dirfd(listing), &status) == 0 &&
                  map_intern(&walk->visited, (Hash){status.st_dev, status.st_ino}, next) == next;
    for (const struct dirent *entry; is_new && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.' || entry->d_type == DT_REG) continue;
        const char *path = path_inside(folder, entry->d_name, &walk->arena);
        if (lstat(path, &status) != 0) continue;
        if (S_ISLNK(status.st_mode)) VECTOR_PUSH(&walk->reached, path);
        if (S_ISDIR(status.st_mode)) add_links(walk, path);
    }
    closedir(listing);
}

/* A manifest may name thousands of files, so only one with an output's inode gets a close look. */
static bool check_input(Walk *walk, const char *input, Error *error) {
    struct stat status;
    if (!input || stat(input, &status) != 0) return true;
    bool is_folder = S_ISDIR(status.st_mode);
    for (uint32_t i = 0; i < walk->replaced.count; i++)
        if (is_folder || walk->replaced.items[i].inode == status.st_ino)
            TRY(output_file_spares(walk->replaced.items[i].path, input, error));
    if (is_folder) add_links(walk, input);
    return true;
}

bool outputs_spare_inputs(Names outputs, Names inputs, Error *error) {
    Walk walk = {0};
    struct stat status;
    for (size_t i = 0; i < outputs.count; i++)
        if (outputs.items[i] && stat(outputs.items[i], &status) == 0 && S_ISREG(status.st_mode))
            VECTOR_PUSH(&walk.replaced, (Replaced){outputs.items[i], status.st_ino});
    for (size_t i = 0; walk.replaced.count && i < inputs.count; i++)
        VECTOR_PUSH(&walk.reached, inputs.items[i]);
    bool spared = true;
    for (uint32_t i = 0; spared && i < walk.reached.count; i++)
        spared = check_input(&walk, walk.reached.items[i], error);
    VECTOR_FREE(&walk.replaced);
    VECTOR_FREE(&walk.reached);
    map_free(&walk.visited);
    arena_free(&walk.arena);
    return spared;
}
