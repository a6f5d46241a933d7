#include "cluster/journal.h"

#include "base/output_file.h"
#include "cluster/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Both kinds of file are arrays of hashes. */
#define SUSPECTS ".suspects"
#define JOURNAL_PREFIX SUSPECTS "-of-rank-"

bool journal_open(Journal *journal, const Rank *rank, size_t slot_count, Error *error) {
    *journal = (Journal){.slot_count = slot_count};
    if (!rank->shards_path) return true;
    journal->path = arena_format(&journal->arena, "%s/" JOURNAL_PREFIX "%d", rank->shards_path,
                                 network_rank(rank->network));
    size_t size = slot_count * sizeof(Hash);
    int descriptor = open(journal->path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    /* Without its blocks, a full disk would turn a note into SIGBUS. */
    bool has_room = descriptor >= 0 && (errno = posix_fallocate(descriptor, 0, (off_t)size)) == 0;
    void *slots =
        has_room ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0) : MAP_FAILED;
    if (slots == MAP_FAILED)
        fail(error, "cannot write %s: %m", journal->path);
    else
        journal->slots = slots;
    if (descriptor >= 0) close(descriptor);
    return journal->slots;
}

void journal_note(Journal *journal, size_t slot, const char *id) {
    if (journal->slots) journal->slots[slot] = id ? hash_string(id) : (Hash){0};
    signals_blame(id);
}

void journal_withdraw(const Journal *journal) {
    if (journal->path) unlink(journal->path);
}

void journal_free(Journal *journal) {
    if (journal->slots) munmap(journal->slots, journal->slot_count * sizeof(Hash));
    arena_free(&journal->arena);
}

void journal_read_suspects(const char *shards_path, Map *suspects) {
    DIR *listing = opendir(shards_path);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!string_starts_with(entry->d_name, SUSPECTS)) continue;
        int descriptor = openat(dirfd(listing), entry->d_name, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0) continue;
        for (Hash id; read(descriptor, &id, sizeof id) == sizeof id;) map_intern(suspects, id, 0);
        close(descriptor);
    }
    closedir(listing);
}

static bool write_list(const char *path, const Suspects *suspects, Error *error) {
    OutputFile file;
    TRY(output_file_open(&file, path, error));
    text_add_bytes(&file.text, (const char *)suspects->items, suspects->count * sizeof(Hash));
    return output_files_commit(&file, 1, error);
}

bool journal_write_suspects(const char *shards_path, const Suspects *suspects, Error *error) {
    Arena arena = {0};
    bool written = !suspects->count ||
                   write_list(arena_format(&arena, "%s/" SUSPECTS, shards_path), suspects, error);
    arena_free(&arena);
    TRY(written);
    DIR *listing = opendir(shards_path);
    if (!listing) return true;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (string_starts_with(entry->d_name, suspects->count ? JOURNAL_PREFIX : SUSPECTS))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    return true;
}
