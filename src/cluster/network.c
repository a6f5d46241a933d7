/* MPI's default error handler ends the job, so its calls are not checked here. */
#include "cluster/network.h"

#include "cluster/launch.h"
#include "cluster/mpi_library.h"
#include "cluster/threads.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

/* A poll takes some 10 microseconds. Long messages move only while both ends poll. */
enum {
    SHORTEST_SLEEP_MICROSECONDS = 50,
    LONGEST_SLEEP_IN_TRANSFER_MICROSECONDS = 1000,
    LONGEST_SLEEP_MICROSECONDS = 8000,
    SLEEP_WITHOUT_PEERS_MICROSECONDS = 50000
};

/* MPI counts in an int, so a longer message goes as one value of a type made of such blocks. */
enum { BLOCK_BYTES = 1 << 18 };

typedef struct Parcel {
    Message message;
    MessageKind kind;
    MPI_Request request;
    STAILQ_ENTRY(Parcel) next;
} Parcel;

typedef STAILQ_HEAD(ParcelQueue, Parcel) ParcelQueue;

struct Network {
    bool uses_mpi;
    int rank, rank_count;
    Team team;
    MPI_Comm in_step; /* the team's own, so that polling takes none of its texts */
    ParcelQueue leaving_in_step;
    pthread_mutex_t lock; /* over the queues and MPI */
    pthread_cond_t sent;
    bool has_sent; /* since the last wait */
    ParcelQueue leaving, arriving, arrived[MESSAGE_KIND_COUNT];
};

static void lengthen(Backoff *backoff, long longest) {
    backoff->microseconds =
        MIN(MAX(4 * backoff->microseconds, SHORTEST_SLEEP_MICROSECONDS), longest);
}

void network_wait(Network *network, Backoff *backoff) {
    pthread_mutex_lock(&network->lock);
    bool in_transfer = !STAILQ_EMPTY(&network->leaving) || !STAILQ_EMPTY(&network->arriving);
    lengthen(backoff,
             in_transfer ? LONGEST_SLEEP_IN_TRANSFER_MICROSECONDS : LONGEST_SLEEP_MICROSECONDS);
    if (network->rank_count == 1) backoff->microseconds = SLEEP_WITHOUT_PEERS_MICROSECONDS;
    if (!network->has_sent)
        wait_until(&network->sent, &network->lock,
                   clock_seconds() + 1e-6 * (double)backoff->microseconds);
    if (network->has_sent) *backoff = (Backoff){0};
    network->has_sent = false;
    pthread_mutex_unlock(&network->lock);
}

int network_rank(const Network *network) { return network->rank; }
int network_rank_count(const Network *network) { return network->rank_count; }

static bool is_complete(MPI_Request *request) {
    int complete;
    CALL_MPI(Test, request, &complete, MPI_STATUS_IGNORE);
    return complete;
}

static Parcel *take_first(ParcelQueue *queue) {
    Parcel *parcel = STAILQ_FIRST(queue);
    if (parcel) STAILQ_REMOVE_HEAD(queue, next);
    return parcel;
}

typedef struct {
    MPI_Datatype type;
    int count;
} Extent;

static Extent extent_of(size_t length) {
    if (length <= BLOCK_BYTES) return (Extent){MPI_BYTE, (int)length};
    MPI_Datatype block, whole;
    size_t rest = length % BLOCK_BYTES;
    CALL_MPI(Type_contiguous, BLOCK_BYTES, MPI_BYTE, &block);
    CALL_MPI(Type_create_struct, 2, (int[]){(int)(length / BLOCK_BYTES), (int)rest},
             (MPI_Aint[]){0, (MPI_Aint)(length - rest)}, (MPI_Datatype[]){block, MPI_BYTE}, &whole);
    CALL_MPI(Type_commit, &whole);
    CALL_MPI(Type_free, &block);
    return (Extent){whole, 1};
}

/* A transfer that has started keeps its type. */
static void extent_free(Extent *extent) {
    if (extent->type != MPI_BYTE) CALL_MPI(Type_free, &extent->type);
}

void network_send(Network *network, int rank, MessageKind kind, Text body) {
    Parcel *parcel = ALLOCATE(Parcel, 1);
    *parcel = (Parcel){.message = {network->rank, body}, .kind = kind};
    pthread_mutex_lock(&network->lock);
    if (rank == network->rank) {
        STAILQ_INSERT_TAIL(&network->arrived[kind], parcel, next);
    } else {
        /* A synchronous send completes only once it is matched, which network_settle needs. */
        Extent extent = extent_of(body.length);
        CALL_MPI(Issend, body.bytes, extent.count, extent.type, rank, (int)kind, MPI_COMM_WORLD,
                 &parcel->request);
        extent_free(&extent);
        STAILQ_INSERT_TAIL(&network->leaving, parcel, next);
    }
    network->has_sent = true;
    pthread_cond_signal(&network->sent);
    pthread_mutex_unlock(&network->lock);
}

