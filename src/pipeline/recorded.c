#include "pipeline/recorded.h"

typedef enum { METRIC_UNSEEN, METRIC_MET, METRIC_SETTLED } Progress;

typedef struct {
    RecordedWalk walk;
    Map *late_metrics; /* the workload's */
    Map metric_by_name;
    Map last_writers;       /* by rule group and metric; those without a name stand for any rule */
    IndexVector first_rule; /* per metric */
    VECTOR(uint8_t) progress;    /* per metric */
    uint32_t *next_rule;         /* per query */
    bool *has_result;            /* per query */
    HashVector scanned;          /* by the open query */
    IndexVector pending, listed; /* queries */
} Recorded;

static bool is_rule(const Query *query) {
    return query->name && query->group_name && query->schedule.cohort;
}

static Hash writer_key(Hash group, Hash metric) {
    return (Hash){group.low ^ metric.low, group.high + metric.high};
}

/* A workload that borrows its facts finds the same metrics again, and must not move their map. */
static void note_late_metric(Recorded *recorded, Hash metric) {
    if (map_find(recorded->late_metrics, metric) == NO_INDEX)
        map_intern(recorded->late_metrics, metric, 0);
}

/* Rules are noted from the last to the first. */
static void note_writer(Recorded *recorded, const Query *rule, uint32_t number) {
    Hash group = hash_string(rule->schedule.cohort);
    const char *names[] = {"", rule->recorded_as ? rule->recorded_as : ALERTS_METRIC,
                           ALERT_STATE_METRIC};
    for (size_t i = 0; i < (rule->recorded_as ? 2 : 3); i++) {
        Hash metric = hash_string(names[i]);
        map_intern(&recorded->last_writers, writer_key(group, metric), number);
        /* Its samples bear a time that is that long past. */
        if (rule->schedule.delay_ms) note_late_metric(recorded, metric);
    }
}

static void note_later_writers(Recorded *recorded, Query *rule, uint32_t number) {
    Hash group = hash_string(rule->schedule.cohort);
    for (uint32_t i = 0; i < recorded->scanned.count; i++) {
        Hash metric = recorded->scanned.items[i];
        uint32_t writer = map_find(&recorded->last_writers, writer_key(group, metric));
        if (writer == NO_INDEX || writer < number) continue;
        rule->runs_before_writer = true;
        note_late_metric(recorded, metric);
    }
}

static void find_rules(Recorded *recorded, const Workload *workload) {
    for (uint32_t query = workload->queries.count; query-- > 0;) {
        const Query *rule = &workload->queries.items[query];
        if (is_rule(rule)) note_writer(recorded, rule, query);
        const char *name = rule->recorded_as;
        if (!name) continue;
        uint32_t metric =
            map_intern(&recorded->metric_by_name, hash_string(name), recorded->first_rule.count);
        if (metric == recorded->first_rule.count) {
            VECTOR_PUSH(&recorded->first_rule, NO_INDEX);
            VECTOR_PUSH(&recorded->progress, METRIC_UNSEEN);
        }
        recorded->next_rule[query] = recorded->first_rule.items[metric];
        recorded->first_rule.items[metric] = query;
    }
}

/* Moves the first scanned metric that has not come so far to `progress`, and lists its rules. */
static bool advance(Recorded *recorded, uint32_t *position, Progress progress, IndexVector *rules) {
    for (; *position < recorded->scanned.count; ++*position) {
        uint32_t metric = map_find(&recorded->metric_by_name, recorded->scanned.items[*position]);
        if (metric == NO_INDEX || recorded->progress.items[metric] >= progress) continue;
        recorded->progress.items[metric] = progress;
        for (uint32_t rule = recorded->first_rule.items[metric]; rule != NO_INDEX;
             rule = recorded->next_rule[rule])
            VECTOR_PUSH(rules, rule);
        return true;
    }
    return false;
}

/* A rule that has no result yet failed, or reads this metric in turn. */
static void declare_metrics(Recorded *recorded) {
    IndexVector *rules = &recorded->listed;
    for (uint32_t position = 0; advance(recorded, &position, METRIC_SETTLED, rules);
         rules->count = 0) {
        bool complete = true;
        for (uint32_t i = 0; i < rules->count; i++)
            complete &= recorded->has_result[rules->items[i]];
        if (complete) recorded->walk.declare(recorded->walk.context, rules->items, rules->count);
    }
}

static bool runs_before(const Query *writer, const Query *reader) {
    return writer < reader && is_rule(writer) && is_rule(reader) &&
           strcmp(writer->schedule.cohort, reader->schedule.cohort) == 0;
}

/* A rule is sure to see another's newest samples only if it follows that one in their group. */
static bool may_miss_samples(const Recorded *recorded, const Query *queries, uint32_t rule) {
    for (uint32_t i = 0; i < recorded->scanned.count; i++) {
        uint32_t metric = map_find(&recorded->metric_by_name, recorded->scanned.items[i]);
        if (metric == NO_INDEX) continue;
        for (uint32_t writer = recorded->first_rule.items[metric]; writer != NO_INDEX;
             writer = recorded->next_rule[writer])
            if (!runs_before(&queries[writer], &queries[rule])) return true;
    }
    return false;
}

/* A query waits on the stack until the rules that write its metrics are in. */
void walk_rules_before_readers(Workload *workload, RecordedWalk walk) {
    Query *queries = workload->queries.items;
    uint32_t count = workload->queries.count;
    Recorded recorded = {walk, &workload->facts.late_metrics,
                         .next_rule = ALLOCATE(uint32_t, count),
                         .has_result = ALLOCATE(bool, count)};
    find_rules(&recorded, workload);
    for (uint32_t next = 0; next < count || recorded.pending.count;) {
        if (!recorded.pending.count) VECTOR_PUSH(&recorded.pending, next++);
        uint32_t query = VECTOR_LAST(&recorded.pending), position = 0;
        bool may_read_rules = (recorded.first_rule.count || is_rule(&queries[query])) &&
                              queries[query].language == LANGUAGE_PROMQL;
        recorded.scanned.count = 0;
        if (!recorded.has_result[query] &&
            walk.open(walk.context, query, may_read_rules ? &recorded.scanned : NULL)) {
            if (advance(&recorded, &position, METRIC_MET, &recorded.pending)) continue;
            declare_metrics(&recorded);
            if (queries[query].is_recorded_as_is && may_miss_samples(&recorded, queries, query))
                queries[query].is_recorded_as_is = false;
            if (is_rule(&queries[query])) note_later_writers(&recorded, &queries[query], query);
            recorded.has_result[query] = walk.take(walk.context, query);
        }
        recorded.pending.count--;
    }
    map_free(&recorded.metric_by_name);
    map_free(&recorded.last_writers);
    VECTOR_FREE(&recorded.first_rule);
    VECTOR_FREE(&recorded.progress);
    VECTOR_FREE(&recorded.scanned);
    VECTOR_FREE(&recorded.pending);
    VECTOR_FREE(&recorded.listed);
    free(recorded.next_rule);
    free(recorded.has_result);
}
