/* From the draft's terms to the IR's. */
#include "frontend/sql/emit/emitter.h"

#include <inttypes.h>

Symbol emit_symbol(Emitter *emitter, const char *text) {
    return symbol_intern(&emitter->ir->symbols, text, strlen(text));
}

TermId emit_keyword(Emitter *emitter, const char *word) {
    return ir_named_call(emitter->ir, FUNCTION_NAMED_TOTAL, emit_symbol(emitter, word), NULL, 0);
}

Value column_value(TermId name, bool nullable) {
    return (Value){.term = name, .size = 1, .depth = 1, .reads = READS_ROW, .nullable = nullable};
}

void value_include(Value *whole, Value part) {
    whole->size += part.size;
    whole->depth = MAX(whole->depth, part.depth + 1);
    whole->reach = MAX(whole->reach, part.reach);
    whole->reads |= part.reads;
    whole->nullable |= part.nullable;
}

static bool has_columns_of(Emitter *emitter, const Enclosure *enclosure, TermId term) {
    const Ir *ir = emitter->ir;
    bool has = term_of(ir, term)->kind != TERM_COLUMN;
    draft_spend(emitter->draft, 1 + enclosure->names.count / 8);
    for (uint32_t i = 0; !has && i < enclosure->names.count; i++)
        has = SAME_ID(enclosure->names.items[i], term);
    for (uint32_t i = 0; has && i < term_count(ir, term); i++)
        has = has_columns_of(emitter, enclosure, term_child(ir, term, i));
    return has;
}

/* Among the enclosing rows that have its columns, from 1 for the nearest. */
static uint32_t place_of_row(Emitter *emitter, const Binding *binding) {
    uint32_t place = 1;
    for (const Enclosure *nearer = emitter->enclosure; nearer != binding->enclosure;
         nearer = nearer->outer)
        place += has_columns_of(emitter, nearer, binding->value.term);
    return place;
}

static Value read_column(Emitter *emitter, const Column *column) {
    const Binding *binding = &emitter->bindings[column->number];
    CHECK(binding->value.size > 0);
    if (!binding->enclosure) return binding->value;
    char row[33];
    snprintf(row, sizeof row, "%016" PRIx64 "%016" PRIx64, HASH_PARTS(binding->enclosure->row));
    TermId parts[3] = {binding->value.term, ir_string(emitter->ir, emit_symbol(emitter, row))};
    uint32_t place = place_of_row(emitter, binding);
    if (place > 1) parts[2] = ir_number(emitter->ir, place);
    Value value = {.term = ir_call(emitter->ir, FUNCTION_OUTER, parts, 2 + (place > 1)),
                   .size = 2,
                   .reach = binding->enclosure->reach};
    value_include(&value, binding->value);
    value.reads = 0;
    return value;
}

static bool is_nullable(const Ir *ir, TermId term, const Value *children) {
    Function function = term_of(ir, term)->function;
    uint32_t count = term_count(ir, term), nullable = 0;
    for (uint32_t i = 0; i < count; i++) nullable += children[i].nullable;
    if (term_of(ir, term)->kind != TERM_CALL || function_is_comparison(function)) return nullable;
    switch (function) {
    case FUNCTION_IS_NULL:
    case FUNCTION_IS_NOT_NULL:
    case FUNCTION_TIME: return false;
    case FUNCTION_NEGATE:
    case FUNCTION_ADD:
    case FUNCTION_SUBTRACT:
    case FUNCTION_MULTIPLY:
    case FUNCTION_DIVIDE:
    case FUNCTION_ABS:
    case FUNCTION_AND:
    case FUNCTION_OR:
    case FUNCTION_IN:
    case FUNCTION_NOT_IN: return nullable;
    default: return !term_is_total(ir, term, SQL_COALESCE) || nullable == count;
    }
}

static bool is_needless_truth_test(const Emitter *emitter, TermId test, Value operand) {
    const Ir *draft = &emitter->draft->ir;
    return !operand.nullable &&
           function_is_comparison(term_of(emitter->ir, operand.term)->function) &&
           (term_is_total(draft, test, SQL_IS_TRUE) ||
            term_is_total(draft, test, SQL_IS_NOT_FALSE));
}

static TermId make_term(Emitter *emitter, TermId model, const Value *children, TermId *parts) {
    const Ir *draft = &emitter->draft->ir;
    const Term *term = term_of(draft, model);
    Function function = term->function;
    Ir *ir = emitter->ir;
    if (term->kind == TERM_NUMBER)
        return function == FUNCTION_DECIMAL ? ir_decimal(ir, term->number)
                                            : ir_number(ir, term->number);
    if (term->kind == TERM_STRING)
        return ir_string(ir, emit_symbol(emitter, term_text(draft, model)));
    if (term->kind == TERM_LIST) return ir_list(ir, parts, term->child_count);
    if (function_is_named(function))
        return ir_named_call(ir, function, emit_symbol(emitter, term_text(draft, model)), parts,
                             term->child_count);
    /* Only now is it known which columns are constants, or an enclosing query's. */
    if (function_is_comparison(function) && !children[0].reads && children[1].reads)
        return ir_call(ir, comparison_mirrored(function), TERM_ARRAY(parts[1], parts[0]));
    return ir_call(ir, function, parts, term->child_count);
}

Value translate_term(Emitter *emitter, TermId term) {
    Draft *draft = emitter->draft;
    draft_spend(draft, 1);
    const Column *column = facts_of(draft, term)->column;
    if (column) return read_column(emitter, column);

    uint32_t count = term_count(&draft->ir, term);
    Value value = {.size = 1, .depth = 1}, *children = ARENA_NEW(&draft->arena, Value, count);
    TermId *parts = ARENA_NEW(&draft->arena, TermId, count);
    for (uint32_t i = 0; i < count; i++) {
        children[i] = translate_term(emitter, term_child(&draft->ir, term, i));
        parts[i] = children[i].term;
        value_include(&value, children[i]);
        draft_check_term(draft, value.size, value.depth);
    }
    if (count == 1 && is_needless_truth_test(emitter, term, children[0])) return children[0];
    value.term = make_term(emitter, term, children, parts);
    value.nullable = is_nullable(&draft->ir, term, children);
    return value;
}

static Value translate_all(Emitter *emitter, Terms terms, bool as_set) {
    Value all = {0};
    TermId *items = ARENA_NEW(&emitter->draft->arena, TermId, terms.count);
    for (uint32_t i = 0; i < terms.count; i++) {
        Value value = translate_term(emitter, terms.items[i]);
        items[i] = value.term;
        value_include(&all, value);
    }
    all.term =
        as_set ? ir_set(emitter->ir, items, terms.count) : ir_list(emitter->ir, items, terms.count);
    return all;
}

Value translate_list(Emitter *emitter, Terms terms) { return translate_all(emitter, terms, false); }
Value translate_set(Emitter *emitter, Terms terms) { return translate_all(emitter, terms, true); }