void network_send_copy(Network *network, int rank, MessageKind kind, const void *bytes,
                       size_t length) {
    Text body = {0};
    text_add_bytes(&body, bytes, length);
    network_send(network, rank, kind, body);
}

static void resize(Text *text, size_t length) {
    text_clear(text);
    text_make_room(text, length);
    text->length = length;
    text->bytes[length] = '\0';
}

/* False if nothing from `source` is waiting. */
static bool start_receiving_into(Text *text, int source, MPI_Comm ranks, MPI_Status *status,
                                 MPI_Request *request) {
    int found;
    MPI_Message handle;
    CALL_MPI(Improbe, source, MPI_ANY_TAG, ranks, &found, &handle, status);
    if (!found) return false;
    MPI_Count length;
    CALL_MPI(Get_elements_x, status, MPI_BYTE, &length);
    resize(text, (size_t)length);
    Extent extent = extent_of(text->length);
    CALL_MPI(Imrecv, text->bytes, extent.count, extent.type, &handle, request);
    extent_free(&extent);
    return true;
}

static bool start_receiving(Network *network) {
    Text body = {0};
    MPI_Status status;
    MPI_Request request;
    TRY(start_receiving_into(&body, MPI_ANY_SOURCE, MPI_COMM_WORLD, &status, &request));
    Parcel *parcel = ALLOCATE(Parcel, 1);
    *parcel = (Parcel){{status.MPI_SOURCE, body}, (MessageKind)status.MPI_TAG, .request = request};
    STAILQ_INSERT_TAIL(&network->arriving, parcel, next);
    return true;
}

static void finish_receiving(Network *network) {
    ParcelQueue unfinished = STAILQ_HEAD_INITIALIZER(unfinished);
    for (Parcel *parcel; (parcel = take_first(&network->arriving));) {
        ParcelQueue *queue =
            is_complete(&parcel->request) ? &network->arrived[parcel->kind] : &unfinished;
        STAILQ_INSERT_TAIL(queue, parcel, next);
    }
    STAILQ_CONCAT(&network->arriving, &unfinished);
}

static void parcel_free(Parcel *parcel) {
    text_free(&parcel->message.body);
    free(parcel);
}

static void finish_sending(Network *network) {
    ParcelQueue *leaving = &network->leaving;
    while (!STAILQ_EMPTY(leaving) && is_complete(&STAILQ_FIRST(leaving)->request))
        parcel_free(take_first(leaving));
}

void network_poll(Network *network) {
    if (network->rank_count == 1) return;
    pthread_mutex_lock(&network->lock);
    finish_sending(network);
    /* Open MPI reads from the wire only after a probe has missed, so one miss proves nothing. */
    for (int misses = 0; misses < 2;) misses = start_receiving(network) ? 0 : misses + 1;
    finish_receiving(network);
    pthread_mutex_unlock(&network->lock);
}

bool network_has(Network *network, MessageKind kind) {
    pthread_mutex_lock(&network->lock);
    bool found = !STAILQ_EMPTY(&network->arrived[kind]);
    pthread_mutex_unlock(&network->lock);
    return found;
}

bool network_receive(Network *network, MessageKind kind, Message *message) {
    pthread_mutex_lock(&network->lock);
    Parcel *parcel = take_first(&network->arrived[kind]);
    pthread_mutex_unlock(&network->lock);
    if (!parcel) return false;
    *message = parcel->message;
    free(parcel);
    return true;
}

bool network_receive_copy(Network *network, MessageKind kind, void *bytes, size_t length) {
    Message message;
    TRY(network_receive(network, kind, &message));
    CHECK(message.body.length == length);
    memcpy(bytes, message.body.bytes, length);
    text_free(&message.body);
    return true;
}

static void await_empty(Network *network, const ParcelQueue *queue) {
    for (Backoff backoff = {0};; network_wait(network, &backoff)) {
        network_poll(network);
        if (STAILQ_EMPTY(queue)) return;
    }
}

/* Once every rank's sends are matched, no rank has a message left to discover. */
void network_settle(Network *network) {
    if (network->rank_count == 1) return;
    await_empty(network, &network->leaving);
    MPI_Request request;
    CALL_MPI(Ibarrier, MPI_COMM_WORLD, &request);
    for (Backoff backoff = {0}; !is_complete(&request); network_wait(network, &backoff))
        network_poll(network);
    await_empty(network, &network->arriving);
}

/* ---- The team ---- */

/* A transfer moves only when it is tested, so a few quick tries come before each sleep. */
static void pause_after(unsigned tries, Backoff *backoff) {
    enum { QUICK_TRIES = 4 };
    if (tries % QUICK_TRIES) return;
    lengthen(backoff, LONGEST_SLEEP_IN_TRANSFER_MICROSECONDS);
    usleep((useconds_t)backoff->microseconds);
}

