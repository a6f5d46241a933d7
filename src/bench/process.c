#include "bench/process.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_overridden(const char *variable, const char *const *settings) {
    for (; settings && *settings; settings++)
        if (strncmp(variable, *settings, strcspn(*settings, "=") + 1) == 0) return true;
    return false;
}

static StringVector environment_with(const char *const *settings) {
    StringVector variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!is_overridden(*variable, settings)) VECTOR_PUSH(&variables, *variable);
    for (; settings && *settings; settings++) VECTOR_PUSH(&variables, *settings);
    VECTOR_PUSH(&variables, NULL);
    return variables;
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

bool process_run(const Process *process, Usage *usage, Error *error) {
    const int writing = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, process->output_path, writing, 0666);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, process->error_path, writing, 0666);
    if (process->folder) posix_spawn_file_actions_addchdir_np(&actions, process->folder);
    StringVector variables = environment_with(process->settings);

    const char *name = process->words[0];
    pid_t child;
    int status = 0;
    struct rusage resources;
    double start = clock_seconds();
    int failure = posix_spawnp(&child, name, &actions, NULL, (char *const *)process->words,
                               (char *const *)variables.items);
    if (!failure && wait4(child, &status, 0, &resources) < 0) failure = errno;
    double seconds = clock_seconds() - start;
    VECTOR_FREE(&variables);
    posix_spawn_file_actions_destroy(&actions);

    if (failure) return fail(error, "cannot run %s: %s", name, strerror(failure));
    if (WIFSIGNALED(status)) return fail(error, "%s: %s", name, strsignal(WTERMSIG(status)));
    *usage = (Usage){.seconds = seconds,
                     .cpu_seconds = seconds_of(resources.ru_utime) + seconds_of(resources.ru_stime),
                     .peak_memory_bytes = 1024 * (double)resources.ru_maxrss,
                     .status = WEXITSTATUS(status)};
    return true;
}

bool process_is_installed(const char *name) {
    Text path = {0};
    bool found = false;
    for (const char *at = getenv("PATH"); at && *at && !found; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        text_clear(&path);
        text_format(&path, "%.*s/%s", length, at, name);
        found = *at == '/' && access(path.bytes, X_OK) == 0;
        at += length;
    }
    text_free(&path);
    return found;
}
