/* The memo: every way known to compute every result that a workload needs.
 *
 * A group is one result, hash-consed by its operation and inputs. Its candidates are the ways to
 * compute it, and the first of them is the one that defines it. A candidate's inputs are groups.
 *
 * The candidates of a group that look alike to a reader form an offer. Edges join offers to the
 * inputs that could read them, so their number is a sum and not a product. */
#pragma once

#include "ir/properties.h"
#include "summary/family.h"
#include "workload/workload.h"

DEFINE_ID(GroupId);
DEFINE_ID(CandidateId);
DEFINE_ID(InputId);
DEFINE_ID(OfferId);
DEFINE_ID(EdgeId);
DEFINE_ID(SummaryId); /* a sketch's parameters; 0 is none */
DEFINE_ID(LevelId);   /* the accuracy asked of a sketch readout; 0 is none */

/* Why an edge cannot be used. */
typedef enum {
    VERDICT_ADMISSIBLE,
    VERDICT_BELOW_REQUIRED_ACCURACY,
    VERDICT_METRIC_RULE,
    VERDICT_HEAP_SMALLER_THAN_TOP_K,
    VERDICT_NO_GUARANTEE,
    VERDICT_VALUES_PER_EVALUATION_UNKNOWN,
    VERDICT_CHAIN_WIDTH_DOES_NOT_DIVIDE_GRID,
    VERDICT_NO_CONSUMER, /* not of an edge, but of having none */
} Verdict;

typedef enum {
    FATE_ALIVE,
    FATE_CUT_OFF, /* one of its inputs has no admissible edge from a live producer */
    FATE_UNREAD,  /* it is no query's output, and no live consumer may read it */
} Fate;

#define GROUP_COLUMNS(COLUMN)                                                                      \
    COLUMN(Hash, hash, HASH)                                                                       \
    COLUMN(CandidateId, first_candidate, U32)                                                      \
    COLUMN(CandidateId, last_candidate, U32)                                                       \
    /* Its Properties. */                                                                          \
    COLUMN(TermId, labels, U32)                                                                    \
    COLUMN(SourceId, source, U32)                                                                  \
    COLUMN(TermId, computed_labels, U32)                                                           \
    COLUMN(TermId, fixed_labels, U32)                                                              \
    COLUMN(uint8_t, shape, U8)                                                                     \
    COLUMN(uint8_t, sign, U8)                                                                      \
    COLUMN(uint8_t, traits, U8)                                                                    \
    COLUMN(uint8_t, family, U8)                                                                    \
    /* The most series, or items ranked, that the facts allow; infinite if they do not say. */     \
    COLUMN(double, value_bound, F64)                                                               \
    COLUMN(MetricSet, accepted_metrics, U8)                                                        \
    COLUMN(uint32_t, first_demand, U32) /* lists, linked by `next` and ended by NO_INDEX */        \
    COLUMN(uint32_t, first_grid, U32)                                                              \
    COLUMN(OfferId, first_offer, U32)                                                              \
    COLUMN(uint32_t, offer_count, U32)

#define CANDIDATE_COLUMNS(COLUMN)                                                                  \
    COLUMN(GroupId, group, U32)                                                                    \
    COLUMN(CandidateId, next, U32) /* in its group */                                              \
    COLUMN(OperationId, operation, U32)                                                            \
    COLUMN(InputId, first_input, U32)                                                              \
    COLUMN(uint8_t, input_count, U8)                                                               \
    COLUMN(SummaryId, summary, U32) /* of the sketches that it builds or passes on */              \
    COLUMN(LevelId, level, U32)                                                                    \
    COLUMN(OfferId, offer, U32)                                                                    \
    COLUMN(uint8_t, rule, U8) /* which rule added it; 0 is the query as written */                 \
    COLUMN(uint8_t, fate, U8)

#define INPUT_COLUMNS(COLUMN)                                                                      \
    COLUMN(CandidateId, candidate, U32)                                                            \
    COLUMN(GroupId, group, U32)                                                                    \
    COLUMN(MetricSet, accepted_metrics, U8)                                                        \
    COLUMN(EdgeId, first_edge, U32)                                                                \
    COLUMN(uint32_t, edge_count, U32)

