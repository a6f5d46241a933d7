#include "cluster/signals.h"

#include "base/check.h"
#include "cluster/launch.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static const int requests[] = {SIGTERM, SIGINT, SIGUSR1};
static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static struct sigaction earlier[NSIG];
static atomic_int caught, status_at_once;
static _Thread_local const char *volatile blamed;

static void note(int number) {
    caught = number;
    if (!status_at_once) return;
    const char message[] = "sketchplan: stopped before planning began. The same command resumes.\n";
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(status_at_once);
}

/* Hands over to the earlier handler: MPI's, a sanitizer's, or the default. */
static void name_workload(int number, siginfo_t *info, void *context) {
    (void)context;
    const char *id = blamed;
    /* One that another process sent says nothing about the workload. */
    bool is_fault = info->si_code > 0, is_own = is_fault || info->si_pid == getpid();
    if (id && is_own) {
        char verdict[] = "] crashed the planner. The same command resumes, and plans it apart.\n";
        struct iovec parts[] = {{"[", 1}, {(void *)id, strlen(id)}, {verdict, strlen(verdict)}};
        (void)!writev(STDERR_FILENO, parts, COUNT_OF(parts));
    }
    sigaction(number, &earlier[number], NULL);
    if (!is_fault) raise(number); /* a fault recurs by itself */
}

void signals_catch(int exit_status) {
    if (!launch_uses_mpi()) status_at_once = exit_status;
    struct sigaction request = {.sa_handler = note, .sa_flags = SA_RESTART};
    struct sigaction crash = {.sa_sigaction = name_workload, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        sigaction(requests[i], &request, &earlier[requests[i]]);
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &crash, &earlier[crashes[i]]);
}

void signals_defer(void) { status_at_once = 0; }

void signals_ignore(void) {
    for (size_t i = 0; i < COUNT_OF(requests); i++) signal(requests[i], SIG_IGN);
}

int signals_caught(void) { return caught; }

const char *signals_name(int number) {
    return number == SIGTERM ? "SIGTERM" : number == SIGINT ? "SIGINT" : "SIGUSR1";
}

void signals_blame(const char *id) { blamed = id; }
