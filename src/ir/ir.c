#include "ir/ir.h"

#include <ctype.h>
#include <math.h>

void ir_init(Ir *ir) {
    *ir = (Ir){0};
    symbols_init(&ir->symbols);
    ir_list(ir, NULL, 0);
}

void ir_visit(const Ir *ir, ColumnVisitor visitor) {
    symbols_visit(&ir->symbols, visitor);
    VISIT_FIELD(visitor, "terms", &ir->terms, kind, U8);
    VISIT_FIELD(visitor, "terms", &ir->terms, function, U8);
    VISIT_FIELD(visitor, "terms", &ir->terms, input, U8);
    VISIT_FIELD(visitor, "terms", &ir->terms, number, F64);
    VISIT_FIELD(visitor, "terms", &ir->terms, symbol, U32);
    VISIT_FIELD(visitor, "terms", &ir->terms, first_child, U32);
    VISIT_FIELD(visitor, "terms", &ir->terms, child_count, U32);
    VISIT_FIELD(visitor, "term_children", &ir->children, index, U32);
    VISIT_FIELD(visitor, "operations", &ir->operations, kind, U8);
    VISIT_FIELD(visitor, "operations", &ir->operations, function, U8);
    VISIT_FIELD(visitor, "operations", &ir->operations, grouping, U8);
    VISIT_FIELD(visitor, "operations", &ir->operations, item_grouping, U8);
    VISIT_FIELD(visitor, "operations", &ir->operations, anchor, U8);
    VISIT_FIELD(visitor, "operations", &ir->operations, flags, U32);
    VISIT_FIELD(visitor, "operations", &ir->operations, family, U8);
    VISIT_FIELD(visitor, "operations", &ir->operations, source, U32);
    VISIT_FIELD(visitor, "operations", &ir->operations, predicate, U32);
    VISIT_FIELD(visitor, "operations", &ir->operations, keys, U32);
    VISIT_FIELD(visitor, "operations", &ir->operations, extra_keys, U32);
    VISIT_FIELD(visitor, "operations", &ir->operations, arguments, U32);
    VISIT_FIELD(visitor, "operations", &ir->operations, value, U32);
    VISIT_FIELD(visitor, "operations", &ir->operations, range_ms, I64);
    VISIT_FIELD(visitor, "operations", &ir->operations, step_ms, I64);
    VISIT_FIELD(visitor, "operations", &ir->operations, offset_ms, I64);
    VISIT_FIELD(visitor, "operations", &ir->operations, anchor_ms, I64);
}

void ir_free(Ir *ir) {
    symbols_free(&ir->symbols);
    VECTOR_FREE(&ir->terms);
    VECTOR_FREE(&ir->children);
    VECTOR_FREE(&ir->operations);
    map_free(&ir->term_by_hash);
    map_free(&ir->operation_by_hash);
}

static uint8_t own_traits(const Ir *ir, const Term *term, const TermId *children, uint32_t count) {
    switch (term->function) {
    case FUNCTION_TIME: return TERM_VARIES;
    case FUNCTION_VARIABLE: return TERM_HAS_VARIABLE | TERM_VARIES;
    case FUNCTION_NAMED: return TERM_CAN_FAIL;
    case FUNCTION_NAMED_VOLATILE: return TERM_CAN_FAIL | TERM_VOLATILE | TERM_VARIES;
    case FUNCTION_DIVIDE:
    case FUNCTION_MODULO:
        return count == 2 && term_of(ir, children[1])->number != 0 ? 0 : TERM_CAN_FAIL;
    default: return term->kind == TERM_INPUT ? TERM_READS_VALUE : 0;
    }
}

static TermId intern_term(Ir *ir, Term term, const TermId *children, uint32_t count) {
    Hash symbol = symbol_hash(&ir->symbols, term.symbol);
    term.hash = HASH_WORDS(term.kind | term.function << 8 | term.input << 16,
                           number_bits(term.number), HASH_PARTS(symbol));
    for (uint32_t i = 0; i < count; i++)
        term.hash = hash_combine(term.hash, term_of(ir, children[i])->hash);
    TermId id = {map_intern(&ir->term_by_hash, term.hash, ir->terms.count)};
    if (id.index < ir->terms.count) return id;

    term.first_child = ir->children.count;
    term.child_count = count;
    term.traits = own_traits(ir, &term, children, count);
    for (uint32_t i = 0; i < count; i++) {
        term.traits |= term_of(ir, children[i])->traits;
        VECTOR_PUSH(&ir->children, children[i]);
    }
    VECTOR_PUSH(&ir->terms, term);
    return id;
}

