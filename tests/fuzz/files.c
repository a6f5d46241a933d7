/* Targets whose bytes are one input file. */
#include "input/log/query_log.h"
#include "input/script.h"
#include "tests/fuzz/plan.h"
#include "tests/fuzz/targets.h"

static bool plan_file(const char *name, const char *bytes, size_t length, Error *fault) {
    Workload workload = {0};
    Error refusal;
    bool was_read = input_parse_workload(name, bytes, length, &workload, &refusal);
    return plan_and_free(&workload, was_read, fault);
}

/* Without an extension, the text decides between JSON, JSON Lines and YAML. */
bool fuzz_workload(const char *bytes, size_t length, Error *fault) {
    return plan_file("workload", bytes, length, fault);
}

bool fuzz_rules(const char *bytes, size_t length, Error *fault) {
    return plan_file("rules.yml", bytes, length, fault);
}

bool fuzz_dashboard(const char *bytes, size_t length, Error *fault) {
    return plan_file("dashboard.json", bytes, length, fault);
}

static WorkloadReader begin_file(const char *name, Workload *workload,
                                 const InputOptions *options) {
    WorkloadReader reader = reader_begin(workload, options);
    reader_begin_file(&reader, (InputFile){.path = name, .name = name, .relative_path = name});
    return reader;
}

bool fuzz_log(const char *bytes, size_t length, Error *fault) {
    if (!query_log_is(bytes, length)) return true;
    const char *name = "query.log";
    InputOptions options = {0};
    Workload workload = {0};
    Error refusal;
    WorkloadReader reader = begin_file(name, &workload, &options);
    bool sound = query_log_read_rest(&reader, &reader.logs, bytes, length, -1, name, &refusal);
    return plan_and_free(&workload, reader_finish(&reader, sound, name, &refusal), fault);
}

static bool plan_script(const Source *source, bool clickhouse, Error *fault) {
    const char *name = source->start.file;
    InputOptions options = {.aligned = true, .clickhouse = clickhouse};
    Workload workload = {0};
    Error refusal;
    WorkloadReader reader = begin_file(name, &workload, &options);
    script_read(&reader, source, name);
    bool was_read = reader_finish(&reader, true, name, &refusal);
    accept_errors(&workload);
    return plan_and_free(&workload, was_read, fault);
}

bool fuzz_sql(const char *bytes, size_t length, Error *fault) {
    Source source;
    Error refusal;
    if (!source_from_bytes("script.sql", bytes, length, &source, &refusal)) return true;
    return plan_script(&source, false, fault) && plan_script(&source, true, fault);
}
