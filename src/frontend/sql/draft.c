#include "frontend/sql/draft.h"

#include <stdarg.h>

enum {
    FREE_STEPS = 4 << 20,
    STEPS_PER_BYTE = 32,
    FREE_TERM_SIZE = 10000,
    TERM_SIZE_PER_BYTE = 4,
    /* Most relations leave no operator, so this bounds only recursion. */
    DEEPEST_RELATION = 3 * SQL_MAX_DEPTH,
};

void draft_open(Draft *draft, Language language, SqlError *error) {
    *draft = (Draft){.clickhouse = language == LANGUAGE_CLICKHOUSE, .error = error};
    ir_init(&draft->ir);
    VECTOR_PUSH(&draft->facts, (TermFacts){.size = 1, .depth = 1});
}

void draft_close(Draft *draft) {
    ir_free(&draft->ir);
    VECTOR_FREE(&draft->facts);
    arena_free(&draft->arena);
    map_free(&draft->names);
    map_free(&draft->scratch);
}

void draft_refuse(Draft *draft, size_t offset, const char *format, ...) {
    SqlError *error = draft->error;
    int used = 0;
    if (draft->view)
        used = snprintf(error->message, sizeof error->message, "in view \"%.64s\": ", draft->view);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - (size_t)used, format, arguments);
    va_end(arguments);
    error->offset = draft->view ? draft->view_offset : offset;
    longjmp(draft->refusal, 1);
}

void draft_refuse_depth(Draft *draft) { draft_refuse(draft, 0, "the query is nested too deeply"); }

static _Noreturn void refuse_size(Draft *draft) {
    draft_refuse(draft, 0, "the query is too large once its names are expanded");
}

void draft_spend(Draft *draft, size_t steps) {
    draft->steps += steps;
    if (draft->steps > FREE_STEPS + STEPS_PER_BYTE * draft->bytes) refuse_size(draft);
}

void draft_check_term(Draft *draft, uint32_t size, uint32_t depth) {
    if (size > FREE_TERM_SIZE + TERM_SIZE_PER_BYTE * draft->bytes) refuse_size(draft);
    if (depth > SQL_MAX_DEPTH) draft_refuse_depth(draft);
}

void draft_set_input(Draft *draft, Relation *relation, uint32_t position, Relation *input) {
    relation->inputs[position] = input;
    if (input) relation->depth = MAX(relation->depth, input->depth + 1);
    if (relation->depth > DEEPEST_RELATION) draft_refuse_depth(draft);
}

Relation *draft_relation(Draft *draft, RelationKind kind, Relation *first, Relation *second) {
    draft_spend(draft, 16);
    Relation *relation = ARENA_NEW(&draft->arena, Relation, 1);
    relation->kind = kind;
    relation->serial = ++draft->serial;
    draft_set_input(draft, relation, 0, first);
    draft_set_input(draft, relation, 1, second);
    return relation;
}

static ColumnKind type_of(const Draft *draft, TermId term) {
    const Ir *ir = &draft->ir;
    if (term_of(ir, term)->kind == TERM_STRING) return TYPE_STRING;
    switch (term_of(ir, term)->function) {
    case FUNCTION_TIME: return TYPE_TIMESTAMP;
    case FUNCTION_ONLY_IF:
    case FUNCTION_MIN:
    case FUNCTION_MAX: return facts_of(draft, term_child(ir, term, 0))->type;
    case FUNCTION_NEGATE:
    case FUNCTION_ADD:
    case FUNCTION_SUBTRACT:
    case FUNCTION_MULTIPLY:
    case FUNCTION_DIVIDE:
        for (uint32_t i = 0; i < term_count(ir, term); i++) {
            ColumnKind type = facts_of(draft, term_child(ir, term, i))->type;
            if (type == TYPE_TIMESTAMP || type == TYPE_OTHER) return TYPE_OTHER;
        }
        return TYPE_NUMBER;
    default: return term_is_total(ir, term, SQL_INTERVAL) ? TYPE_OTHER : TYPE_NUMBER;
    }
}

