/* What the files of this folder share. */
#pragma once

#include "frontend/sql/bind/bind.h"
#include "frontend/sql/bind/functions.h"
#include "frontend/sql/bind/parser.h"
#include "frontend/sql/text/rewrite.h"

typedef PgQuery__Node Syntax;
typedef PgQuery__SelectStmt Select;
#define SYNTAX_IS(syntax, kind) ((syntax)->node_case == PG_QUERY__NODE__NODE_##kind)

typedef struct {
    Draft *draft;
    const Query *query;
    const Catalog *catalog;
    const Rewritten *text; /* of the query or view being read; locations point into it */
    VECTOR(Result) views;  /* each without a relation while it is being read */
    const View *table;     /* the CREATE TABLE ... AS that is being read, or NULL */
    uint32_t depth;        /* of recursion */
} Binder;

typedef struct {
    const char *name;
    TermId term;
    bool repeated; /* a later field has its name */
    bool merged;   /* by USING, so only a qualified name finds it */
    bool inferred;
} Field;

/* A table, subquery or function in FROM. */
typedef struct {
    const char *name;
    uint32_t serial;
    VECTOR(Field) fields;
    Column *star; /* through which more fields may be inferred */
    uint32_t star_count;
} Source;

/* A select item, or ClickHouse's `WITH expression AS name`. */
typedef struct {
    const char *name;
    const Syntax *syntax; /* NULL if it came from a `*` */
    TermId term;
    bool bound, active; /* once it has been read, and meanwhile */
    bool contested;     /* a different item has its name */
} Item;

typedef struct {
    const Column *column;
    const char *name;
    int location;
    bool from_subquery, needs_grouping;
} Reference;

/* A relation met inside an expression, such as the join with a subquery. It gets its first input
 * just below the first operator that reads one of its columns. */
typedef struct Deferred {
    Relation *relation;
    Terms *operands;                         /* its terms over that input */
    uint32_t first_reference, end_reference; /* those made while it was read */
    bool attached, regrouped;
} Deferred;

typedef enum { CLAUSE_FROM, CLAUSE_WHERE, CLAUSE_SELECT, CLAUSE_GROUP, CLAUSE_LATER } Clause;

typedef struct Block Block;

/* Some of a block's sources, inside the scopes of enclosing queries. */
typedef struct NameScope {
    Block *block;
    uint32_t begin, end;
    const struct NameScope *outer;
} NameScope;

/* One SELECT. */
struct Block {
    const Select *select;
    uint32_t serial;
    NameScope empty, scope; /* without its sources, and with all of them */
    VECTOR(Source *) sources;
    VECTOR(Result) named_queries;
    const PgQuery__CommonTableExpr *recursive; /* of its WITH RECURSIVE, while that is being read */
    Relation *previous_rows;                   /* if it is such a query's UNION */
    bool reads_previous_rows;
    VECTOR(Item) items, with_items;
    VECTOR(Reference) references;
    Relation *aggregate, *window; /* they gather calls before they have an input */
    Terms expansions;             /* the columns of functions such as unnest */
    Clause clause;
    bool in_measure;
    bool shares_subqueries; /* through an alias */
    int measure_location, window_location;
};

/* ---- syntax.c ---- */

/* From `tokens`, which are those of `text`. It becomes the binder's text. */
const Select *parse_select(Binder *binder, const char *text, Token *tokens);
Token *read_tokens(Binder *binder, const char *text);

/* Negative if it has none. */
int syntax_location(const Syntax *syntax);
size_t original_offset(const Binder *binder, int location);
#define REFUSE(binder, location, ...)                                                              \
    draft_refuse((binder)->draft, original_offset((binder), (location)), __VA_ARGS__)

static inline const char *last_name(Syntax *const *names, size_t count) {
    const Syntax *last = names[count - 1];
    return SYNTAX_IS(last, STRING) ? last->string->sval : SQL_STAR;
}

/* The call, if the syntax is one of this MARK_ name; else NULL. */
const PgQuery__FuncCall *marked_call(const Syntax *syntax, const char *mark);

/* With dots between. */
const char *joined_name(Binder *binder, Syntax *const *names, size_t count);

