#include "cluster/task.h"

void tasks_add(TaskQueue *queue, Task task, const uint32_t *indexes) {
    Text *bytes = &queue->bytes;
    if (queue->taken > bytes->length / 2) {
        bytes->length -= queue->taken;
        memmove(bytes->bytes, bytes->bytes + queue->taken, bytes->length);
        queue->taken = 0;
    }
    text_add_bytes(bytes, (const char *)&task, sizeof task);
    text_add_bytes(bytes, (const char *)indexes, task.row_count * sizeof *indexes);
    queue->weight += task_weight(&task);
}

void tasks_add_message(TaskQueue *queue, const Text *body) {
    for (size_t offset = 0; offset < body->length;) {
        const Task *task = (const Task *)(body->bytes + offset);
        tasks_add(queue, *task, task->indexes);
        offset += task_size(task);
    }
}

const Task *tasks_first(const TaskQueue *queue) {
    return queue->weight ? (const Task *)(queue->bytes.bytes + queue->taken) : NULL;
}

const Task *tasks_take(TaskQueue *queue) {
    const Task *task = tasks_first(queue);
    if (!task) return NULL;
    queue->taken += task_size(task);
    queue->weight -= task_weight(task);
    return task;
}

Text tasks_take_all(TaskQueue *queue) {
    Text body = {0};
    if (queue->weight)
        text_add_bytes(&body, queue->bytes.bytes + queue->taken,
                       queue->bytes.length - queue->taken);
    text_free(&queue->bytes);
    *queue = (TaskQueue){0};
    return body;
}
