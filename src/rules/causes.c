/* Traces a dead candidate to the edges that fail: down from one that is cut off, up from one that
 * nothing reads. */
#include "rules/dead_candidates.h"

/* Links each of `count` rows into the list of its offer, in ascending order. */
static void link_by_offer(const Memo *memo, const OfferId *offer_of, uint32_t count,
                          uint32_t **first, uint32_t **next) {
    *first = ALLOCATE(uint32_t, memo->offers.count);
    *next = ALLOCATE(uint32_t, count);
    memset(*first, 0xFF, memo->offers.count * sizeof(uint32_t));
    for (uint32_t row = count; row-- > 0;) {
        (*next)[row] = (*first)[offer_of[row].index];
        (*first)[offer_of[row].index] = row;
    }
}

CauseFinder cause_finder_open(const Memo *memo) {
    CauseFinder finder = {0};
    link_by_offer(memo, memo->edges.offer, memo->edges.count, &finder.first_edge,
                  &finder.next_edge);
    link_by_offer(memo, memo->candidates.offer, memo->candidates.count, &finder.first_maker,
                  &finder.next_maker);
    return finder;
}

void cause_finder_close(CauseFinder *finder) {
    VECTOR_FREE(&finder->causes);
    VECTOR_FREE(&finder->steps);
    free(finder->first_edge);
    free(finder->next_edge);
    free(finder->first_maker);
    free(finder->next_maker);
}

typedef struct {
    CandidateId candidate;
    uint32_t from, depth;
} Met;

typedef struct {
    CauseFinder *finder;
    const Memo *memo;
    VECTOR(Met) queue;
    Map seen;
} Trace;

static void meet(Trace *trace, CandidateId candidate, uint32_t from) {
    uint32_t next = trace->queue.count, depth = next ? trace->queue.items[from].depth + 1 : 0;
    if (map_intern(&trace->seen, map_key(candidate.index, 0, 0, 0), next) == next)
        VECTOR_PUSH(&trace->queue, (Met){candidate, from, depth});
}

static void add_cause(Trace *trace, uint32_t at, Verdict verdict, EdgeId edge) {
    CauseFinder *finder = trace->finder;
    uint32_t fresh = trace->seen.count;
    if (HAS_ID(edge) && map_intern(&trace->seen, map_key(edge.index, 1, 0, 0), fresh) != fresh)
        return;
    Cause cause = {verdict, edge, finder->steps.count, trace->queue.items[at].depth};
    VECTOR_RESERVE(&finder->steps, cause.first_step + cause.step_count);
    finder->steps.count += cause.step_count;
    for (uint32_t i = cause.step_count; i-- > 0; at = trace->queue.items[at].from)
        finder->steps.items[cause.first_step + i] = trace->queue.items[at].candidate;
    VECTOR_PUSH(&finder->causes, cause);
}

static void trace_up(Trace *trace, uint32_t at) {
    const Memo *memo = trace->memo;
    uint32_t first =
        trace->finder
            ->first_edge[memo->candidates.offer[trace->queue.items[at].candidate.index].index];
    if (first == NO_INDEX) add_cause(trace, at, VERDICT_NO_CONSUMER, NO_ID(EdgeId));
    for (uint32_t edge = first; edge != NO_INDEX; edge = trace->finder->next_edge[edge]) {
        if (memo->edges.verdict[edge])
            add_cause(trace, at, memo->edges.verdict[edge], (EdgeId){edge});
        else
            meet(trace, memo->inputs.candidate[memo->edges.input[edge].index], at);
    }
}

static bool is_starved(const Trace *trace, InputId input) {
    const Memo *memo = trace->memo;
    FOR_EACH_EDGE (edge, memo, input) {
        if (memo->edges.verdict[edge.index]) continue;
        for (uint32_t maker = trace->finder->first_maker[memo->edges.offer[edge.index].index];
             maker != NO_INDEX; maker = trace->finder->next_maker[maker])
            if (memo->candidates.fate[maker] != FATE_CUT_OFF) return false;
    }
    return true;
}

static void trace_down(Trace *trace, uint32_t at) {
    const Memo *memo = trace->memo;
    FOR_EACH_INPUT (input, memo, trace->queue.items[at].candidate) {
        if (!is_starved(trace, input)) continue;
        FOR_EACH_EDGE (edge, memo, input) {
            if (memo->edges.verdict[edge.index]) {
                add_cause(trace, at, memo->edges.verdict[edge.index], edge);
                continue;
            }
            for (uint32_t maker = trace->finder->first_maker[memo->edges.offer[edge.index].index];
                 maker != NO_INDEX; maker = trace->finder->next_maker[maker])
                meet(trace, (CandidateId){maker}, at);
        }
    }
}

void find_causes(CauseFinder *finder, const Memo *memo, CandidateId dead) {
    finder->causes.count = finder->steps.count = 0;
    Trace trace = {.finder = finder, .memo = memo};
    meet(&trace, dead, 0);
    for (uint32_t at = 0; at < trace.queue.count; at++) {
        if (memo->candidates.fate[trace.queue.items[at].candidate.index] == FATE_CUT_OFF)
            trace_down(&trace, at);
        else
            trace_up(&trace, at);
    }
    VECTOR_FREE(&trace.queue);
    map_free(&trace.seen);
}

const char *verdict_name(Verdict verdict) {
    static const char *const names[] = {
        [VERDICT_ADMISSIBLE] = "Admissible",
        [VERDICT_BELOW_REQUIRED_ACCURACY] = "BelowRequiredAccuracy",
        [VERDICT_METRIC_RULE] = "MetricRule",
        [VERDICT_HEAP_SMALLER_THAN_TOP_K] = "HeapSmallerThanTopK",
        [VERDICT_NO_GUARANTEE] = "NoGuarantee",
        [VERDICT_VALUES_PER_EVALUATION_UNKNOWN] = "ValuesPerEvaluationUnknown",
        [VERDICT_CHAIN_WIDTH_DOES_NOT_DIVIDE_GRID] = "ChainWidthDoesNotDivideEvaluationGrid",
        [VERDICT_NO_CONSUMER] = "NoConsumer",
    };
    return names[verdict];
}
