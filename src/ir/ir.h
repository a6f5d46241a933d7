/* The operators that every query language lowers to.
 *
 * An Operation is an operator with all its settings but without its inputs. Operations, and the
 * terms and strings inside them, are interned, so equal ids mean equal content, and each has a
 * hash that depends on content alone. A frontend returns a tree of Nodes over these ids. */
#pragma once

#include "base/symbols.h"
#include "ir/function.h"

/* ---- Terms: literals, labels and lists of them ---- */

DEFINE_ID(TermId);
#define EMPTY_LIST ((TermId){0})

typedef enum {
    TERM_LIST,   /* its children */
    TERM_NUMBER, /* `number` */
    TERM_STRING, /* `symbol` */
    TERM_COLUMN, /* the label or column named `symbol` */
    TERM_INPUT,  /* the value of the operator's input `input` */
    TERM_CALL,   /* `function` of its children */
} TermKind;

/* True of a term if true of any part of it. */
enum {
    TERM_VARIES = 1 << 0,   /* reads the evaluation time: FUNCTION_TIME is SQL's now() */
    TERM_CAN_FAIL = 1 << 1, /* on some row, so it may not be run on more rows than it was */
    TERM_VOLATILE = 1 << 2,
    TERM_READS_VALUE = 1 << 3,  /* holds a TERM_INPUT */
    TERM_HAS_VARIABLE = 1 << 4, /* could be any value, which only a request tells */
};

typedef struct {
    Hash hash;
    double number;
    Symbol symbol;
    uint32_t first_child, child_count;
    uint8_t kind, function, input, traits;
} Term;

/* ---- Operations ---- */

DEFINE_ID(OperationId);

enum { MAX_INPUTS = 3 };

/* How far an instant selector looks back for a series' latest sample. */
#define LOOKBACK_MS INT64_C(300000)

/* The step of a subquery that names none: Prometheus's default evaluation interval. */
#define ASSUMED_STEP_MS INT64_C(60000)

