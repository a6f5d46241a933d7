#include "cluster/crew.h"

#include "base/huge_pages.h"
#include "cluster/guard.h"
#include "cluster/job.h"
#include "cluster/journal.h"
#include "cluster/outbox.h"
#include "cluster/report.h"
#include "cluster/task.h"
#include "cluster/threads.h"

#include <math.h>
#include <omp.h>

/* A rank keeps work in hand, so that asking for more costs no wait. Among many ranks it keeps more,
 * or their requests would queue up at rank 0. */
#define LEAST_IN_HAND_SECONDS 0.05
#define MOST_IN_HAND_SECONDS 0.5
#define REQUESTS_PER_SECOND 64.0
/* Tasks that have waited this long for a thread go back, for a rank that has one. */
#define STUCK_SECONDS 0.25
/* How long workloads get to finish once the run is over. mpirun kills a second after SIGTERM. */
#define GRACE_SECONDS 0.2

enum {
    MOST_IN_HAND = 1024,
    MOST_PARKED = 128 /* a rank plans on while its MILPs are away, but each job holds its memo */
};

/* Starts MESSAGE_MILP, and comes back unread at the start of MESSAGE_ANSWER. */
typedef struct {
    uint32_t corpus_index, milp;
} MilpTicket;

/* A job whose MILPs are with rank 0. */
typedef struct {
    Job *job;
    uint32_t corpus_index, unanswered;
} Parked;

struct Crew {
    Rank *rank;
    int threads;
    Briefing briefing;
    Journal journal; /* the last slot is the solver's */
    Outbox *outbox;
    VECTOR(Guard) guards;
    pthread_t planners, solver;
    bool has_solver;
    pthread_rwlock_t memory; /* shared by workloads, except one that has died once */

    pthread_mutex_t lock; /* over the rest, and over sending */
    pthread_cond_t has_work, has_milps, has_stopped;
    TaskQueue tasks;
    VECTOR(Parked) parked;
    uint32_t answered; /* of those */
    VECTOR(Message) milps;
    int busy;
    size_t finished;
    double seconds_per_weight, last_movement, last_deal;
    bool has_asked, none_left, is_alone, stopping;
};

static void send_unless_stopping(Crew *crew, int rank, MessageKind kind, Text body) {
    pthread_mutex_lock(&crew->lock);
    if (crew->stopping)
        text_free(&body);
    else
        network_send(crew->rank->network, rank, kind, body);
    pthread_mutex_unlock(&crew->lock);
}

static Text body_of(const void *bytes, size_t length) {
    Text body = {0};
    text_add_bytes(&body, bytes, length);
    return body;
}

static void note_workload(Crew *crew, int slot, size_t corpus_index) {
    journal_note(&crew->journal, (size_t)slot, corpus_id(crew->rank->corpus, corpus_index));
}

/* Returns whether there were any to send. Once they are sent, the job may be another thread's. */
static bool send_milps(Crew *crew, Job *job, uint32_t corpus_index) {
    Rank *rank = crew->rank;
    const Search *search = job_search(job);
    TRY(search && network_rank(rank->network) != 0 && !rank->settings->solve_on_owner);
    uint32_t count = search_milp_count(search);
    TRY(count);
    pthread_mutex_lock(&crew->lock);
    VECTOR_PUSH(&crew->parked, (Parked){job, corpus_index, count});
    for (uint32_t milp = 0; milp < count && !crew->stopping; milp++) {
        Text body = body_of(&(MilpTicket){corpus_index, milp}, sizeof(MilpTicket));
        const Text *problem = search_milp(search, milp);
        text_add_bytes(&body, problem->bytes, problem->length);
        network_send(rank->network, 0, MESSAGE_MILP, body);
        rank->statistics.milps_sent++;
    }
    pthread_mutex_unlock(&crew->lock);
    return true;
}

static void plan_workload(Crew *crew, int slot, uint32_t corpus_index) {
    pthread_rwlock_rdlock(&crew->memory);
    note_workload(crew, slot, corpus_index);
    Job *job = job_begin(crew->rank, corpus_index);
    if (!send_milps(crew, job, corpus_index)) outbox_add(crew->outbox, job_finish(job));
    pthread_rwlock_unlock(&crew->memory);
}

/* One death proves little: someone may have killed that process, or the rank's other workloads may
 * have taken the memory. So it gets a second try, alone. */
