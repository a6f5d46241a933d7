/* Turns the requests of all logs into queries. */
#include "input/log/known_rules.h"
#include "input/log/query_log.h"
#include "input/log/tally.h"

#include <ctype.h>
#include <inttypes.h>

enum { LONGEST_STEM_BYTES = 60 };

static bool is_in_name(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == ':';
}

/* The longest name outside matchers that is not called, which is nearly always a metric. */
static void add_stem(Text *id, const char *text) {
    const char *stem = "query";
    size_t longest = 0;
    while (*text) {
        size_t length = 0;
        while (is_in_name(text[length])) length++;
        bool is_called = text[length + strspn(text + length, " ")] == '(';
        if (length > longest && !is_called && !isdigit((unsigned char)*text)) {
            stem = text;
            longest = length;
        }
        text += *text == '{' ? strcspn(text, "}") : MAX(length, 1);
    }
    text_add_bytes(id, stem, longest ? MIN(longest, LONGEST_STEM_BYTES) : strlen(stem));
}

/* It depends on nothing else in the log: log/node.rules/node_load1-5d41402a. */
static const char *id_of(const LoggedRequest *request, Arena *arena) {
    Text id = {0};
    text_add(&id, "log/");
    if (request->group_name) text_format(&id, "%s/", request->group_name);
    add_stem(&id, request->text);
    text_format(&id, "-%010" PRIx64, request->identity.low >> 24);
    if (request->step_ms) {
        text_add_char(&id, '-');
        text_add_duration(&id, request->longest_span_ms);
    }
    const char *copy = arena_string(arena, text_string(&id));
    text_free(&id);
    return copy;
}

/* A query may ask about any time, so the log's first and last moments do not tell its length. The
 * longest run of one request does, and best that of a rule, which only asks about the present. */
static int64_t log_length_ms(const QueryLogs *logs) {
    int64_t of_rules = 0, of_others = 0;
    for (uint32_t i = 0; i < logs->requests.count; i++) {
        const LoggedRequest *request = &logs->requests.items[i];
        int64_t *longest = request->group_name ? &of_rules : &of_others;
        *longest = MAX(*longest, cadence_length_ms(&request->cadence));
    }
    return of_rules ? of_rules : of_others;
}

static Query query_of(const LoggedRequest *request, int64_t length_ms, Arena *arena) {
    CadenceContext context = {request->group_name != NULL, request->step_ms, length_ms};
    Schedule schedule = cadence_schedule(&request->cadence, context);
    schedule.step_ms = request->step_ms;
    schedule.span_ms = request->longest_span_ms;
    if (request->group_name)
        schedule.cohort = arena_format(arena, "%s;%s", request->group_file, request->group_name);
    return (Query){.id = id_of(request, arena),
                   .text = request->text,
                   .spelling = request->spelling,
                   .origin = request->origin,
                   .schedule = schedule};
}

static void skip_known_rules(Workload *workload, const QueryLogs *logs, Query *logged) {
    KnownRules rules;
    known_rules_init(&rules, workload);
    for (uint32_t i = 0; i < logs->requests.count; i++) {
        const char *group_name = logs->requests.items[i].group_name;
        const Query *rule =
            group_name ? known_rules_find(&rules, logged[i].text, group_name) : NULL;
        if (!rule) continue;
        logged[i].status = QUERY_SKIPPED;
        logged[i].name = rule->name;
        logged[i].reason = arena_format(&workload->arena,
                                        "these are runs of the rule %s, which is read from %s:%u",
                                        rule->name, rule->origin.file, rule->origin.line);
    }
    known_rules_free(&rules);
}

void query_logs_finish(WorkloadReader *reader, QueryLogs **logs) {
    if (!*logs) return;
    Workload *workload = reader->workload;
    uint32_t count = (*logs)->requests.count;
    int64_t length_ms = log_length_ms(*logs);
    Query *logged = ALLOCATE(Query, count);
    for (uint32_t i = 0; i < count; i++)
        logged[i] = query_of(&(*logs)->requests.items[i], length_ms, &workload->arena);
    skip_known_rules(workload, *logs, logged);
    for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(&workload->queries, logged[i]);
    free(logged);
    query_logs_free(logs);
}
