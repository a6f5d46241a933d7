#include "base/build_id.h"

#include "base/check.h"

#include <link.h>

typedef struct {
    const char *name; /* NULL for the program */
    Hash id;
} Wanted;

static size_t padded(size_t length) { return (length + 3) & ~(size_t)3; }

static void read_notes(const char *note, const char *end, Hash *id) {
    for (ElfW(Nhdr) header; note + sizeof header <= end; note += padded(header.n_descsz)) {
        memcpy(&header, note, sizeof header);
        note += sizeof header + padded(header.n_namesz);
        if (header.n_type == NT_GNU_BUILD_ID) *id = hash_bytes(note, header.n_descsz);
    }
}

/* The program comes first. */
static int read_object(struct dl_phdr_info *object, size_t size, void *state) {
    (void)size;
    Wanted *wanted = state;
    if (wanted->name && !strstr(object->dlpi_name, wanted->name)) return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE) read_notes(start, start + segment->p_memsz, &wanted->id);
    }
    return 1;
}

Hash build_id_of_library(const char *name) {
    Wanted wanted = {.name = name};
    dl_iterate_phdr(read_object, &wanted);
    return wanted.id;
}

Hash build_id(void) {
    Hash id = build_id_of_library(NULL);
    CHECK(!hash_equal(id, (Hash){0}));
    return id;
}