static void await(MPI_Request *request) {
    Backoff backoff = {0};
    for (unsigned tries = 1; !is_complete(request); tries++) pause_after(tries, &backoff);
}

static void send_text(void *link, int rank, Text text) {
    Network *network = link;
    Parcel *parcel = ALLOCATE(Parcel, 1);
    parcel->message.body = text;
    Extent extent = extent_of(text.length);
    CALL_MPI(Isend, text.bytes, extent.count, extent.type, rank, 0, network->in_step,
             &parcel->request);
    extent_free(&extent);
    STAILQ_INSERT_TAIL(&network->leaving_in_step, parcel, next);
}

static void receive_text(void *link, int rank, Text *text) {
    Network *network = link;
    Backoff backoff = {0};
    MPI_Request request;
    MPI_Status status;
    for (unsigned tries = 1; !start_receiving_into(text, rank, network->in_step, &status, &request);
         tries++)
        pause_after(tries, &backoff);
    await(&request);
}

static void broadcast_text(void *link, int rank, Text *text) {
    Network *network = link;
    MPI_Request request;
    uint64_t length = text->length;
    CALL_MPI(Ibcast, &length, 1, MPI_UINT64_T, rank, network->in_step, &request);
    await(&request);
    if (rank != network->rank) resize(text, length);
    Extent extent = extent_of(length);
    CALL_MPI(Ibcast, text->bytes, extent.count, extent.type, rank, network->in_step, &request);
    await(&request);
    extent_free(&extent);
}

static int least_of_all(void *link, int value) {
    Network *network = link;
    MPI_Request request;
    CALL_MPI(Iallreduce, MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, network->in_step, &request);
    await(&request);
    return value;
}

Team *network_team(Network *network) { return &network->team; }

/* ---- Opening and closing ---- */

/* The ranks of a host may be bound to separate cores, or may all see the same ones. */
static void share_cores(void) {
    MPI_Comm host;
    int local_ranks;
    cpu_set_t cores = {0};
    bool known = sched_getaffinity(0, sizeof cores, &cores) == 0;
    CALL_MPI(Comm_split_type, MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    CALL_MPI(Comm_size, host, &local_ranks);
    CALL_MPI(Allreduce, MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, host);
    CALL_MPI(Comm_free, &host);
    if (getenv("OMP_NUM_THREADS")) return;
    /* With OMP_PROC_BIND, this thread's mask is one core and says nothing about the others. */
    if (!known || omp_get_proc_bind() != omp_proc_bind_false) return;
    int share = CPU_COUNT(&cores) / local_ranks, own = omp_get_num_procs();
    omp_set_num_threads(MAX(1, MIN(share, own)));
}

Network *network_open(void) {
    Network *network = ALLOCATE(Network, 1);
    *network = (Network){.uses_mpi = launch_uses_mpi(), .rank_count = 1};
    pthread_mutex_init(&network->lock, NULL);
    pthread_cond_init(&network->sent, NULL);
    STAILQ_INIT(&network->leaving);
    STAILQ_INIT(&network->leaving_in_step);
    STAILQ_INIT(&network->arriving);
    for (size_t i = 0; i < MESSAGE_KIND_COUNT; i++) STAILQ_INIT(&network->arrived[i]);
    if (network->uses_mpi) {
        int thread_support;
        mpi_library_load();
        CALL_MPI(Init_thread, NULL, NULL, MPI_THREAD_SERIALIZED, &thread_support);
        CHECK(thread_support >= MPI_THREAD_SERIALIZED);
        CALL_MPI(Comm_rank, MPI_COMM_WORLD, &network->rank);
        CALL_MPI(Comm_size, MPI_COMM_WORLD, &network->rank_count);
        CALL_MPI(Comm_dup, MPI_COMM_WORLD, &network->in_step);
        network->team =
            (Team){network->rank, network->rank_count - 1, send_text, receive_text, broadcast_text,
                   least_of_all,  .link = network};
        share_cores();
    }
    return network;
}

void network_close(Network *network) {
    Message unread;
    for (MessageKind kind = 0; kind < MESSAGE_KIND_COUNT; kind++)
        while (network_receive(network, kind, &unread)) text_free(&unread.body);
    for (Parcel *parcel; (parcel = take_first(&network->leaving_in_step)); parcel_free(parcel))
        await(&parcel->request);
    if (network->uses_mpi) {
        CALL_MPI(Comm_free, &network->in_step);
        CALL_MPI(Finalize, );
    }
    VECTOR_FREE(&network->team.phases);
    pthread_mutex_destroy(&network->lock);
    pthread_cond_destroy(&network->sent);
    free(network);
}
