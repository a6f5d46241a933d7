/* Window functions. */
#include "frontend/sql/bind/binder.h"

typedef PgQuery__WindowDef Window;

/* PostgreSQL's frame options. Each bit for the frame's end is the one above that for its start. */
enum {
    FRAME_STATED = 0x1,
    FRAME_ROWS = 0x4,
    FRAME_GROUPS = 0x8,
    FRAME_FROM_FIRST = 0x20,
    FRAME_FROM_LAST = 0x80,
    FRAME_FROM_CURRENT = 0x200,
    FRAME_FROM_PRECEDING = 0x800,
    FRAME_EXCLUDES_CURRENT = 0x8000,
    FRAME_EXCLUDES_GROUP = 0x10000,
    FRAME_EXCLUDES_TIES = 0x20000,
};

static const Window *named_window(Binder *binder, const Block *block, const char *name,
                                  int location) {
    uint32_t index = map_find(&binder->draft->names, name_key(KEY_WINDOW, block->serial, name));
    if (index == NO_INDEX) REFUSE(binder, location, "unknown window \"%s\"", name);
    return block->select->window_clause[index]->window_def;
}

void declare_windows(Binder *binder, const Block *block) {
    for (uint32_t i = 0; i < block->select->n_window_clause; i++) {
        const Window *window = block->select->window_clause[i]->window_def;
        /* It may only refer to earlier ones, so there are no cycles. */
        if (*window->refname) named_window(binder, block, window->refname, window->location);
        Hash key = name_key(KEY_WINDOW, block->serial, window->name);
        if (map_intern(&binder->draft->names, key, i) != i)
            REFUSE(binder, window->location, "the window \"%s\" is defined twice", window->name);
    }
}

static void add_bound(Binder *binder, const NameScope *scope, Terms *words, int options,
                      const Syntax *offset) {
    Draft *draft = binder->draft;
    const char *word = options & FRAME_FROM_PRECEDING ? "PRECEDING" : "FOLLOWING";
    if (options & FRAME_FROM_FIRST) word = "UNBOUNDED PRECEDING";
    if (options & FRAME_FROM_LAST) word = "UNBOUNDED FOLLOWING";
    if (options & FRAME_FROM_CURRENT) word = "CURRENT ROW";
    if (offset) PUSH(draft, words, bind_plain(binder, scope, offset, "a frame"));
    PUSH(draft, words, draft_keyword(draft, word));
}

static void add_frame(Binder *binder, const NameScope *scope, Terms *words, const Window *window) {
    Draft *draft = binder->draft;
    int options = window->frame_options;
    if (!(options & FRAME_STATED)) return;
    const char *unit = options & FRAME_GROUPS ? "GROUPS BETWEEN" : "RANGE BETWEEN";
    PUSH(draft, words, draft_keyword(draft, options & FRAME_ROWS ? "ROWS BETWEEN" : unit));
    add_bound(binder, scope, words, options, window->start_offset);
    PUSH(draft, words, draft_keyword(draft, "AND"));
    add_bound(binder, scope, words, options >> 1, window->end_offset);
    const char *exclusion = options & FRAME_EXCLUDES_CURRENT ? "EXCLUDE CURRENT ROW" : NULL;
    if (options & FRAME_EXCLUDES_GROUP) exclusion = "EXCLUDE GROUP";
    if (options & FRAME_EXCLUDES_TIES) exclusion = "EXCLUDE TIES";
    if (exclusion) PUSH(draft, words, draft_keyword(draft, exclusion));
}

static Terms window_clauses(Draft *draft, Terms keys, Terms order) {
    Terms clauses = {0};
    if (keys.count)
        PUSH(draft, &clauses,
             draft_named(draft, FUNCTION_NAMED_TOTAL, SQL_PARTITION_BY, keys.items, keys.count));
    if (order.count)
        PUSH(draft, &clauses,
             draft_named(draft, FUNCTION_NAMED_TOTAL, SQL_ORDER_BY, order.items, order.count));
    return clauses;
}

static TermId window_call(Draft *draft, const char *name, Terms parts, Terms clauses) {
    PUSH(draft, &parts,
         draft_named(draft, FUNCTION_NAMED_TOTAL, SQL_OVER, clauses.items, clauses.count));
    return draft_named(draft, FUNCTION_NAMED, name, parts.items, parts.count);
}

TermId bind_window(Binder *binder, const NameScope *scope, const Call *call) {
    Draft *draft = binder->draft;
    Block *block = scope->block;
    const Window *window = call->syntax->over;
    if (*window->name) window = named_window(binder, block, window->name, window->location);
    /* A window's own clauses may hold a call over that window. */
    binder_enter(binder);
    Terms keys = {0}, order = {0};
    for (const Window *part = window;;
         part = named_window(binder, block, part->refname, part->location)) {
        draft_spend(draft, 1);
        if ((keys.count && part->n_partition_clause) || (order.count && part->n_order_clause) ||
            (part != window && (part->frame_options & FRAME_STATED)))
            REFUSE(binder, window->location, "a window cannot override the one that it extends");
        if (part->n_partition_clause)
            keys =
                bind_expressions(binder, scope, part->partition_clause, part->n_partition_clause);
        if (part->n_order_clause)
            order = bind_sort_items(binder, scope, part->order_clause, part->n_order_clause);
        if (!*part->refname) break;
    }
    Terms clauses = window_clauses(draft, keys, order);
    add_frame(binder, scope, &clauses, window);
    binder_leave(binder);

    TermId term = window_call(draft, call->name, call_as_written(binder, call), clauses);
    forbid_calls(binder, block, term, HOLDS_WINDOW, "another window function");
    block->window_location = call->syntax->location;
    TermId column = define_once(binder, block->window, term)->term;
    facts_of(draft, column)->holds |= HOLDS_WINDOW;
    return column;
}

Relation *keep_first_rows(Binder *binder, Relation *input, Terms keys, Terms order, TermId count) {
    Draft *draft = binder->draft;
    Relation *window = draft_relation(draft, RELATION_WINDOW, input, NULL);
    TermId call = window_call(draft, "row_number", (Terms){0}, window_clauses(draft, keys, order));
    TermId number = draft_define(draft, window, call)->term;
    Relation *filter = draft_relation(draft, RELATION_FILTER, window, NULL);
    PUSH(draft, &filter->terms, CALL(draft, FUNCTION_LESS_OR_EQUAL, number, count));
    return filter;
}