/* Stored tables hold these numbers, so new kinds go at the end. Unused fields are zero. */
typedef enum {
    /* The samples of `source` that pass every label test in `predicate`, at all times. A selector
     * that does not fix one metric name has the empty source. No input. */
    OPERATOR_SCAN,
    /* Its input as seen from `offset_ms` before the evaluation time, or before the `anchor`. */
    OPERATOR_TIME_SHIFT,
    /* What its input holds in (t - range_ms, t]. With FLAG_LATEST, an instant selector: each
     * series' latest sample in there, unless that is a stale marker. */
    OPERATOR_TIME_RANGE,
    /* Its input, evaluated at each multiple of `step_ms` in the range, after `anchor` and
     * `offset_ms`. A step of 0 is the server's evaluation interval, which is not known. */
    OPERATOR_SUBQUERY,
    /* The rows of input 0 that pass all of `predicate`: label tests, or one comparison between
     * TERM_INPUT 0 and a number or the scalar TERM_INPUT 1. */
    OPERATOR_FILTER,
    /* `function` of `arguments`, for each row of input 0. Other inputs are scalars. With no
     * vector among the inputs the result is a scalar; FUNCTION_NONE gives its literal argument. */
    OPERATOR_PROJECT,
    /* `function` over the rows of input 0, by `grouping` and `keys`. `arguments` holds only its
     * parameter, if it has one: a literal, or the scalar TERM_INPUT 1. */
    OPERATOR_AGGREGATE,
    /* `function` between two vectors, matched on (GROUPING_BY) or ignoring (GROUPING_WITHOUT)
     * `keys`. With group_left or group_right, `extra_keys` are copied from the "one" side. */
    OPERATOR_JOIN,
    /* Any other `function` of `arguments`, in the order written. Its vector or range argument, if
     * it has one, is input 0. For absent, `predicate` holds the label tests that name its result.
     */
    OPERATOR_CALL,
    /* One state of `family` per group of input 0. Each row adds its value, or 1 if `function` is
     * FUNCTION_COUNT. A ranking state tells items apart by `item_grouping` and `extra_keys`. */
    OPERATOR_SUMMARY_BUILD,
    /* The same, once for each window of `step_ms`, counted from the epoch. It may instead merge
     * the windows of a narrower chain. With `range_ms` it is a running chain, over one of its own
     * width: each window holds all since the last multiple of `range_ms`, or with FLAG_OLDEST_END
     * all until the next. */
    OPERATOR_WINDOW_CHAIN,
    /* Merges the states of its inputs, by `grouping` and `keys`. Several inputs are adjacent parts
     * of one range, oldest first. */
    OPERATOR_SUMMARY_MERGE,
    /* Reads the aggregate `function` from each state. An average reads a sum and a count. */
    OPERATOR_SUMMARY_ESTIMATE,

    /* SQL's relations. A column is named by a term: a TERM_COLUMN, or the very key, measure or
     * window term that made it. A term is evaluated by taking the largest parts of it that name
     * columns. frontend/sql/names.h lists the named calls that stand for SQL's own syntax. The
     * operators above serve relations too, as follows.
     *
     * SCAN, with FLAG_TABLE: `predicate` holds any terms that are neither time-dependent nor
     *   volatile. Either `value` is the time column and a TIME_RANGE reads it, as in PromQL, or it
     *   has FLAG_ALL_ROWS and is itself the relation of all rows held. `arguments` holds what else
     *   decides its rows, such as ClickHouse's FINAL.
     * FILTER: `predicate` holds any terms. With `range_ms`, its input is a TIME_RANGE, of which it
     *   keeps just the rows in [t - range_ms, t]: what BETWEEN asks for.
     * AGGREGATE, GROUPING_BY: one known measure, `function` of the term `value`, which skips NULLs
     *   (count(*) has no `value`). The result has the `keys`, which are any terms, and one column
     *   without a name, which readers call TERM_INPUT 0. Without keys it has exactly one row.
     *   FUNCTION_GROUP is DISTINCT. FUNCTION_TOPK keeps the k rows with the greatest such column.
     */

    /* The columns `extra_keys`, from the terms `arguments`: two lists of one length. */
    OPERATOR_SELECT,
    /* An aggregate by `keys` with several measures, or an unknown one. `arguments` is a set of
     * calls: `function`(value, parameter), count() or a named call. */
    OPERATOR_MEASURES,
    /* Its inputs have the same keys and rows. `arguments` gives a name to each input's unnamed
     * column, or EMPTY_LIST if it has none. */
    OPERATOR_ZIP,
    /* Pairs the rows that pass `predicate`; the inputs have no column in common. A semi or anti
     * join keeps the left columns only. A mark join adds the column `value`: whether some pair
     * passes, or NULL if none does but some is unknown. A single join is a left join that fails on
     * a second match. Input 1 may be FLAG_CORRELATED with input 0. */
    OPERATOR_TABLE_JOIN,
    /* `function` of two SELECTs with the same columns. */
    OPERATOR_SET,
    /* By the list `arguments`, each a named call around a term that gives its direction. */
    OPERATOR_SORT,
    /* `arguments` is the count, which may be NULL, and the offset. */
    OPERATOR_LIMIT,
    /* Adds a column for each window call in the set `arguments`. */
    OPERATOR_WINDOW,
    /* No input. The columns `extra_keys`, and a list of rows, or a named call that returns them. */
    OPERATOR_VALUES,

    /* The three parts of a range that windows of `step_ms` do not tile. Below, up() and down()
     * round a time to a multiple of `step_ms`. Of a chain, each takes the windows wholly inside. */

    /* What its input holds in (up(t - range_ms), down(t)]. */
    OPERATOR_WHOLE_WINDOWS,
    /* What its input holds in (down(t), t], or with FLAG_OLDEST_END in (t - range_ms,
     * up(t - range_ms)]. Of a running chain that is one window, which for the newest end starts at
     * most `range_ms` ago. */
    OPERATOR_RANGE_END,

    /* An AGGREGATE of a per-series AGGREGATE, whose function the call `value` names. Each series'
     * result goes straight into its group. */
    OPERATOR_FUSED_AGGREGATE,

    /* A SUBQUERY without a range: the stream of its input's values at all multiples of `step_ms`.
     */
    OPERATOR_STEPS,

    /* An AGGREGATE, or with a `value` a FUSED_AGGREGATE, that makes rows only of the results that
     * pass `predicate`: one comparison with a number. */
    OPERATOR_FUSED_FILTER,
    OPERATOR_KIND_COUNT
} OperatorKind;

typedef enum { GROUPING_NONE, GROUPING_BY, GROUPING_WITHOUT, GROUPING_SERIES } Grouping;

/* An `@` with a time is stored with its offset already taken off. */
typedef enum { ANCHOR_NONE, ANCHOR_TIME, ANCHOR_START, ANCHOR_END } Anchor;

enum {
    FLAG_LATEST = 1 << 0,
    FLAG_BOOL = 1 << 1, /* a comparison that gives 0 or 1 and drops no row */
    FLAG_GROUP_LEFT = 1 << 2,
    FLAG_GROUP_RIGHT = 1 << 3,
    FLAG_TABLE = 1 << 4, /* a scan of a table, whose rows may arrive out of order */
    FLAG_ALL_ROWS = 1 << 5,
    FLAG_CLOSED_START = 1 << 6, /* a range, or each window of a chain, is [start, end) */
    /* It, or something below it, reads the row of an enclosing query. No rule touches it. */
    FLAG_CORRELATED = 1 << 7,
    FLAG_CLICKHOUSE =
        1 << 8, /* on scans, so that dialects, whose operators differ, share nothing */
    FLAG_OLDEST_END = 1 << 9,
    /* It reads a chain at times that need not lie on its windows, and leaves the ends to others. */
    FLAG_ANY_PHASE = 1 << 10,
    FLAG_CLOSED_BOTH = 1 << 11, /* an oldest end is [start, end] */
};

