#include "cluster/sorter.h"

#include <unistd.h>

enum { MOST_BYTES_IN_MEMORY = 16 << 20 };

struct Held {
    Text report;        /* empty if it is in the file */
    size_t offset, end; /* of what is left of it, there or here */
    ReportEntry next;
};

static bool precedes(const Sorter *sorter, size_t a, size_t b) {
    return a < sorter->heap.count &&
           sorter->heap.items[a].next.corpus_index < sorter->heap.items[b].next.corpus_index;
}

static void swap(Sorter *sorter, size_t a, size_t b) {
    Held held = sorter->heap.items[a];
    sorter->heap.items[a] = sorter->heap.items[b];
    sorter->heap.items[b] = held;
}

static void sink_first(Sorter *sorter) {
    for (size_t at = 0, child; (child = 2 * at + 1) < sorter->heap.count; at = child) {
        child += precedes(sorter, child + 1, child);
        if (!precedes(sorter, child, at)) return;
        swap(sorter, child, at);
    }
}

static bool fail_in_file(const Sorter *sorter, Error *error) {
    return fail(error, "cannot use a temporary file%s%s: %m", sorter->folder ? " in " : "",
                sorter->folder ? sorter->folder : "");
}

static FILE *open_nameless_file(const char *folder) {
    if (!folder) return tmpfile();
    Arena arena = {0};
    char *path = arena_format(&arena, "%s/.waiting.sketchplan-partial", folder);
    FILE *file = fopen(path, "w+e");
    if (file) unlink(path);
    arena_free(&arena);
    return file;
}

static bool move_to_file(Sorter *sorter, Held *held, Error *error) {
    if (!sorter->file) sorter->file = open_nameless_file(sorter->folder);
    if (!sorter->reports_in_file++) sorter->file_length = 0;
    bool written = sorter->file &&
                   fseeko(sorter->file, (off_t)sorter->file_length, SEEK_SET) == 0 &&
                   fwrite(held->report.bytes, held->report.length, 1, sorter->file) == 1 &&
                   fflush(sorter->file) == 0;
    if (!written) fail_in_file(sorter, error);
    held->offset += sorter->file_length;
    held->end = sorter->file_length += held->report.length;
    text_free(&held->report);
    return written;
}

bool sorter_add(Sorter *sorter, Text report, Error *error) {
    Held held = {report, sizeof(Report), report.length,
                 report_entry_at(report.bytes + sizeof(Report))};
    if (sorter->bytes_in_memory >= MOST_BYTES_IN_MEMORY) TRY(move_to_file(sorter, &held, error));
    sorter->bytes_in_memory += held.report.length;
    VECTOR_PUSH(&sorter->heap, held);
    for (size_t at = sorter->heap.count - 1; at && precedes(sorter, at, (at - 1) / 2);
         at = (at - 1) / 2)
        swap(sorter, at, (at - 1) / 2);
    return true;
}

static bool fetch(Sorter *sorter, const Held *held, size_t length, Error *error) {
    text_clear(&sorter->entry);
    if (held->report.length) {
        text_add_bytes(&sorter->entry, held->report.bytes + held->offset, length);
        return true;
    }
    text_make_room(&sorter->entry, length);
    return (fseeko(sorter->file, (off_t)held->offset, SEEK_SET) == 0 &&
            fread(sorter->entry.bytes, length, 1, sorter->file) == 1) ||
           fail_in_file(sorter, error);
}

bool sorter_take(Sorter *sorter, const char **entry, Error *error) {
    *entry = NULL;
    Held *first = sorter->heap.items;
    if (!sorter->heap.count || first->next.corpus_index != sorter->next_index) return true;
    size_t length = report_offset(&first->next, RECORD_PART_COUNT);
    bool is_last = first->offset + length == first->end;
    TRY(fetch(sorter, first, is_last ? length : length + sizeof first->next, error));
    if (is_last) {
        sorter->reports_in_file -= !first->report.length;
        sorter->bytes_in_memory -= first->report.length;
        text_free(&first->report);
        *first = VECTOR_POP(&sorter->heap);
    } else {
        first->offset += length;
        first->next = report_entry_at(sorter->entry.bytes + length);
    }
    sink_first(sorter);
    sorter->next_index++;
    *entry = sorter->entry.bytes;
    return true;
}

void sorter_free(Sorter *sorter) {
    for (uint32_t i = 0; i < sorter->heap.count; i++) text_free(&sorter->heap.items[i].report);
    VECTOR_FREE(&sorter->heap);
    if (sorter->file) fclose(sorter->file);
    text_free(&sorter->entry);
}
