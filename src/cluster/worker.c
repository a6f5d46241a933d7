#include "cluster/worker.h"

#include "base/clock.h"
#include "cluster/batch.h"

#include <omp.h>
#include <stdatomic.h>

/* A rank plans on while its MILPs are away, but each batch that waits holds its memos. */
enum { MOST_OPEN_BATCHES = 3 };

typedef struct {
    Rank *rank;
    Coordinator *coordinator;
    VECTOR(Batch *) open; /* begun, oldest first */
    Batch *finished;      /* to be delivered beside the next step, as HDF5 uses one thread */
} Worker;

/* One thing to do for some workloads of a batch. */
typedef struct {
    Batch *batch;
    void (*act)(Batch *batch, size_t position);
    IndexVector positions;
    atomic_uint taken;
    atomic_int busy_threads;
} Step;

/* Returns whether there was work. */
static bool attend(Worker *worker) {
    if (worker->coordinator) return coordinator_serve(worker->coordinator);
    network_poll(worker->rank->network);
    return false;
}

static bool serves_others(const Worker *worker) {
    return worker->coordinator && network_rank_count(worker->rank->network) > 1;
}

static void attend_or_sleep(Worker *worker, Backoff *backoff) {
    if (attend(worker)) {
        *backoff = (Backoff){0};
        return;
    }
    double start = clock_seconds();
    backoff_sleep(backoff);
    statistics_add_time(&worker->rank->statistics, ACTIVITY_WAIT, start);
}

static void deliver_finished(Worker *worker) {
    if (!worker->finished) return;
    batch_deliver(worker->finished);
    batch_free(worker->finished);
    worker->finished = NULL;
    attend(worker);
}

/* What each thread does in a step. */
static void take_part(Worker *worker, Step *step) {
    step->busy_threads++;
    if (omp_get_thread_num() == 0) deliver_finished(worker);
    for (unsigned next; (next = step->taken++) < step->positions.count;) {
        step->act(step->batch, step->positions.items[next]);
        attend(worker);
    }
    step->busy_threads--;
    for (Backoff backoff = {0}; serves_others(worker) && step->busy_threads > 0;)
        attend_or_sleep(worker, &backoff);
}

static void run_step(Worker *worker, Step *step) {
    if (step->positions.count > 1) {
#pragma omp parallel
        take_part(worker, step);
    } else {
        /* Outside any region, so that the kernels get the threads. */
        take_part(worker, step);
    }
    VECTOR_FREE(&step->positions);
}

static bool can_begin(const Worker *worker) { return worker->open.count < MOST_OPEN_BATCHES; }

static bool begin_batch(Worker *worker) {
    Network *network = worker->rank->network;
    Range range;
    TRY(can_begin(worker) && network_receive_copy(network, MESSAGE_BATCH, &range, sizeof range));
    Step step = {.batch = batch_create(worker->rank, range), .act = batch_begin_workload};
    for (uint32_t i = 0; i < range.count; i++) VECTOR_PUSH(&step.positions, i);
    run_step(worker, &step);
    VECTOR_PUSH(&worker->open, step.batch);
    network_send(network, 0, MESSAGE_REQUEST, (Text){0});
    return true;
}

static void accept_answers(Worker *worker) {
    Message message;
    while (network_receive(worker->rank->network, MESSAGE_ANSWER, &message)) {
        bool accepted = false;
        for (uint32_t i = 0; i < worker->open.count && !accepted; i++)
            accepted = batch_accept_answer(worker->open.items[i], &message.body);
        CHECK(accepted);
        text_free(&message.body);
    }
}

static bool finish_batch(Worker *worker) {
    uint32_t ready = 0;
    while (ready < worker->open.count && batch_awaits_answers(worker->open.items[ready])) ready++;
    if (ready == worker->open.count) return false;
    Step step = {.batch = worker->open.items[ready], .act = batch_finish_workload};
    worker->open.count--;
    for (uint32_t i = ready; i < worker->open.count; i++)
        worker->open.items[i] = worker->open.items[i + 1];

    batch_list_unfinished(step.batch, &step.positions);
    run_step(worker, &step);
    worker->finished = step.batch;
    return true;
}

static bool has_mail(const Worker *worker) {
    Network *network = worker->rank->network;
    return network_has(network, MESSAGE_STOP) || network_has(network, MESSAGE_ANSWER) ||
           (can_begin(worker) && network_has(network, MESSAGE_BATCH));
}

static void wait_for_mail(Worker *worker) {
#pragma omp parallel if (serves_others(worker))
    for (Backoff backoff = {0}; !has_mail(worker);) attend_or_sleep(worker, &backoff);
}

void worker_run(Rank *rank, Coordinator *coordinator) {
    Worker worker = {.rank = rank, .coordinator = coordinator};
    while (!network_has(rank->network, MESSAGE_STOP)) {
        accept_answers(&worker);
        if (!finish_batch(&worker) && !begin_batch(&worker)) {
            deliver_finished(&worker);
            wait_for_mail(&worker);
        }
    }
    /* Anything that is left belongs to a run that has failed. */
    if (worker.finished) batch_free(worker.finished);
    for (uint32_t i = 0; i < worker.open.count; i++) batch_free(worker.open.items[i]);
    VECTOR_FREE(&worker.open);
}