typedef struct {
    Hash hash; /* set by ir_operation */
    int64_t range_ms, step_ms, offset_ms, anchor_ms;
    Symbol source;
    TermId predicate, keys, extra_keys; /* sets: see ir_set */
    TermId arguments;                   /* a list */
    TermId value;
    uint32_t flags;
    uint8_t kind, function, grouping, item_grouping, anchor;
    uint8_t family; /* a summary family's number; 0 is none */
} Operation;

/* A query as written. Nodes live in the frontend's arena and may be shared. */
typedef struct Node {
    OperationId operation;
    uint32_t input_count;
    struct Node *inputs[MAX_INPUTS];
    uint32_t group_plus_one; /* the memo's note that it has met this node; leave it 0 */
} Node;

typedef struct {
    Symbols symbols;
    VECTOR(Term) terms;
    VECTOR(TermId) children;
    VECTOR(Operation) operations;
    Map term_by_hash, operation_by_hash;
    bool has_variables; /* that of the query being lowered: ir_string then looks for them */
} Ir;

void ir_init(Ir *ir);
void ir_visit(const Ir *ir, ColumnVisitor visitor);
void ir_free(Ir *ir);

/* Pointers into the tables last until the next thing is interned, so never pass one back in. */
TermId ir_number(Ir *ir, double number);
TermId ir_string(Ir *ir, Symbol text);
TermId ir_column(Ir *ir, Symbol name);
TermId ir_input(Ir *ir, uint32_t input);
TermId ir_call(Ir *ir, Function function, const TermId *arguments, uint32_t count);
/* A call of FUNCTION_NAMED or its kin. */
TermId ir_named_call(Ir *ir, Function function, Symbol name, const TermId *arguments,
                     uint32_t count);
TermId ir_decimal(Ir *ir, double number);
TermId ir_list(Ir *ir, const TermId *items, uint32_t count);
/* A list in order of content, without repeats. Sorts `items` in place. */
TermId ir_set(Ir *ir, TermId *items, uint32_t count);
OperationId ir_operation(Ir *ir, Operation operation);

static inline const Term *term_of(const Ir *ir, TermId term) {
    return &ir->terms.items[term.index];
}

static inline uint32_t term_count(const Ir *ir, TermId term) {
    return term_of(ir, term)->child_count;
}

static inline TermId term_child(const Ir *ir, TermId term, uint32_t position) {
    return ir->children.items[term_of(ir, term)->first_child + position];
}

static inline const char *term_text(const Ir *ir, TermId term) {
    return symbol_text(&ir->symbols, term_of(ir, term)->symbol);
}

static inline const Operation *operation_of(const Ir *ir, OperationId operation) {
    return &ir->operations.items[operation.index];
}

bool set_contains(const Ir *ir, TermId set, TermId item);
bool set_is_subset(const Ir *ir, TermId part, TermId whole);
TermId set_union(Ir *ir, TermId a, TermId b);
TermId set_difference(Ir *ir, TermId a, TermId b);

/* Whether the argument at `position` exists and is a number literal; if so, which. */
bool operation_literal(const Ir *ir, const Operation *operation, uint32_t position, double *number);

/* An operation with the model's settings for grouping rows, and no others. */
Operation operation_grouped_like(const Operation *model, OperatorKind kind);

/* Whether it takes a stretch of time from a stream. */
static inline bool operator_takes_interval(OperatorKind kind) {
    return kind == OPERATOR_TIME_RANGE || kind == OPERATOR_WHOLE_WINDOWS ||
           kind == OPERATOR_RANGE_END;
}

/* Whether it evaluates its input at multiples of `step_ms`, whatever its own moments are. */
static inline bool operator_has_steps(OperatorKind kind) {
    return kind == OPERATOR_SUBQUERY || kind == OPERATOR_STEPS;
}

/* For costs alone: no answer may depend on a step that is assumed. */
static inline double priced_step_ms(const Operation *subquery) {
    return (double)(subquery->step_ms ? subquery->step_ms : ASSUMED_STEP_MS);
}

enum { MOST_WINDOWS_IN_TOTAL = 512 };

static inline bool chain_is_running(const Operation *stream) {
    return stream->kind == OPERATOR_WINDOW_CHAIN && stream->range_ms;
}

/* The others give several rows for a group. */
static inline bool aggregate_has_one_value(Function function) {
    return function != FUNCTION_TOPK && function != FUNCTION_BOTTOMK &&
           function != FUNCTION_COUNT_VALUES;
}

/* Whether it stands for the operators that define its group, down to its input. */
static inline bool operator_is_fused(OperatorKind kind) {
    return kind == OPERATOR_FUSED_AGGREGATE || kind == OPERATOR_FUSED_FILTER;
}

/* Whether it aggregates each series' range, and then across series. */
static inline bool operation_aggregates_twice(const Operation *operation) {
    return operator_is_fused(operation->kind) && !SAME_ID(operation->value, EMPTY_LIST);
}

/* The traits of all its terms together. */
uint8_t operation_term_traits(const Ir *ir, const Operation *operation);

/* As plans spell it. */
const char *operator_name(OperatorKind kind);
