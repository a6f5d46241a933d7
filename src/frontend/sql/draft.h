/* A query between its text and the IR.
 *
 * bind/ resolves names into a draft: relations whose columns have an identity and no name. emit/
 * then pushes tests down, finds which columns are read, and only then chooses names and operators.
 * By that time every column of a table without a schema has been met. */
#pragma once

#include "frontend/sql/names.h"
#include "frontend/sql/sql.h"
#include "frontend/sql/text/list.h"

#include <setjmp.h>

typedef struct Column Column;
typedef struct Relation Relation;
typedef VECTOR(TermId) Terms;
typedef VECTOR(Column *) Columns;

struct Column {
    Relation *relation; /* the one that makes it */
    uint32_t position;  /* among that one's columns */
    uint32_t number;    /* among all columns */
    TermId term;
    const char *name;          /* as its table has it, or NULL */
    const char *star_of;       /* the table without a schema that it stands for, or NULL */
    bool not_null, nullable;   /* as declared, if at all */
    struct Deferred *deferred; /* set if its relation was met inside an expression */
    uint32_t last_read;        /* a moment of emit/prepare.h; 0 if it is never read */
};

typedef enum {
    RELATION_SCAN,
    RELATION_VALUES,    /* `terms` are rows, or one call */
    RELATION_FILTER,    /* `terms` are conjuncts */
    RELATION_MAP,       /* adds a column for each of `terms` */
    RELATION_WINDOW,    /* likewise */
    RELATION_AGGREGATE, /* keeps `keys`, and a column for each measure in `terms` */
    RELATION_JOIN,      /* `terms` are conjuncts; a mark join has one column */
    RELATION_SET,       /* `terms` are the columns of one input, then of the other */
    RELATION_ORDER,     /* sorts by `terms`, then applies `limit` */
} RelationKind;

struct Relation {
    RelationKind kind;
    Function function;
    Relation *inputs[2];
    Columns columns;
    Terms terms;
    uint32_t serial, depth; /* it is newer than whatever has a lower serial */

    const char *source;
    const Table *table; /* NULL without a schema */
    bool final;

    Columns keys; /* a key that is a column of the input stays that column */
    Terms key_terms;
    VECTOR(uint64_t) grouping_sets; /* bits by key; empty for a plain GROUP BY */

    bool fills;   /* its sort adds rows */
    TermId limit; /* the list of count and offset, or EMPTY_LIST */

    /* Set in emit/. */
    Terms above;            /* conjuncts that were pushed down this far */
    uint32_t first, number; /* what lies below it has the numbers between, in order of emission */
    uint32_t readers;
    bool pushed;
};

enum {
    HOLDS_COLUMN = 1 << 0,
    HOLDS_MEASURE = 1 << 1,
    HOLDS_WINDOW = 1 << 2,
    HOLDS_DEFERRED = 1 << 3,
};

typedef struct {
    Column *column;       /* if the term is one */
    uint32_t size, depth; /* as a tree */
    uint8_t holds;
    ColumnKind type;          /* TYPE_NUMBER unless it is known to be something else */
    uint32_t lowest, highest; /* see emit/push.c */
} TermFacts;

/* A term of this size is worked out once, and not copied into its readers. */
enum { LARGE_TERM = 256 };

typedef struct {
    Ir ir;
    VECTOR(TermFacts) facts; /* by term */
    Arena arena;
    bool clickhouse;
    uint32_t serial, column_count;
    size_t bytes, steps; /* the text read so far, and the work done on it */
    Map names, scratch;  /* for bind/ and for emit/ */

    SqlError *error;
    jmp_buf refusal;
    const char *view;   /* the one being read, or NULL */
    size_t view_offset; /* where the query names the outermost view */
} Draft;

typedef struct {
    const char *name;
    TermId term;
} Output;

/* A relation, and the columns of it that a query gives. */
typedef struct {
    Relation *relation;
    VECTOR(Output) outputs;
} Result;

#define PUSH(draft, list, ...) LIST_PUSH(&(draft)->arena, (list), __VA_ARGS__)
#define TERM_ARRAY(...)                                                                            \
    (const TermId[]){__VA_ARGS__}, sizeof((const TermId[]){__VA_ARGS__}) / sizeof(TermId)

void draft_open(Draft *draft, Language language, SqlError *error);
void draft_close(Draft *draft);

/* Sets the error and jumps to `refusal`. The draft owns all the memory in use. */
_Noreturn void draft_refuse(Draft *draft, size_t offset, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void draft_refuse_depth(Draft *draft);

/* Refuses a query that takes far more work than its length suggests. */
void draft_spend(Draft *draft, size_t steps);
void draft_check_term(Draft *draft, uint32_t size, uint32_t depth);

Relation *draft_relation(Draft *draft, RelationKind kind, Relation *first, Relation *second);
void draft_set_input(Draft *draft, Relation *relation, uint32_t position, Relation *input);
Column *draft_column(Draft *draft, Relation *relation, ColumnKind type);
/* Adds a term and the column that holds it. */
Column *draft_define(Draft *draft, Relation *relation, TermId definition);

TermId draft_number(Draft *draft, double number);
TermId draft_decimal(Draft *draft, double number);
TermId draft_string(Draft *draft, const char *text);
TermId draft_list(Draft *draft, const TermId *items, uint32_t count);
TermId draft_set(Draft *draft, TermId *items, uint32_t count);
TermId draft_call(Draft *draft, Function function, const TermId *arguments, uint32_t count);
TermId draft_named(Draft *draft, Function function, const char *name, const TermId *arguments,
                   uint32_t count);
#define CALL(draft, function, ...) draft_call((draft), (function), TERM_ARRAY(__VA_ARGS__))
#define TOTAL(draft, name, ...)                                                                    \
    draft_named((draft), FUNCTION_NAMED_TOTAL, (name), TERM_ARRAY(__VA_ARGS__))

static inline TermId draft_keyword(Draft *draft, const char *word) {
    return draft_named(draft, FUNCTION_NAMED_TOTAL, word, NULL, 0);
}

static inline TermId draft_null(Draft *draft) { return draft_call(draft, FUNCTION_NULL, NULL, 0); }

/* The same list or call, of what `change` makes of each child. */
TermId draft_rebuild(Draft *draft, TermId term, TermId (*change)(void *state, TermId child),
                     void *state);

/* Adds the parts of an AND, without those that are TRUE. */
void draft_add_conjuncts(Draft *draft, Terms *conjuncts, TermId test);

/* Valid until the next term is made. */
static inline TermFacts *facts_of(const Draft *draft, TermId term) {
    return &draft->facts.items[term.index];
}

static inline bool draft_holds(const Draft *draft, TermId term, uint8_t what) {
    return facts_of(draft, term)->holds & what;
}

static inline bool draft_has_trait(const Draft *draft, TermId term, uint8_t trait) {
    return term_of(&draft->ir, term)->traits & trait;
}