/* Around whatever recurses. */
void binder_enter(Binder *binder);
static inline void binder_leave(Binder *binder) { binder->depth--; }

/* ---- scope.c ---- */

/* The draft's `names` map holds all of these, each under the serial of its owner. */
typedef enum {
    KEY_FIELD,
    KEY_INFERRED,
    KEY_ALIAS,
    KEY_OUTPUT,
    KEY_WITH_ITEM,
    KEY_NAMED_QUERY,
    KEY_VIEW,
    KEY_WINDOW,
    KEY_DEFINITION,
    KEY_GROUP,
} KeyKind;

Hash name_key(KeyKind kind, uint32_t serial, const char *name);
static inline Hash term_key(KeyKind kind, uint32_t serial, TermId term) {
    return map_key(kind, serial, term.index, 0);
}

/* The relation's one column for this term. */
Column *define_once(Binder *binder, Relation *relation, TermId definition);

Source *make_source(Binder *binder, const char *name);
void add_field(Binder *binder, Source *source, const char *name, TermId term);

/* Finds or infers a column. Valid until a field is added. NULL if there is none. */
Field *scope_find(Binder *binder, const NameScope *innermost, const char *qualifier,
                  const char *name, int location);
TermId bind_column(Binder *binder, const NameScope *scope, const PgQuery__ColumnRef *reference);

/* Adds the items of `*`, or of `qualifier.*`. */
void expand_star(Binder *binder, const NameScope *scope, const char *qualifier, int location,
                 Result *result);
void note_reference(Binder *binder, Block *block, const Field *field, int location,
                    bool from_subquery);

/* Refuses `what` if the term stands for unknown columns. */
void require_schema(Binder *binder, TermId term, int location, const char *what);
void require_schemas(Binder *binder, const Result *result, int location, const char *what);

/* Whether it may differ from one row to the next. */
static inline bool varies_by_row(const Draft *draft, TermId term) {
    return draft_holds(draft, term, HOLDS_COLUMN) || draft_has_trait(draft, term, TERM_VOLATILE);
}

static inline bool column_is_local(const Block *block, const Column *column) {
    return column->relation->serial > block->serial;
}

/* ---- expression.c, operator.c, literal.c ---- */

TermId bind_expression(Binder *binder, const NameScope *scope, const Syntax *syntax);
Terms bind_expressions(Binder *binder, const NameScope *scope, Syntax *const *syntax, size_t count);

/* Refuses the term if it holds any of `unwanted`: HOLDS_MEASURE or HOLDS_WINDOW. */
void forbid_calls(Binder *binder, const Block *block, TermId term, uint8_t unwanted,
                  const char *place);
TermId bind_plain(Binder *binder, const NameScope *scope, const Syntax *syntax, const char *place);

TermId bind_operator(Binder *binder, const NameScope *scope, const PgQuery__AExpr *expression);
TermId bind_boolean(Binder *binder, const NameScope *scope, const PgQuery__BoolExpr *expression);
TermId make_operator(Binder *binder, const char *name, TermId left, TermId right);
TermId make_not(Binder *binder, TermId test);

TermId bind_constant(Binder *binder, const PgQuery__AConst *constant);
/* A string such as 'today' as a call that reads the clock; any other term as it is. */
TermId read_as_time(Binder *binder, TermId term);
TermId bind_cast(Binder *binder, const NameScope *scope, const PgQuery__TypeCast *cast);
TermId make_interval(Binder *binder, const char *text);

/* ---- call.c, measure.c, window.c ---- */

TermId bind_call(Binder *binder, const NameScope *scope, const PgQuery__FuncCall *syntax);
TermId bind_value_function(Binder *binder, const PgQuery__SQLValueFunction *function);
TermId make_scalar_call(Binder *binder, const char *name, Terms arguments, int location);

/* Beside a time, or in a cast written as a call, PostgreSQL takes a string for a time too. This
 * changes such arguments in place. */
void read_times(Binder *binder, const char *name, Terms arguments);

/* A call that also reads the clock. */
TermId make_timed_call(Binder *binder, const char *name, Terms arguments);

/* A call that gives another value each time, and so is equal to no other. */
TermId make_volatile_call(Binder *binder, const char *name, Terms arguments, int location);