TermId ir_number(Ir *ir, double number) {
    /* Processors differ in the bits of the NaN that they produce. */
    Term term = {.kind = TERM_NUMBER, .number = isnan(number) ? NAN : number};
    return intern_term(ir, term, NULL, 0);
}

/* `${1}` is a group of label_replace. */
static bool holds_variable(const char *text) {
    for (text = strstr(text, "${"); text; text = strstr(text + 2, "${"))
        if (!isdigit((unsigned char)text[2])) return true;
    return false;
}

TermId ir_string(Ir *ir, Symbol text) {
    Term term = {.kind = TERM_STRING, .symbol = text};
    if (ir->has_variables && holds_variable(symbol_text(&ir->symbols, text)))
        term.function = FUNCTION_VARIABLE;
    return intern_term(ir, term, NULL, 0);
}

TermId ir_column(Ir *ir, Symbol name) {
    return intern_term(ir, (Term){.kind = TERM_COLUMN, .symbol = name}, NULL, 0);
}

TermId ir_input(Ir *ir, uint32_t input) {
    CHECK(input < MAX_INPUTS);
    return intern_term(ir, (Term){.kind = TERM_INPUT, .input = (uint8_t)input}, NULL, 0);
}

TermId ir_call(Ir *ir, Function function, const TermId *arguments, uint32_t count) {
    return intern_term(ir, (Term){.kind = TERM_CALL, .function = function}, arguments, count);
}

TermId ir_named_call(Ir *ir, Function function, Symbol name, const TermId *arguments,
                     uint32_t count) {
    return intern_term(ir, (Term){.kind = TERM_CALL, .function = function, .symbol = name},
                       arguments, count);
}

TermId ir_decimal(Ir *ir, double number) {
    return intern_term(
        ir, (Term){.kind = TERM_NUMBER, .function = FUNCTION_DECIMAL, .number = number}, NULL, 0);
}

TermId ir_list(Ir *ir, const TermId *items, uint32_t count) {
    return intern_term(ir, (Term){.kind = TERM_LIST}, items, count);
}

/* Children come before the function, so that the tests on one label sit together. */
static int compare_terms(const Ir *ir, TermId left, TermId right) {
    if (SAME_ID(left, right)) return 0;
    const Term *a = term_of(ir, left), *b = term_of(ir, right);
    int order = COMPARE(a->kind, b->kind);
    if (!order) order = symbol_compare(&ir->symbols, a->symbol, b->symbol);
    for (uint32_t i = 0; !order && i < MIN(a->child_count, b->child_count); i++)
        order = compare_terms(ir, term_child(ir, left, i), term_child(ir, right, i));
    if (!order) order = COMPARE(a->child_count, b->child_count);
    if (!order) order = COMPARE(a->function, b->function);
    if (!order) order = COMPARE(a->input, b->input);
    return order ? order : COMPARE(number_bits(a->number), number_bits(b->number));
}

static int compare_items(const void *left, const void *right, void *ir) {
    return compare_terms(ir, *(const TermId *)left, *(const TermId *)right);
}

TermId ir_set(Ir *ir, TermId *items, uint32_t count) {
    if (count > 1) qsort_r(items, count, sizeof *items, compare_items, ir);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (kept == 0 || !SAME_ID(items[i], items[kept - 1])) items[kept++] = items[i];
    return ir_list(ir, items, kept);
}

bool set_contains(const Ir *ir, TermId set, TermId item) {
    uint32_t low = 0, high = term_count(ir, set);
    /* Ids compare faster than content, so a short stretch is scanned. */
    while (high - low > 16) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_terms(ir, item, term_child(ir, set, middle)) < 0)
            high = middle;
        else
            low = middle;
    }
    for (uint32_t i = low; i < high; i++)
        if (SAME_ID(term_child(ir, set, i), item)) return true;
    return false;
}

bool set_is_subset(const Ir *ir, TermId part, TermId whole) {
    if (term_count(ir, part) >= term_count(ir, whole)) return SAME_ID(part, whole);
    for (uint32_t i = 0; i < term_count(ir, part); i++)
        if (!set_contains(ir, whole, term_child(ir, part, i))) return false;
    return true;
}