#define OFFER_COLUMNS(COLUMN)                                                                      \
    COLUMN(GroupId, group, U32)                                                                    \
    COLUMN(SummaryId, summary, U32)                                                                \
    COLUMN(uint8_t, metric, U8) /* of sketch readouts */                                           \
    COLUMN(uint8_t, merged, U8) /* kept apart only where a merge loses a guarantee */

#define EDGE_COLUMNS(COLUMN)                                                                       \
    COLUMN(OfferId, offer, U32)                                                                    \
    COLUMN(InputId, input, U32)                                                                    \
    COLUMN(uint32_t, guarantee, U32) /* into a sketch readout under a target; else NO_INDEX */     \
    COLUMN(uint8_t, verdict, U8)

/* Each distinct question "how good is this sketch, failing at most this often?", asked once. */
#define GUARANTEE_COLUMNS(COLUMN)                                                                  \
    COLUMN(SummaryId, summary, U32)                                                                \
    COLUMN(uint8_t, function, U8)                                                                  \
    COLUMN(uint8_t, merged, U8)                                                                    \
    COLUMN(double, allowed_failure, F64)                                                           \
    COLUMN(double, error, F64)                                                                     \
    COLUMN(double, failure, F64)

/* What some query can afford in a group's output, along some path: this error, if it fails at most
 * `failure_per_value` for any one value or `failure_in_all` for all of them together. */
#define DEMAND_COLUMNS(COLUMN)                                                                     \
    COLUMN(GroupId, group, U32)                                                                    \
    COLUMN(uint32_t, next, U32)                                                                    \
    COLUMN(uint8_t, metric, U8)                                                                    \
    COLUMN(double, error, F64)                                                                     \
    COLUMN(double, failure_per_value, F64)                                                         \
    COLUMN(double, failure_in_all, F64)                                                            \
    COLUMN(uint32_t, readouts, U32) /* how many readouts may have to share it */                   \
    COLUMN(uint32_t, query, U32)    /* the first to make it */

/* A width that divides every time at which some reader evaluates the group; 0 if none is known. */
#define GRID_COLUMNS(COLUMN)                                                                       \
    COLUMN(int64_t, width_ms, I64)                                                                 \
    COLUMN(uint32_t, next, U32)

DEFINE_TABLE(GroupTable, group_table, GROUP_COLUMNS)
DEFINE_TABLE(CandidateTable, candidate_table, CANDIDATE_COLUMNS)
DEFINE_TABLE(InputTable, input_table, INPUT_COLUMNS)
DEFINE_TABLE(OfferTable, offer_table, OFFER_COLUMNS)
DEFINE_TABLE(EdgeTable, edge_table, EDGE_COLUMNS)
DEFINE_TABLE(GuaranteeTable, guarantee_table, GUARANTEE_COLUMNS)
DEFINE_TABLE(DemandTable, demand_table, DEMAND_COLUMNS)
DEFINE_TABLE(GridTable, grid_table, GRID_COLUMNS)

typedef struct {
    Symbol name;
    ResolvedSource facts;
    bool is_table;
    const Table *schema;                 /* NULL for a metric, or a table without one */
    uint32_t first_writer, writer_count; /* in `writers`, where its series are those of its rules */
    double written_series;               /* instead, where those rules are in other parts */
} Source;

/* What some recording rules write, together. */
typedef struct {
    double series_bound, estimated_series;
    int64_t interval_ms;
    uint32_t rule_count;
    Sign sign;
} Written;

/* What the memo of one part is told of the rest of its workload. */
typedef struct {
    Map written_by_name;
    VECTOR(Written) written;
    double all_series; /* see facts_all_series */
} Surroundings;

typedef struct {
    Parameters parameters;
    uint8_t family;
} Summary;

typedef struct {
    double error;   /* infinite where any will do */
    double failure; /* per value; 1 where any will do */
    /* A query whose failure probability cannot be split for lack of a count; else NO_INDEX. */
    uint32_t uncounted_query;
    uint8_t metric;
} Level;

typedef VECTOR(SummaryId) SummaryList;
typedef VECTOR(GroupId) GroupList;

