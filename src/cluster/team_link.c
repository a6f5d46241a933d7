#include "cluster/team_link.h"

#include "cluster/mpi_library.h"

/* MPI counts in ints. A piece of this size is followed by another, if only an empty one. */
enum { PIECE_BYTES = 1 << 30 };

typedef struct {
    MPI_Request request;
    char *bytes; /* to free afterwards, on a text's last piece */
} Sending;

typedef struct {
    MPI_Comm ranks; /* its own, so that the network's polling takes none of these messages */
    Network *network;
    int rank;
    VECTOR(Sending) sendings;
    uint32_t sent;
} Link;

/* The network sleeps longer than this when it knows of no transfer, and it knows of none of these.
 */
static void nap(const Link *link, Backoff *backoff) {
    enum { LONGEST_LAST_MICROSECONDS = 250 };
    backoff->microseconds = MIN(backoff->microseconds, LONGEST_LAST_MICROSECONDS);
    network_wait(link->network, backoff);
}

/* A transfer under way moves only when it is tested, so a few quick tries come before each sleep.
 */
static bool is_done_soon(MPI_Request *request) {
    enum { TRIES = 4 };
    int done = 0;
    for (int i = 0; i < TRIES && !done; i++) CALL_MPI(Test, request, &done, MPI_STATUS_IGNORE);
    return done;
}

static void await(const Link *link, MPI_Request *request) {
    for (Backoff backoff = {0}; !is_done_soon(request);) nap(link, &backoff);
}

static void send_text(void *context, int rank, Text text) {
    Link *link = context;
    for (size_t start = 0; start <= text.length; start += PIECE_BYTES) {
        size_t length = MIN(text.length - start, PIECE_BYTES);
        VECTOR_PUSH(&link->sendings, (Sending){.bytes = length < PIECE_BYTES ? text.bytes : NULL});
        CALL_MPI(Isend, text_string(&text) + start, (int)length, MPI_BYTE, rank, 0, link->ranks,
                 &VECTOR_LAST(&link->sendings).request);
    }
}

static void finish_sending(Link *link) {
    for (; link->sent < link->sendings.count; link->sent++) {
        await(link, &link->sendings.items[link->sent].request);
        free(link->sendings.items[link->sent].bytes);
    }
}

static char *extend(Text *text, size_t length) {
    text_make_room(text, length);
    text->length += length;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length - length;
}

static void receive_text(void *context, int rank, Text *text) {
    Link *link = context;
    text_clear(text);
    for (int length = PIECE_BYTES; length == PIECE_BYTES;) {
        MPI_Status status;
        Backoff backoff = {0};
        for (int found = 0, tries = 0; !found; tries++) {
            if (tries > 1) nap(link, &backoff);
            CALL_MPI(Iprobe, rank, 0, link->ranks, &found, &status);
        }
        CALL_MPI(Get_count, &status, MPI_BYTE, &length);
        MPI_Request request;
        CALL_MPI(Irecv, extend(text, (size_t)length), length, MPI_BYTE, rank, 0, link->ranks,
                 &request);
        await(link, &request);
    }
}

static void broadcast_text(void *context, int rank, Text *text) {
    Link *link = context;
    MPI_Request request;
    uint64_t length = text->length;
    CALL_MPI(Ibcast, &length, 1, MPI_UINT64_T, rank, link->ranks, &request);
    await(link, &request);
    if (rank != link->rank) {
        text_clear(text);
        extend(text, length);
    }
    for (size_t start = 0; start < length; start += PIECE_BYTES) {
        CALL_MPI(Ibcast, text->bytes + start, (int)MIN(length - start, PIECE_BYTES), MPI_BYTE, rank,
                 link->ranks, &request);
        await(link, &request);
    }
}

Team team_open(Network *network) {
    if (network_rank_count(network) == 1) return (Team){0};
    Link *link = ALLOCATE(Link, 1);
    link->network = network;
    link->rank = network_rank(network);
    MPI_Request request;
    CALL_MPI(Comm_idup, MPI_COMM_WORLD, &link->ranks, &request);
    await(link, &request);
    return (Team){link->rank,     network_rank_count(network) - 1,
                  send_text,      receive_text,
                  broadcast_text, .link = link};
}

void team_close(Team *team) {
    VECTOR_FREE(&team->phases);
    Link *link = team->link;
    if (!link) return;
    finish_sending(link);
    CALL_MPI(Comm_free, &link->ranks);
    VECTOR_FREE(&link->sendings);
    free(link);
}
