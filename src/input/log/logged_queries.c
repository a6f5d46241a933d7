/* Turns the requests of all logs into queries. */
#include "input/log/known_rules.h"
#include "input/log/query_log.h"
#include "input/log/tally.h"

#include <ctype.h>
#include <inttypes.h>

enum { LONGEST_STEM_BYTES = 60 };

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == ':')
        length++;
    return length;
}

static bool starts_label_list(const char *text) {
    const char *const keywords[] = {"by", "without", "on", "ignoring", "group_left", "group_right"};
    size_t length = name_length(text);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (length == strlen(keywords[i]) && strncasecmp(text, keywords[i], length) == 0)
            return true;
    return false;
}

/* The longest name that is no label and is not called, which is nearly always a metric. */
static void add_stem(Text *id, const char *text) {
    const char *stem = "query";
    size_t longest = 0;
    while (*text) {
        size_t length = name_length(text);
        const char *next = text + length + (length ? strspn(text + length, " ") : 0);
        bool is_called = *next == '(' || starts_label_list(next);
        if (length > longest && !is_called && !isdigit((unsigned char)*text)) {
            stem = text;
            longest = length;
        }
        if (*next == '(' && starts_label_list(text)) length = strcspn(text, ")");
        text += *text == '{' ? strcspn(text, "}") : MAX(length, 1);
    }
    text_add_bytes(id, stem, longest ? MIN(longest, LONGEST_STEM_BYTES) : strlen(stem));
}

/* It depends on nothing else in the log: log/node.rules/node_load1-5d41402a. */
static const char *id_of(const LoggedRequest *request, Arena *arena) {
    Text id = {0};
    text_add(&id, "log/");
    if (request->group_name) {
        text_add_one_line(&id, request->group_name);
        text_add_char(&id, '/');
    }
    add_stem(&id, request->query.text);
    text_format(&id, "-%010" PRIx64, request->identity.low >> 24);
    if (request->query.schedule.span_ms) {
        text_add_char(&id, '-');
        text_add_duration(&id, request->query.schedule.span_ms);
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

static void skip_if_known(KnownRules *rules, LoggedRequest *request, Arena *arena) {
    Query *query = &request->query;
    const Query *rule = known_rules_find(rules, query->text, request->group_name);
    if (!rule) return;
    query->status = QUERY_SKIPPED;
    query->name = rule->name;
    query->reason = arena_format(arena, "these are runs of the rule %s, which is read from %s:%u",
                                 rule->name, rule->origin.file, rule->origin.line);
}

void query_logs_finish(WorkloadReader *reader, QueryLogs **logs) {
    if (!*logs) return;
    Workload *workload = reader->workload;
    int64_t length_ms = log_length_ms(*logs);
    KnownRules rules;
    known_rules_init(&rules, workload);
    for (uint32_t i = 0; i < (*logs)->requests.count; i++) {
        LoggedRequest *request = &(*logs)->requests.items[i];
        CadenceContext context = {request->group_name != NULL, length_ms};
        cadence_infer(&request->cadence, context, &request->query.schedule);
        request->query.id = id_of(request, &workload->arena);
        if (request->group_name) skip_if_known(&rules, request, &workload->arena);
        VECTOR_PUSH(&workload->queries, request->query);
    }
    known_rules_free(&rules);
    reader->has_log = true;
    query_logs_free(logs);
}
