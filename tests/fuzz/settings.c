/* Targets whose bytes are a file that an option names, and that bears on a fixed workload. */
#include "input/input.h"
#include "tests/fuzz/plan.h"
#include "tests/fuzz/targets.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const char rules[] =
    "groups:\n"
    "- name: api\n"
    "  rules:\n"
    "  - {record: 'job:requests:rate5m', expr: 'sum by (job) (rate(requests_total[5m]))'}\n"
    "  - {alert: Busy, expr: 'topk(3, job:requests:rate5m) > count(up)'}\n"
    "  - {alert: Slow, expr: 'quantile_over_time(0.9, request_seconds[10m])'}\n";

/* These readers take only paths, so the bytes get one, in memory. */
typedef struct {
    int descriptor;
    char path[32];
} MemoryFile;

static MemoryFile memory_file(const char *bytes, size_t length) {
    MemoryFile file = {.descriptor = memfd_create("fuzz", 0)};
    CHECK(file.descriptor >= 0 && write(file.descriptor, bytes, length) == (ssize_t)length);
    snprintf(file.path, sizeof(file.path), "/dev/fd/%d", file.descriptor);
    return file;
}

static bool read_rules(const InputOptions *options, Workload *workload) {
    MemoryFile file = memory_file(rules, sizeof(rules) - 1);
    Error refusal;
    bool was_read =
        input_read_workload((const char *[]){file.path}, 1, options, workload, &refusal);
    close(file.descriptor);
    return was_read;
}

bool fuzz_accuracy(const char *bytes, size_t length, Error *fault) {
    MemoryFile file = memory_file(bytes, length);
    InputOptions options = {.accuracy_path = file.path};
    Workload workload = {0};
    bool sound = plan_and_free(&workload, read_rules(&options, &workload), fault);
    close(file.descriptor);
    return sound;
}

bool fuzz_facts(const char *bytes, size_t length, Error *fault) {
    MemoryFile file = memory_file(bytes, length);
    InputOptions options = {.aligned = true};
    VECTOR_PUSH(&options.facts_paths, file.path);
    Workload workload = {0};
    bool was_read = read_rules(&options, &workload);
    accept_errors(&workload);
    bool sound = plan_and_free(&workload, was_read, fault);
    VECTOR_FREE(&options.facts_paths);
    close(file.descriptor);
    return sound;
}