/* Every term passes through here as soon as it is made. */
static TermId note(Draft *draft, TermId term) {
    uint32_t count = term_count(&draft->ir, term);
    draft_spend(draft, 1 + count);
    if (term.index < draft->facts.count) return term;
    TermFacts facts = {.size = 1, .depth = 1, .type = type_of(draft, term)};
    for (uint32_t i = 0; i < count; i++) {
        const TermFacts *child = facts_of(draft, term_child(&draft->ir, term, i));
        facts.size += child->size;
        facts.depth = MAX(facts.depth, child->depth + 1);
        facts.holds |= child->holds;
        draft_check_term(draft, facts.size, facts.depth);
    }
    VECTOR_PUSH(&draft->facts, facts);
    return term;
}

Column *draft_column(Draft *draft, Relation *relation, ColumnKind type) {
    draft_spend(draft, 8);
    Column *column = ARENA_NEW(&draft->arena, Column, 1);
    column->relation = relation;
    column->position = relation->columns.count;
    column->number = draft->column_count++;
    Symbol identity =
        symbol_intern(&draft->ir.symbols, (const char *)&column->number, sizeof column->number);
    column->term = note(draft, ir_column(&draft->ir, identity));
    *facts_of(draft, column->term) =
        (TermFacts){.column = column, .size = 1, .depth = 1, .holds = HOLDS_COLUMN, .type = type};
    PUSH(draft, &relation->columns, column);
    return column;
}

Column *draft_define(Draft *draft, Relation *relation, TermId definition) {
    Column *column = draft_column(draft, relation, facts_of(draft, definition)->type);
    const Column *original = facts_of(draft, definition)->column;
    if (original) {
        column->star_of = original->star_of;
        column->nullable = original->nullable;
    }
    PUSH(draft, &relation->terms, definition);
    return column;
}

static Symbol intern(Draft *draft, const char *text) {
    return symbol_intern(&draft->ir.symbols, text, strlen(text));
}

TermId draft_number(Draft *draft, double number) {
    return note(draft, ir_number(&draft->ir, number));
}

TermId draft_decimal(Draft *draft, double number) {
    return note(draft, ir_decimal(&draft->ir, number));
}

TermId draft_string(Draft *draft, const char *text) {
    return note(draft, ir_string(&draft->ir, intern(draft, text)));
}

TermId draft_list(Draft *draft, const TermId *items, uint32_t count) {
    return note(draft, ir_list(&draft->ir, items, count));
}

TermId draft_set(Draft *draft, TermId *items, uint32_t count) {
    return note(draft, ir_set(&draft->ir, items, count));
}

TermId draft_call(Draft *draft, Function function, const TermId *arguments, uint32_t count) {
    return note(draft, ir_call(&draft->ir, function, arguments, count));
}

TermId draft_named(Draft *draft, Function function, const char *name, const TermId *arguments,
                   uint32_t count) {
    return note(draft, ir_named_call(&draft->ir, function, intern(draft, name), arguments, count));
}

TermId draft_rebuild(Draft *draft, TermId term, TermId (*change)(void *state, TermId child),
                     void *state) {
    Ir *ir = &draft->ir;
    uint32_t count = term_count(ir, term);
    if (!count) return term;
    TermId *children = ARENA_NEW(&draft->arena, TermId, count);
    for (uint32_t i = 0; i < count; i++) children[i] = change(state, term_child(ir, term, i));
    const Term *model = term_of(ir, term);
    if (model->kind == TERM_LIST) return draft_list(draft, children, count);
    return note(draft, ir_named_call(ir, model->function, model->symbol, children, count));
}

void draft_add_conjuncts(Draft *draft, Terms *conjuncts, TermId test) {
    const Ir *ir = &draft->ir;
    draft_spend(draft, 1);
    if (term_of(ir, test)->function == FUNCTION_AND) {
        for (uint32_t i = 0; i < term_count(ir, test); i++)
            draft_add_conjuncts(draft, conjuncts, term_child(ir, test, i));
    } else if (term_count(ir, test) || !term_is_total(ir, test, SQL_TRUE)) {
        PUSH(draft, conjuncts, test);
    }
}