typedef struct {
    const Workload *workload;
    bool enforces_targets;
    bool has_tight_bounds;            /* set by the rule of that name */
    const Surroundings *surroundings; /* NULL if it holds the whole workload */
    uint32_t foreign_groups;          /* the first so many are computed by other parts, exactly */
    Ir ir;
    VECTOR(Source) sources;
    VECTOR(Summary) summaries;
    VECTOR(Level) levels;
    GroupTable groups;
    CandidateTable candidates;
    InputTable inputs;
    OfferTable offers;
    EdgeTable edges;
    GuaranteeTable guarantees;
    DemandTable demands;
    GridTable grids;
    GroupList roots;   /* per query; no id where it is not planned */
    GroupList writers; /* the results of recording rules, by source */
    GroupList order;   /* after memo_sort: every group, after all that any candidate of it reads */
    Map pinned_groups; /* a set */
    Map recorder_by_group; /* the rule whose series may be read in a result's place */
    Map group_by_hash, source_by_name, summary_by_hash, level_by_hash, grid_by_group;
} Memo;

/* An operation over groups. */
typedef struct {
    OperationId operation;
    uint32_t input_count;
    GroupId inputs[MAX_INPUTS];
} Expression;

#define FOR_EACH_CANDIDATE(id, memo, group)                                                        \
    for (CandidateId id = (memo)->groups.first_candidate[(group).index]; HAS_ID(id);               \
         (id) = (memo)->candidates.next[(id).index])

#define FOR_EACH_IN_RUN(Name, id, first, count)                                                    \
    for (Name id = (first), id##_end = {(id).index + (count)}; (id).index < id##_end.index;        \
         (id).index++)

#define FOR_EACH_INPUT(id, memo, candidate)                                                        \
    FOR_EACH_IN_RUN(InputId, id, (memo)->candidates.first_input[(candidate).index],                \
                    (memo)->candidates.input_count[(candidate).index])

#define FOR_EACH_OFFER(id, memo, group)                                                            \
    FOR_EACH_IN_RUN(OfferId, id, (memo)->groups.first_offer[(group).index],                        \
                    (memo)->groups.offer_count[(group).index])

#define FOR_EACH_EDGE(id, memo, input)                                                             \
    FOR_EACH_IN_RUN(EdgeId, id, (memo)->inputs.first_edge[(input).index],                          \
                    (memo)->inputs.edge_count[(input).index])

void memo_init(Memo *memo, const Workload *workload, bool enforces_targets);
void memo_visit(const Memo *memo, ColumnVisitor visitor);
void memo_free(Memo *memo);

/* Stage 0: the group of a query, and of everything in it. */
GroupId memo_add_tree(Memo *memo, Node *tree);

/* Before a metric is first scanned: these queries write it, and are in the memo. */
void memo_add_recorded_metric(Memo *memo, const uint32_t *queries, uint32_t count);

/* Without estimated_series, which only a cost model knows. */
Written memo_written_by(const Memo *memo, uint32_t query);
void written_add(Written *sum, Written more);

/* The expression's group. A new group gets the expression as its candidate, once for each of
 * `summaries`, which is NULL unless the result holds sketches. */
GroupId memo_add_group(Memo *memo, Expression expression, const SummaryList *summaries,
                       uint8_t rule);

/* Another way to compute a group. Rules see to it that they add none twice. */
CandidateId memo_add_candidate(Memo *memo, GroupId group, Expression expression, SummaryId summary,
                               uint8_t rule);
void memo_add_candidates(Memo *memo, GroupId group, Expression expression,
                         const SummaryList *summaries, uint8_t rule);

SummaryId memo_summary(Memo *memo, uint8_t family, Parameters parameters);
LevelId memo_level(Memo *memo, Level level);

/* Fills `order`. Rules read only finer or wider groups, so a cycle is a broken invariant. */
void memo_sort(Memo *memo);

Properties group_properties(const Memo *memo, GroupId group);

static inline Expression expression_over(Memo *memo, Operation operation, GroupId input) {
    return (Expression){ir_operation(&memo->ir, operation), 1, {input}};
}

/* Operations move when one is interned: copy the result before adding to the memo. */
static inline const Operation *candidate_operation(const Memo *memo, CandidateId candidate) {
    return operation_of(&memo->ir, memo->candidates.operation[candidate.index]);
}

static inline GroupId candidate_input(const Memo *memo, CandidateId candidate, uint32_t position) {
    return memo->inputs.group[memo->candidates.first_input[candidate.index].index + position];
}

static inline Expression candidate_expression(const Memo *memo, CandidateId candidate) {
    Expression expression = {memo->candidates.operation[candidate.index],
                             memo->candidates.input_count[candidate.index],
                             {{0}}};
    /* A loop of fixed length lets the expression stay in registers. */
#pragma GCC unroll 3
    for (uint32_t i = 0; i < MAX_INPUTS; i++)
        if (i < expression.input_count) expression.inputs[i] = candidate_input(memo, candidate, i);
    return expression;
}

