/* What rank 0 asks of a rank. A message holds several tasks, end to end. */
#pragma once

#include "store/shard.h"

typedef enum {
    TASK_PLAN,     /* a workload */
    TASK_TRY,      /* a workload that may have killed an earlier run, and so gets its own process */
    TASK_KEEP,     /* a shard that is still right: check it, and report its workloads */
    TASK_RENUMBER, /* a shard whose workloads have only moved: copy the file, with new indexes */
    TASK_REPACK    /* a shard with some workloads that are still right: copy them to a new one */
} TaskKind;

typedef struct {
    TaskKind kind;
    uint32_t index; /* in the corpus; for a shard, that of its first workload */
    uint32_t row_count;
    ShardName shard;
    uint32_t indexes[]; /* where each row is in the corpus now, or NO_INDEX if it is not wanted */
} Task;

static inline size_t task_size(const Task *task) {
    return sizeof *task + task->row_count * sizeof *task->indexes;
}

/* A task has weight, so that a rank's share is about the same work whatever its kinds. */
static inline size_t task_weight(const Task *task) { return 1 + task->row_count / 8; }

/* Zeroed, it is empty. */
typedef struct {
    Text bytes;
    size_t taken; /* of the bytes */
    size_t weight;
} TaskQueue;

/* `indexes` has task.row_count items. */
void tasks_add(TaskQueue *queue, Task task, const uint32_t *indexes);
void tasks_add_message(TaskQueue *queue, const Text *body);

/* The oldest task, valid until another is added; NULL if there is none. */
const Task *tasks_first(const TaskQueue *queue);
const Task *tasks_take(TaskQueue *queue);

/* Empties the queue into the body of a message. */
Text tasks_take_all(TaskQueue *queue);

/* The body of MESSAGE_REQUEST. */
typedef struct {
    size_t weight;
    size_t finished; /* workloads planned so far, saved or not */
} Request;