static void try_workload(Crew *crew, int slot, uint32_t corpus_index) {
    Text report = {0};
    Error error = {0};
    Trial trial = TRIAL_DIED;
    for (int attempt = 0; attempt < 2 && trial == TRIAL_DIED; attempt++) {
        (attempt ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&crew->memory);
        trial = guard_try(&crew->guards.items[slot], corpus_index, &report, &error);
        pthread_rwlock_unlock(&crew->memory);
    }
    if (trial == TRIAL_SAVED)
        outbox_add_saved(crew->outbox, report);
    else if (trial == TRIAL_DIED)
        outbox_add(crew->outbox, job_record_death(crew->rank, corpus_index, error.message));
    else
        send_unless_stopping(crew, 0, MESSAGE_FAILURE, body_of(&error, sizeof error));
}

static void plan_again(Crew *crew, const Task *task, const Error *damage) {
    Text warning = {0};
    outcome_add_message(NULL, "warning", damage->message, &warning);
    send_unless_stopping(crew, 0, MESSAGE_WARNING, warning);
    pthread_mutex_lock(&crew->lock);
    for (uint32_t row = 0; row < task->row_count; row++)
        if (task->indexes[row] != NO_INDEX)
            tasks_add(&crew->tasks, (Task){.kind = TASK_PLAN, .index = task->indexes[row]}, NULL);
    pthread_cond_broadcast(&crew->has_work);
    pthread_mutex_unlock(&crew->lock);
}

static void reuse_shard(Crew *crew, const Task *task) {
    double start = clock_seconds();
    ShardWorkloads rows = {0};
    Error error;
    bool read =
        shard_read(crew->rank->shards_path, task->shard, task->kind == TASK_REPACK, &rows, &error);
    statistics_add_time(&crew->rank->statistics, ACTIVITY_REUSE, start);
    CHECK(!read || rows.count == task->row_count);
    if (!read) plan_again(crew, task, &error);
    for (uint32_t row = 0; read && row < rows.count; row++)
        rows.items[row].corpus_index = task->indexes[row];
    if (read && task->kind == TASK_KEEP) {
        shard_workloads_sort(&rows);
        outbox_add_saved(crew->outbox, report_of(task->shard, &rows));
    }
    if (read && task->kind == TASK_RENUMBER)
        outbox_add_renumbered(crew->outbox, task->shard, &rows);
    for (uint32_t row = 0; read && task->kind == TASK_REPACK && row < rows.count; row++) {
        if (task->indexes[row] == NO_INDEX) continue;
        outbox_add(crew->outbox, rows.items[row]);
        rows.items[row] = (ShardWorkload){0};
    }
    shard_workloads_free(&rows);
}

/* From here to `work`, functions are called with the lock held. They let go of it to work. */

static void begin_work(Crew *crew) {
    crew->busy++;
    pthread_mutex_unlock(&crew->lock);
}

static void end_work(Crew *crew, int slot) {
    journal_note(&crew->journal, (size_t)slot, NULL);
    pthread_mutex_lock(&crew->lock);
    if (!--crew->busy) pthread_cond_signal(&crew->has_stopped);
}

static bool solve_milp(Crew *crew, int slot) {
    TRY(crew->milps.count);
    Message message = crew->milps.items[0];
    memmove(crew->milps.items, crew->milps.items + 1, --crew->milps.count * sizeof message);
    crew->rank->statistics.milps_received++;
    begin_work(crew);
    double start = clock_seconds();
    const MilpTicket *ticket = (const MilpTicket *)message.body.bytes;
    note_workload(crew, slot, ticket->corpus_index);
    Text answer = body_of(ticket, sizeof *ticket);
    milp_solve((const char *)(ticket + 1), message.body.length - sizeof *ticket, &answer);
    send_unless_stopping(crew, message.source, MESSAGE_ANSWER, answer);
    text_free(&message.body);
    statistics_add_time(&crew->rank->statistics, ACTIVITY_SOLVE_FOR_OTHERS, start);
    end_work(crew, slot);
    return true;
}

static bool finish_answered(Crew *crew, int slot) {
    TRY(crew->answered);
    Parked *found = crew->parked.items;
    while (found->unanswered) found++;
    Parked parked = *found;
    *found = VECTOR_POP(&crew->parked);
    crew->answered--;
    pthread_cond_signal(&crew->has_work);
    begin_work(crew);
    pthread_rwlock_rdlock(&crew->memory);
    note_workload(crew, slot, parked.corpus_index);
    outbox_add(crew->outbox, job_finish(parked.job));
    pthread_rwlock_unlock(&crew->memory);
    end_work(crew, slot);
    return true;
}

static double seconds_to_hold(const Crew *crew) {
    double seconds = network_rank_count(crew->rank->network) / REQUESTS_PER_SECOND;
    return fmin(fmax(seconds, LEAST_IN_HAND_SECONDS), MOST_IN_HAND_SECONDS);
}