/* Whether they differ at most in their sketches' size or their level. `other` may be no id. */
static inline bool candidates_are_alike(const Memo *memo, CandidateId candidate,
                                        CandidateId other) {
    const CandidateTable *all = &memo->candidates;
    if (!HAS_ID(other) || !SAME_ID(all->operation[candidate.index], all->operation[other.index]) ||
        all->input_count[candidate.index] != all->input_count[other.index])
        return false;
    for (uint32_t i = 0; i < all->input_count[candidate.index]; i++)
        if (!SAME_ID(candidate_input(memo, candidate, i), candidate_input(memo, other, i)))
            return false;
    return true;
}

static inline bool candidate_is_alive(const Memo *memo, CandidateId candidate) {
    return memo->candidates.fate[candidate.index] == FATE_ALIVE;
}

static inline bool group_is_alive(const Memo *memo, GroupId group) {
    FOR_EACH_CANDIDATE (candidate, memo, group)
        if (candidate_is_alive(memo, candidate)) return true;
    return false;
}

static inline bool candidate_reads_sketch(const Memo *memo, CandidateId candidate) {
    return memo->candidates.level[candidate.index].index != 0;
}

static inline const Level *candidate_level(const Memo *memo, CandidateId candidate) {
    return &memo->levels.items[memo->candidates.level[candidate.index].index];
}

static inline const Operation *group_operation(const Memo *memo, GroupId group) {
    return candidate_operation(memo, memo->groups.first_candidate[group.index]);
}

static inline GroupId group_input(const Memo *memo, GroupId group, uint32_t position) {
    return candidate_input(memo, memo->groups.first_candidate[group.index], position);
}

/* The scan or chain that a range, or a part of one, is taken from. */
static inline const Operation *stream_operation(const Memo *memo, GroupId interval) {
    GroupId stream = group_input(memo, interval, 0);
    if (group_operation(memo, stream)->kind == OPERATOR_TIME_SHIFT)
        stream = group_input(memo, stream, 0);
    return group_operation(memo, stream);
}

static inline bool group_is_foreign(const Memo *memo, GroupId group) {
    return group.index < memo->foreign_groups;
}

/* A pinned group is computed as written: no rule gives it another candidate. */
static inline void pin_group(Memo *memo, GroupId group) {
    map_intern(&memo->pinned_groups, map_key(group.index, 0, 0, 0), 0);
}

static inline bool group_is_pinned(const Memo *memo, GroupId group) {
    return memo->pinned_groups.count &&
           map_find(&memo->pinned_groups, map_key(group.index, 0, 0, 0)) != NO_INDEX;
}

static inline bool group_is_relational(const Memo *memo, GroupId group) {
    return memo->groups.traits[group.index] & TRAIT_RELATIONAL;
}

/* The source that its labels or columns come from, or NULL. */
static inline const Source *group_source(const Memo *memo, GroupId group) {
    SourceId source = memo->groups.source[group.index];
    return HAS_ID(source) ? &memo->sources.items[source.index] : NULL;
}

/* NULL for plain values. */
static inline const Family *group_family(const Memo *memo, GroupId group) {
    return family_of(memo->groups.family[group.index]);
}

static inline const Parameters *summary_parameters(const Memo *memo, SummaryId summary) {
    return &memo->summaries.items[summary.index].parameters;
}

/* How often a recording rule stores the group's result, or 0: see rules/recorded_results.c. */
static inline int64_t recorded_period_ms(const Memo *memo, GroupId group) {
    uint32_t rule = map_find(&memo->recorder_by_group, map_key(group.index, 0, 0, 0));
    return rule == NO_INDEX ? 0 : memo->workload->queries.items[rule].schedule.interval_ms;
}

/* For messages. */
static inline const char *source_name(const Memo *memo, SourceId source) {
    Symbol name = memo->sources.items[source.index].name;
    return name.index ? symbol_text(&memo->ir.symbols, name) : "selectors without a metric name";
}

/* The family of the states that a candidate makes, passes on or reads out; or NULL. */
const Family *candidate_family(const Memo *memo, CandidateId candidate);

/* What a sketch readout reads. */
const Answer *candidate_answer(const Memo *memo, CandidateId readout);
