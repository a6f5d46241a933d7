#include "cluster/guard.h"

#include "cluster/job.h"
#include "cluster/outbox.h"
#include "cluster/signals.h"

#include <errno.h>
#include <omp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Exit statuses of a workload's process. With the second, the result is an Error. */
enum { EXIT_SAVED = 0, EXIT_UNSAVED = 70, EXIT_LOST = 71 };

/* The child dies with its parent, however that ends. */
static pid_t fork_dependant(void) {
    pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_LOST);
    return child;
}

/* One call moves less than 2 GiB. */
static bool move_result(const Guard *guard, char *bytes, size_t length, bool writing) {
    for (size_t done = 0; done < length;) {
        ssize_t count = writing ? pwrite(guard->result, bytes + done, length - done, (off_t)done)
                                : pread(guard->result, bytes + done, length - done, (off_t)done);
        TRY(count > 0);
        done += (size_t)count;
    }
    return true;
}

static int plan(const Guard *guard, Rank *rank, uint32_t corpus_index) {
    Text result = {0};
    Error error = {0};
    bool saved =
        outbox_save_alone(rank, job_finish(job_begin(rank, corpus_index)), &result, &error);
    if (!saved) text_add_bytes(&result, (const char *)&error, sizeof error);
    if (ftruncate(guard->result, 0) != 0 || !move_result(guard, result.bytes, result.length, true))
        return EXIT_LOST;
    return saved ? EXIT_SAVED : EXIT_UNSAVED;
}

/* Answers each corpus index with a wait status. */
static _Noreturn void serve(const Guard *guard, Rank *rank) {
    signals_ignore();
    signal(SIGCHLD, SIG_DFL);
    for (uint32_t index; read(guard->socket, &index, sizeof index) == sizeof index;) {
        pid_t child = fork_dependant();
        if (child == 0) _exit(plan(guard, rank, index));
        int status;
        if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child ||
            write(guard->socket, &status, sizeof status) != sizeof status)
            break;
    }
    _exit(EXIT_LOST);
}

bool guard_start(Guard *guard, Rank *rank, int threads, Error *error) {
    /* A child would otherwise wait for threads that it does not have. */
    omp_pause_resource_all(omp_pause_soft);
    int ends[2] = {-1, -1};
    *guard = (Guard){.process = -1, .result = memfd_create("report", MFD_CLOEXEC)};
    if (guard->result >= 0 && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0)
        guard->process = fork_dependant();
    if (guard->process < 0) fail(error, "cannot start a process: %m");
    guard->socket = ends[guard->process == 0];
    close(ends[guard->process != 0]);
    if (guard->process != 0) return guard->process > 0;
    omp_set_num_threads(threads);
    serve(guard, rank);
}

void guard_stop(Guard *guard) {
    if (guard->process > 0 && kill(guard->process, SIGKILL) == 0) waitpid(guard->process, NULL, 0);
    close(guard->socket);
    close(guard->result);
}

static bool read_result(const Guard *guard, Text *result) {
    struct stat status;
    TRY(fstat(guard->result, &status) == 0);
    text_make_room(result, (size_t)status.st_size);
    result->length = (size_t)status.st_size;
    return move_result(guard, result->bytes, result->length, false);
}

static void describe_death(int status, Error *error) {
    if (WIFEXITED(status))
        fail(error, "planning it ends the process with status %d, as when memory runs out",
             WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGKILL)
        fail(error, "planning it gets the process killed, as when memory or time runs out");
    else
        fail(error, "planning it ends the process: %s", strsignal(WTERMSIG(status)));
}

Trial guard_try(Guard *guard, uint32_t corpus_index, Text *report, Error *error) {
    int status = W_EXITCODE(EXIT_LOST, 0);
    if (send(guard->socket, &corpus_index, sizeof corpus_index, MSG_NOSIGNAL) > 0)
        (void)!TEMP_FAILURE_RETRY(read(guard->socket, &status, sizeof status));
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (code != EXIT_SAVED && code != EXIT_UNSAVED && code != EXIT_LOST) {
        describe_death(status, error);
        return TRIAL_DIED;
    }
    if (code == EXIT_LOST || !read_result(guard, report))
        fail(error, "a process of this run was killed, or could not be started");
    else if (code == EXIT_UNSAVED)
        memcpy(error, report->bytes, sizeof *error);
    else
        return TRIAL_SAVED;
    text_free(report);
    return TRIAL_FAILED;
}
