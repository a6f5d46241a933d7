#include "tests/relations/postgres.h"

#include "tests/support/test.h"

#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <libgen.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char programs[256], folder[] = "/tmp/sketchplan-postgres-XXXXXX";
static pid_t server;

bool has_postgres(void) {
    glob_t found;
    if (glob("/usr/lib/postgresql/*/bin/initdb", 0, NULL, &found) == 0)
        snprintf(programs, sizeof programs, "%s", dirname(found.gl_pathv[found.gl_pathc - 1]));
    globfree(&found);
    return !test_skips(*programs ? NULL : "needs PostgreSQL");
}

/* The server refuses to run as root. */
static const struct passwd *server_user(void) { return geteuid() ? NULL : getpwnam("nobody"); }

/* Without an environment, so that no PG variable can point it elsewhere. */
static pid_t start(const char *output, const struct passwd *user, const char *const *words) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child) return child;
    int descriptor = open(output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    bool ready =
        descriptor >= 0 && dup2(descriptor, 1) >= 0 && dup2(descriptor, 2) >= 0 &&
        chdir(folder) == 0 &&
        (!user || (!setgroups(0, NULL) && !setgid(user->pw_gid) && !setuid(user->pw_uid))) &&
        prctl(PR_SET_PDEATHSIG, SIGQUIT) == 0;
    if (ready) execve(words[0], (char *const *)words, (char *const[]){NULL});
    _exit(127);
}

static bool succeeds(pid_t child) {
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PROGRAM(name) test_format("%s/%s", programs, name)
#define CONNECTION "-h", folder, "-U", "judge", "-d", "postgres"

static void stop_server(void) {
    if (server) kill(server, SIGQUIT);
    if (server) succeeds(server);
    succeeds(start("/dev/null", NULL, WORDS("/bin/rm", "-rf", folder)));
}

static void start_server(void) {
    enum { MOST_POLLS = 2400, POLL_MICROSECONDS = 50000 };
    const struct passwd *user = server_user();
    CHECK(mkdtemp(folder) && (!user || chown(folder, user->pw_uid, user->pw_gid) == 0));
    atexit(stop_server);
    const char *log = test_scratch_path("server.log");
    bool is_made = succeeds(start(log, user,
                                  WORDS(PROGRAM("initdb"), "--no-sync", "--locale=C", "-E", "UTF8",
                                        "-A", "trust", "-U", "judge", "data")));
    if (!EXPECT_THAT(is_made, "%s", test_read_file(log))) return;
    server =
        start(log, user,
              WORDS(PROGRAM("postgres"), "-D", "data", "-k", folder, "-h", "", "-F",
                    "--timezone=UTC", "--jit=off", "--autovacuum=off", "--log_min_messages=fatal",
                    "--shared_buffers=16MB", "--dynamic_shared_memory_type=mmap"));
    for (int i = 0; i < MOST_POLLS; i++, usleep(POLL_MICROSECONDS))
        if (succeeds(start("/dev/null", NULL, WORDS(PROGRAM("pg_isready"), CONNECTION)))) return;
    EXPECT_THAT(false, "the server did not start: %s", test_read_file(log));
}

const char *postgres_run(const char *script) {
    static bool is_started;
    if (!is_started) start_server();
    is_started = true;
    const char *output = test_scratch_path("psql.out");
    bool ran = succeeds(start(output, NULL,
                              WORDS(PROGRAM("psql"), CONNECTION, "-XAtq", "-F", POSTGRES_SEPARATOR,
                                    "-P", test_format("null=%s", POSTGRES_NULL), "-f",
                                    test_write_file("script.sql", script))));
    EXPECT_THAT(ran, "%s", test_read_file(output));
    return test_read_file(output);
}