/* The parts of a call. */
typedef struct {
    const PgQuery__FuncCall *syntax;
    const char *name;
    Terms arguments, parameters, order;
    TermId filter; /* EMPTY_LIST if it has none */
} Call;

/* Its arguments, then its modifiers. */
Terms call_as_written(Binder *binder, const Call *call);
TermId bind_measure(Binder *binder, Block *block, const Call *call);
TermId bind_grouping(Binder *binder, const NameScope *scope, const PgQuery__GroupingFunc *grouping);
TermId add_measure(Binder *binder, Block *block, TermId measure, int location);
TermId bind_window(Binder *binder, const NameScope *scope, const Call *call);
void declare_windows(Binder *binder, const Block *block);

/* Keeps the first `count` rows for each value of `keys`. */
Relation *keep_first_rows(Binder *binder, Relation *input, Terms keys, Terms order, TermId count);

/* ---- subquery.c ---- */

TermId bind_subquery(Binder *binder, const NameScope *scope, const PgQuery__SubLink *link);

/* A call of a function that gives several rows for one, in a select item. */
TermId defer_expansion(Binder *binder, Block *block, TermId call, int location);

/* A column that holds a volatile term, so that all its readers see one value. */
TermId defer_value(Binder *binder, TermId term);

/* The relation, with the deferred relations that the terms read on top of it. */
Relation *attach_deferred(Binder *binder, Relation *relation, Terms terms);
Relation *add_filter(Binder *binder, const Block *block, Relation *relation, Terms conjuncts);

/* ---- from.c, join.c ---- */

Relation *bind_from(Binder *binder, Block *block);

/* `lateral` is what LATERAL would let it see. */
Relation *bind_from_item(Binder *binder, const NameScope *lateral, const Syntax *item);
Relation *bind_join(Binder *binder, const NameScope *lateral, const PgQuery__JoinExpr *join);
Relation *make_join(Binder *binder, Function kind, Relation *left, Relation *right);
Result bind_values(Binder *binder, Block *block);

/* Puts a result's columns into the block's scope. */
void add_source(Binder *binder, Block *block, Result result, const char *name,
                const PgQuery__Alias *alias, int location);
/* The same rows, in new columns. */
Result copy_result(Binder *binder, Result result);
Result rename_outputs(Binder *binder, Result result, Syntax *const *names, size_t count,
                      int location);

/* ---- recursion.c ---- */

/* Lets the second side of a recursive query's UNION name that query. Other blocks are left alone.
 */
void declare_previous_rows(Binder *binder, Block *block, const Result *first_side);

/* For a name that the block has not defined so far, and that would be taken for a table's. */
void refuse_early_reference(Binder *binder, const Block *block, const char *name, int location);

/* ---- view.c ---- */

/* Without a relation if there is no such view. */
Result read_view(Binder *binder, const char *name, int location);

/* ---- select.c, group.c, order.c ---- */

Result bind_select(Binder *binder, const Select *select, const NameScope *outer);
int select_location(const Select *select);
TermId item_term(Binder *binder, Block *block, Item *item);

/* The item at this position, if the syntax is a number; else NULL. */
Item *item_by_position(Binder *binder, Block *block, const Syntax *syntax, const char *clause);

void bind_group_by(Binder *binder, Block *block);
Relation *add_aggregate(Binder *binder, Block *block, Relation *input);

/* Restates terms over the block's keys and measures. */
void regroup_all(Binder *binder, Block *block, Terms *terms);

/* All that follows the select items: DISTINCT ON, ORDER BY, LIMIT BY and LIMIT. */
typedef struct {
    Terms order;      /* each inside its direction */
    Terms first_keys; /* of DISTINCT ON or LIMIT BY */
    TermId first_count;
    TermId limit;
    bool fills;
} Ordering;

Ordering bind_ordering(Binder *binder, Block *block);
TermId make_sort_item(Binder *binder, const PgQuery__SortBy *sort, TermId term);
Terms bind_sort_items(Binder *binder, const NameScope *scope, Syntax *const *items, size_t count);

/* Adds the block's items, as `terms`, then DISTINCT and the ordering. */
Result finish_select(Binder *binder, Block *block, Relation *input, Terms terms, Ordering ordering);
