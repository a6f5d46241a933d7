#include "cluster/outbox.h"

#include "base/huge_pages.h"
#include "cluster/report.h"
#include "cluster/threads.h"

enum {
    /* A shard costs as much as planning a dozen small workloads, and is first held in memory. */
    SHARD_WORKLOADS = 256,
    SHARD_BYTES = 16 << 20,
    LONGEST_UNSAVED_SECONDS = 2,
    MOST_UNSYNCED_SHARDS = 4 /* past this, planning waits for the disk */
};

/* A shard that is written but not yet synced. */
typedef struct {
    OutputFile file;
    Text report;
} Draft;

struct Outbox {
    Rank *rank;
    pthread_t keeper;
    pthread_mutex_t lock; /* over the rest, and the rank's counts of workloads */
    pthread_cond_t changed;
    ShardWorkloads gathered;
    size_t gathered_bytes;
    double deadline; /* for what has gathered */
    VECTOR(Draft) drafts;
    int writers;
    bool closed;
};

static bool write_draft(Rank *rank, ShardWorkloads *workloads, const ShardName *original,
                        Draft *draft, Error *error) {
    double start = clock_seconds();
    ShardName name = {0};
    *draft = (Draft){0};
    bool written = true;
    if (rank->shards_path)
        written = shard_write(rank->shards_path, workloads, original, &draft->file, &name, error);
    else
        shard_workloads_sort(workloads);
    if (written) draft->report = report_of(name, workloads);
    shard_workloads_free(workloads);
    statistics_add_time(&rank->statistics, ACTIVITY_STORE, start);
    return written;
}

static bool sync_draft(Rank *rank, Draft *draft, Error *error) {
    double start = clock_seconds();
    bool synced = output_files_commit(&draft->file, 1, error);
    if (!synced) text_free(&draft->report);
    statistics_add_time(&rank->statistics, ACTIVITY_SYNC, start);
    return synced;
}

bool outbox_save_alone(Rank *rank, ShardWorkload workload, Text *report, Error *error) {
    ShardWorkloads workloads = {0};
    VECTOR_PUSH(&workloads, workload);
    Draft draft;
    TRY(write_draft(rank, &workloads, NULL, &draft, error) && sync_draft(rank, &draft, error));
    *report = draft.report;
    return true;
}

/* The functions from here to `keep` are called with the lock held, though some let go of it. */

static void send_report(Outbox *outbox, Text report) {
    RankStatistics *statistics = &outbox->rank->statistics;
    statistics->batches++;
    for (size_t offset = sizeof(Report); offset < report.length;) {
        ReportEntry entry = report_entry_at(report.bytes + offset);
        Outcome outcome = report_outcome_at(report.bytes + offset);
        if (!entry.reused) statistics_add_workload(statistics, &outcome);
        offset += report_offset(&entry, RECORD_PART_COUNT);
    }
    network_send(outbox->rank->network, 0, MESSAGE_REPORT, report);
}

static void add_draft(Outbox *outbox, ShardWorkloads workloads, const ShardName *original) {
    outbox->writers++;
    pthread_mutex_unlock(&outbox->lock);
    Draft draft;
    Error error = {0};
    bool written = write_draft(outbox->rank, &workloads, original, &draft, &error);
    if (!written) rank_fail(outbox->rank, &error);
    pthread_mutex_lock(&outbox->lock);
    if (written) VECTOR_PUSH(&outbox->drafts, draft);
    outbox->writers--;
    pthread_cond_broadcast(&outbox->changed);
}

static void write_gathered(Outbox *outbox) {
    ShardWorkloads workloads = outbox->gathered;
    outbox->gathered = (ShardWorkloads){0};
    outbox->gathered_bytes = 0;
    add_draft(outbox, workloads, NULL);
}

static void wait_for_disk(Outbox *outbox) {
    while (outbox->drafts.count >= MOST_UNSYNCED_SHARDS)
        pthread_cond_wait(&outbox->changed, &outbox->lock);
}

static void sync_oldest_draft(Outbox *outbox) {
    Draft draft = outbox->drafts.items[0];
    memmove(outbox->drafts.items, outbox->drafts.items + 1, --outbox->drafts.count * sizeof draft);
    pthread_cond_broadcast(&outbox->changed);
    pthread_mutex_unlock(&outbox->lock);
    Error error = {0};
    bool synced = sync_draft(outbox->rank, &draft, &error);
    if (!synced) rank_fail(outbox->rank, &error);
    pthread_mutex_lock(&outbox->lock);
    if (synced) send_report(outbox, draft.report);
}

static void *keep(void *state) {
    Outbox *outbox = state;
    huge_pages_start_heap();
    pthread_mutex_lock(&outbox->lock);
    for (;;) {
        if (outbox->drafts.count)
            sync_oldest_draft(outbox);
        else if (outbox->gathered.count && (outbox->closed || clock_seconds() >= outbox->deadline))
            write_gathered(outbox);
        else if (outbox->gathered.count)
            wait_until(&outbox->changed, &outbox->lock, outbox->deadline);
        else if (!outbox->closed || outbox->writers)
            pthread_cond_wait(&outbox->changed, &outbox->lock);
        else
            break;
    }
    pthread_mutex_unlock(&outbox->lock);
    return NULL;
}

Outbox *outbox_open(Rank *rank) {
    Outbox *outbox = ALLOCATE(Outbox, 1);
    outbox->rank = rank;
    pthread_mutex_init(&outbox->lock, NULL);
    pthread_cond_init(&outbox->changed, NULL);
    outbox->keeper = thread_start(keep, outbox);
    return outbox;
}

/* The thread that fills a shard writes it, so that a rank computes on no more threads than it was
 * given. */
void outbox_add(Outbox *outbox, ShardWorkload workload) {
    pthread_mutex_lock(&outbox->lock);
    wait_for_disk(outbox);
    if (outbox->closed) {
        shard_workload_free(&workload);
    } else {
        if (!outbox->gathered.count) {
            outbox->deadline = clock_seconds() + LONGEST_UNSAVED_SECONDS;
            pthread_cond_broadcast(&outbox->changed);
        }
        VECTOR_PUSH(&outbox->gathered, workload);
        outbox->gathered_bytes += shard_workload_bytes(&workload);
        if (outbox->gathered.count == SHARD_WORKLOADS || outbox->gathered_bytes >= SHARD_BYTES)
            write_gathered(outbox);
    }
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_add_renumbered(Outbox *outbox, ShardName shard, ShardWorkloads *rows) {
    pthread_mutex_lock(&outbox->lock);
    wait_for_disk(outbox);
    if (outbox->closed)
        shard_workloads_free(rows);
    else
        add_draft(outbox, *rows, &shard);
    *rows = (ShardWorkloads){0};
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_add_saved(Outbox *outbox, Text report) {
    pthread_mutex_lock(&outbox->lock);
    if (outbox->closed)
        text_free(&report);
    else
        send_report(outbox, report);
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_hurry(Outbox *outbox) {
    pthread_mutex_lock(&outbox->lock);
    outbox->deadline = 0;
    pthread_cond_broadcast(&outbox->changed);
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_close(Outbox *outbox) {
    pthread_mutex_lock(&outbox->lock);
    outbox->closed = true;
    pthread_cond_broadcast(&outbox->changed);
    pthread_mutex_unlock(&outbox->lock);
    pthread_join(outbox->keeper, NULL);
}

void outbox_free(Outbox *outbox) {
    VECTOR_FREE(&outbox->drafts);
    pthread_mutex_destroy(&outbox->lock);
    pthread_cond_destroy(&outbox->changed);
    free(outbox);
}