/* None while tasks are slow, or of unknown length: they would only get stuck. */
static size_t weight_to_hold(const Crew *crew) {
    double seconds = crew->seconds_per_weight;
    if (seconds <= 0 || seconds > STUCK_SECONDS) return 0;
    return (size_t)fmin(crew->threads * ceil(seconds_to_hold(crew) / seconds), MOST_IN_HAND);
}

static void ask_for_tasks(Crew *crew, size_t weight) {
    if (crew->has_asked) return;
    crew->has_asked = true;
    network_send_copy(crew->rank->network, 0, MESSAGE_REQUEST, &(Request){weight, crew->finished},
                      sizeof(Request));
}

/* While rank 0's solver works, it takes a planner's core. */
static bool may_begin(const Crew *crew) {
    return crew->busy < crew->threads &&
           crew->parked.count < (size_t)crew->threads + MIN(weight_to_hold(crew), MOST_PARKED);
}

static bool do_task(Crew *crew, int slot) {
    TRY(may_begin(crew) && crew->tasks.weight);
    const Task *next = tasks_take(&crew->tasks);
    Text copy = body_of(next, task_size(next));
    const Task *task = (const Task *)copy.bytes;
    double start = crew->last_movement = clock_seconds();
    if (crew->tasks.weight < weight_to_hold(crew)) ask_for_tasks(crew, weight_to_hold(crew));
    begin_work(crew);
    if (task->kind == TASK_PLAN)
        plan_workload(crew, slot, task->index);
    else if (task->kind == TASK_TRY)
        try_workload(crew, slot, task->index);
    else
        reuse_shard(crew, task);
    end_work(crew, slot);
    double seconds = (clock_seconds() - start) / (double)task_weight(task);
    crew->seconds_per_weight +=
        (seconds - crew->seconds_per_weight) / (crew->seconds_per_weight > 0 ? 16 : 1);
    crew->finished += !task->row_count;
    text_free(&copy);
    return true;
}

static void wait_for_work(Crew *crew) {
    if (!crew->tasks.weight && may_begin(crew))
        ask_for_tasks(crew, MAX(weight_to_hold(crew), (size_t)(crew->threads - crew->busy)));
    if (crew->none_left && !crew->busy && !crew->tasks.weight && !crew->parked.count)
        outbox_hurry(crew->outbox);
    double start = clock_seconds();
    pthread_cond_wait(&crew->has_work, &crew->lock);
    statistics_add_time(&crew->rank->statistics, ACTIVITY_WAIT, start);
}

/* Whether the team should break up, so that the next workload's kernels get its threads. */
static bool leaves_team(Crew *crew) {
    const Task *next = tasks_first(&crew->tasks);
    if (!crew->is_alone && crew->briefing.has_few_workloads && next && !next->row_count) {
        crew->is_alone = true;
        pthread_cond_broadcast(&crew->has_work);
    }
    return crew->is_alone;
}

static void work(Crew *crew, int slot, bool in_team) {
    huge_pages_start_heap();
    pthread_mutex_lock(&crew->lock);
    while (!crew->stopping && !(in_team && leaves_team(crew)))
        if (!solve_milp(crew, slot) && !finish_answered(crew, slot) && !do_task(crew, slot))
            wait_for_work(crew);
    pthread_mutex_unlock(&crew->lock);
}

static void *run_planners(void *state) {
    Crew *crew = state;
    omp_set_num_threads(crew->threads);
#pragma omp parallel
    work(crew, omp_get_thread_num(), true);
    work(crew, 0, false);
    return NULL;
}

