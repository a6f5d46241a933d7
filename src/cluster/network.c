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
    pthread_mutex_t lock; /* over the queues and MPI */
    pthread_cond_t sent;
    bool has_sent; /* since the last wait */
    ParcelQueue leaving, arriving, arrived[MESSAGE_KIND_COUNT];
};

void network_wait(Network *network, Backoff *backoff) {
    pthread_mutex_lock(&network->lock);
    bool in_transfer = !STAILQ_EMPTY(&network->leaving) || !STAILQ_EMPTY(&network->arriving);
    backoff->microseconds = network->rank_count == 1
                                ? SLEEP_WITHOUT_PEERS_MICROSECONDS
                                : MIN(MAX(4 * backoff->microseconds, SHORTEST_SLEEP_MICROSECONDS),
                                      in_transfer ? LONGEST_SLEEP_IN_TRANSFER_MICROSECONDS
                                                  : LONGEST_SLEEP_MICROSECONDS);
    if (!network->has_sent)
        wait_until(&network->sent, &network->lock,
                   clock_seconds() + 1e-6 * (double)backoff->microseconds);
    if (network->has_sent) *backoff = (Backoff){0};
    network->has_sent = false;
    pthread_mutex_unlock(&network->lock);
}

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
    STAILQ_INIT(&network->arriving);
    for (size_t i = 0; i < MESSAGE_KIND_COUNT; i++) STAILQ_INIT(&network->arrived[i]);
    if (network->uses_mpi) {
        int thread_support;
        mpi_library_load();
        CALL_MPI(Init_thread, NULL, NULL, MPI_THREAD_SERIALIZED, &thread_support);
        CHECK(thread_support >= MPI_THREAD_SERIALIZED);
        CALL_MPI(Comm_rank, MPI_COMM_WORLD, &network->rank);
        CALL_MPI(Comm_size, MPI_COMM_WORLD, &network->rank_count);
        share_cores();
    }
    return network;
}

void network_close(Network *network) {
    Message unread;
    for (MessageKind kind = 0; kind < MESSAGE_KIND_COUNT; kind++)
        while (network_receive(network, kind, &unread)) text_free(&unread.body);
    if (network->uses_mpi) CALL_MPI(Finalize, );
    pthread_mutex_destroy(&network->lock);
    pthread_cond_destroy(&network->sent);
    free(network);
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

static bool start_receiving(Network *network) {
    int found;
    MPI_Message handle;
    MPI_Status status;
    CALL_MPI(Improbe, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &handle, &status);
    if (!found) return false;
    MPI_Count length;
    CALL_MPI(Get_elements_x, &status, MPI_BYTE, &length);
    size_t size = (size_t)length;
    Text body = {.bytes = ALLOCATE(char, size + 1), .length = size, .capacity = size + 1};
    Parcel *parcel = ALLOCATE(Parcel, 1);
    *parcel = (Parcel){.message = {status.MPI_SOURCE, body}, .kind = (MessageKind)status.MPI_TAG};
    Extent extent = extent_of(size);
    CALL_MPI(Imrecv, body.bytes, extent.count, extent.type, &handle, &parcel->request);
    extent_free(&extent);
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

static void finish_sending(Network *network) {
    ParcelQueue *leaving = &network->leaving;
    while (!STAILQ_EMPTY(leaving) && is_complete(&STAILQ_FIRST(leaving)->request)) {
        Parcel *parcel = take_first(leaving);
        text_free(&parcel->message.body);
        free(parcel);
    }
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

static void await(Network *network, MPI_Request *request) {
    for (Backoff backoff = {0}; !is_complete(request); network_wait(network, &backoff))
        network_poll(network);
}

static void await_empty(Network *network, const ParcelQueue *queue) {
    for (Backoff backoff = {0};; network_wait(network, &backoff)) {
        network_poll(network);
        if (STAILQ_EMPTY(queue)) return;
    }
}

bool network_agree(Network *network, bool succeeded, Error *error) {
    if (network->rank_count == 1) return succeeded;
    int first_failed = succeeded ? network->rank_count : network->rank;
    MPI_Request request;
    CALL_MPI(Iallreduce, MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD,
             &request);
    await(network, &request);
    if (first_failed == network->rank_count) return true;
    if (first_failed == network->rank && first_failed != 0)
        fail(error, "rank %d: %s", first_failed, error->message);
    CALL_MPI(Bcast, error, sizeof *error, MPI_BYTE, first_failed, MPI_COMM_WORLD);
    return false;
}

/* Once every rank's sends are matched, no rank has a message left to discover. */
void network_settle(Network *network) {
    if (network->rank_count == 1) return;
    await_empty(network, &network->leaving);
    MPI_Request request;
    CALL_MPI(Ibarrier, MPI_COMM_WORLD, &request);
    await(network, &request);
    await_empty(network, &network->arriving);
}

void network_gather(Network *network, const void *own, size_t size, void *all) {
    if (network->rank_count == 1) {
        memcpy(all, own, size);
        return;
    }
    MPI_Request request;
    CALL_MPI(Igather, own, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD,
             &request);
    await(network, &request);
}

void network_broadcast(Network *network, void *bytes, size_t size) {
    if (network->rank_count == 1) return;
    MPI_Request request;
    Extent extent = extent_of(size);
    CALL_MPI(Ibcast, bytes, extent.count, extent.type, 0, MPI_COMM_WORLD, &request);
    await(network, &request);
    extent_free(&extent);
}