TermId set_union(Ir *ir, TermId a, TermId b) {
    if (set_is_subset(ir, b, a)) return a;
    if (set_is_subset(ir, a, b)) return b;
    uint32_t count_a = term_count(ir, a), count = count_a + term_count(ir, b);
    TermId *items = ALLOCATE(TermId, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = i < count_a ? term_child(ir, a, i) : term_child(ir, b, i - count_a);
    TermId set = ir_set(ir, items, count);
    free(items);
    return set;
}

TermId set_difference(Ir *ir, TermId a, TermId b) {
    if (SAME_ID(a, EMPTY_LIST) || SAME_ID(b, EMPTY_LIST)) return a;
    TermId *items = ALLOCATE(TermId, term_count(ir, a));
    uint32_t count = 0;
    for (uint32_t i = 0; i < term_count(ir, a); i++)
        if (!set_contains(ir, b, term_child(ir, a, i))) items[count++] = term_child(ir, a, i);
    TermId set = ir_list(ir, items, count);
    free(items);
    return set;
}

OperationId ir_operation(Ir *ir, Operation operation) {
    const Operation *o = &operation;
    uint64_t settings = o->kind | o->function << 8 | o->grouping << 16 |
                        (uint64_t)o->item_grouping << 24 | (uint64_t)o->anchor << 32 |
                        (uint64_t)o->family << 40 | (uint64_t)o->flags << 48;
    Hash source = symbol_hash(&ir->symbols, o->source);
    operation.hash = HASH_WORDS(
        settings, o->range_ms, o->step_ms, o->offset_ms, o->anchor_ms, HASH_PARTS(source),
        HASH_PARTS(term_of(ir, o->predicate)->hash), HASH_PARTS(term_of(ir, o->keys)->hash),
        HASH_PARTS(term_of(ir, o->extra_keys)->hash), HASH_PARTS(term_of(ir, o->arguments)->hash),
        HASH_PARTS(term_of(ir, o->value)->hash));
    OperationId id = {map_intern(&ir->operation_by_hash, operation.hash, ir->operations.count)};
    if (id.index == ir->operations.count) VECTOR_PUSH(&ir->operations, operation);
    return id;
}

bool operation_literal(const Ir *ir, const Operation *operation, uint32_t position,
                       double *number) {
    if (position >= term_count(ir, operation->arguments)) return false;
    const Term *argument = term_of(ir, term_child(ir, operation->arguments, position));
    *number = argument->number;
    return argument->kind == TERM_NUMBER;
}

Operation operation_grouped_like(const Operation *model, OperatorKind kind) {
    return (Operation){.kind = kind,
                       .grouping = model->grouping,
                       .keys = model->keys,
                       .item_grouping = model->item_grouping,
                       .extra_keys = model->extra_keys};
}

uint8_t operation_term_traits(const Ir *ir, const Operation *operation) {
    return term_of(ir, operation->predicate)->traits | term_of(ir, operation->keys)->traits |
           term_of(ir, operation->extra_keys)->traits | term_of(ir, operation->arguments)->traits |
           term_of(ir, operation->value)->traits;
}

const char *operator_name(OperatorKind kind) {
    static const char *const names[OPERATOR_KIND_COUNT] = {
        [OPERATOR_SCAN] = "Scan",
        [OPERATOR_TIME_SHIFT] = "TimeShift",
        [OPERATOR_TIME_RANGE] = "TimeRange",
        [OPERATOR_SUBQUERY] = "PromqlSubquery",
        [OPERATOR_FILTER] = "Filter",
        [OPERATOR_PROJECT] = "Project",
        [OPERATOR_AGGREGATE] = "Aggregate",
        [OPERATOR_JOIN] = "BinaryOp",
        [OPERATOR_CALL] = "Call",
        [OPERATOR_SUMMARY_BUILD] = "SummaryAgg",
        [OPERATOR_WINDOW_CHAIN] = "SummaryTumblingWindowChain",
        [OPERATOR_SUMMARY_MERGE] = "SummaryMerge",
        [OPERATOR_SUMMARY_ESTIMATE] = "SummaryEstimate",
        [OPERATOR_SELECT] = "Project",
        [OPERATOR_MEASURES] = "Aggregate",
        [OPERATOR_ZIP] = "Zip",
        [OPERATOR_TABLE_JOIN] = "Join",
        [OPERATOR_SET] = "SetOperation",
        [OPERATOR_SORT] = "Sort",
        [OPERATOR_LIMIT] = "Limit",
        [OPERATOR_WINDOW] = "Window",
        [OPERATOR_VALUES] = "Values",
        [OPERATOR_WHOLE_WINDOWS] = "WholeWindows",
        [OPERATOR_RANGE_END] = "RangeEnd",
        [OPERATOR_FUSED_AGGREGATE] = "FusedAggregate",
        [OPERATOR_STEPS] = "PromqlSubquery",
        [OPERATOR_FUSED_FILTER] = "FusedFilter",
    };
    return names[kind];
}