/* The planners solve MILPs too, but may all be in long workloads. */
static void *run_solver(void *state) {
    Crew *crew = state;
    omp_set_num_threads(1);
    pthread_mutex_lock(&crew->lock);
    while (!crew->stopping) {
        if (!solve_milp(crew, crew->threads))
            pthread_cond_wait(&crew->has_milps, &crew->lock);
        else
            pthread_cond_signal(&crew->has_work); /* a planner goes on, or sees that all is done */
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void make_locks(Crew *crew) {
    pthread_rwlockattr_t writers_first;
    pthread_rwlockattr_init(&writers_first);
    pthread_rwlockattr_setkind_np(&writers_first, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(&crew->memory, &writers_first);
    pthread_rwlockattr_destroy(&writers_first);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->has_work, NULL);
    pthread_cond_init(&crew->has_milps, NULL);
    pthread_cond_init(&crew->has_stopped, NULL);
}

bool crew_start(Rank *rank, Briefing briefing, Crew **started, Error *error) {
    Crew *crew = *started = ALLOCATE(Crew, 1);
    /* Rank 0 deals the first tasks unasked. */
    *crew = (Crew){
        .rank = rank, .threads = omp_get_max_threads(), .briefing = briefing, .has_asked = true};
    make_locks(crew);
    for (int i = 0; briefing.has_suspects && i < crew->threads; i++) {
        VECTOR_PUSH(&crew->guards, (Guard){0});
        TRY(guard_start(&VECTOR_LAST(&crew->guards), rank,
                        briefing.has_few_workloads ? crew->threads : 1, error));
    }
    TRY(journal_open(&crew->journal, rank, (size_t)crew->threads + 1, error));
    crew->outbox = outbox_open(rank);
    crew->planners = thread_start(run_planners, crew);
    crew->has_solver = network_rank(rank->network) == 0 && network_rank_count(rank->network) > 1;
    if (crew->has_solver) crew->solver = thread_start(run_solver, crew);
    return true;
}

static void accept_answer(Crew *crew, const Text *body) {
    const MilpTicket *ticket = (const MilpTicket *)body->bytes;
    Parked *parked = crew->parked.items;
    while (parked->corpus_index != ticket->corpus_index) parked++;
    search_accept(job_search(parked->job), ticket->milp, (const char *)(ticket + 1),
                  body->length - sizeof *ticket);
    crew->answered += --parked->unanswered == 0;
}

/* Behind one long workload, or among many that are slower than those before them. */
static bool tasks_are_stuck(const Crew *crew) {
    enum { MOST_TIMES_EXPECTED = 8 };
    double now = clock_seconds();
    return now > crew->last_movement + STUCK_SECONDS ||
           now > crew->last_deal + MOST_TIMES_EXPECTED * seconds_to_hold(crew);
}

bool crew_attend(Crew *crew) {
    Network *network = crew->rank->network;
    bool busy = false;
    pthread_mutex_lock(&crew->lock);
    for (Message message; network_receive(network, MESSAGE_TASKS, &message); busy = true) {
        tasks_add_message(&crew->tasks, &message.body);
        crew->none_left = crew->has_asked = !message.body.length;
        crew->last_movement = crew->last_deal = clock_seconds();
        text_free(&message.body);
    }
    for (Message message; network_receive(network, MESSAGE_ANSWER, &message); busy = true) {
        accept_answer(crew, &message.body);
        text_free(&message.body);
    }
    for (Message message; network_receive(network, MESSAGE_MILP, &message); busy = true)
        VECTOR_PUSH(&crew->milps, message);
    if (busy) pthread_cond_broadcast(&crew->has_work);
    if (crew->milps.count) pthread_cond_signal(&crew->has_milps);
    if (crew->tasks.weight && crew->busy && network_rank_count(network) > 1 &&
        tasks_are_stuck(crew))
        network_send(network, 0, MESSAGE_RETURN, tasks_take_all(&crew->tasks));
    pthread_mutex_unlock(&crew->lock);
    return busy;
}

/* Returns whether every thread has stopped. */
static bool call_off(Crew *crew, bool patient) {
    outbox_hurry(crew->outbox);
    pthread_mutex_lock(&crew->lock);
    crew->stopping = true;
    pthread_cond_broadcast(&crew->has_work);
    pthread_cond_signal(&crew->has_milps);
    for (double end = clock_seconds() + GRACE_SECONDS; crew->busy && clock_seconds() < end;)
        wait_until(&crew->has_stopped, &crew->lock, end);
    bool stopped = patient || !crew->busy;
    pthread_mutex_unlock(&crew->lock);
    outbox_close(crew->outbox);
    TRY(stopped);
    pthread_join(crew->planners, NULL);
    if (crew->has_solver) pthread_join(crew->solver, NULL);
    outbox_free(crew->outbox);
    return true;
}

bool crew_stop(Crew *crew, bool patient) {
    journal_withdraw(&crew->journal);
    TRY(!crew->outbox || call_off(crew, patient));
    journal_free(&crew->journal);
    for (uint32_t i = 0; i < crew->guards.count; i++) guard_stop(&crew->guards.items[i]);
    for (uint32_t i = 0; i < crew->parked.count; i++) job_free(crew->parked.items[i].job);
    for (uint32_t i = 0; i < crew->milps.count; i++) text_free(&crew->milps.items[i].body);
    VECTOR_FREE(&crew->guards);
    VECTOR_FREE(&crew->parked);
    VECTOR_FREE(&crew->milps);
    text_free(&crew->tasks.bytes);
    free(crew);
    return true;
}
