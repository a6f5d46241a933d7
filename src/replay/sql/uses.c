#include "replay/sql/uses.h"

#include "frontend/sql/names.h"

typedef struct {
    Store *store;
    Uses *uses;
    Evaluation evaluation;
    uint32_t query;
    Map seen;
} Finder;

FieldUse *shared_use(const Uses *uses, const Field *field) {
    FieldUse *use = &uses->fields[field->number];
    while (use->compared_with) use = use->compared_with;
    return use;
}

DatumKind used_kind(const Uses *uses, const Field *field) {
    return field->kind ? field->kind : shared_use(uses, field)->kind;
}

/* The first hint counts, but arithmetic is taken to be on numbers only until a time shows up. */
static void want_kind(const Finder *finder, const Field *field, DatumKind kind) {
    if (!field || kind <= DATUM_ERROR || kind >= DATUM_INTERVAL) return;
    FieldUse *use = shared_use(finder->uses, field);
    if (!use->kind || (use->kind == DATUM_NUMBER && kind >= DATUM_DATE)) use->kind = kind;
}

static Expression *through_outer(const Finder *finder, Expression *expression) {
    bool is_outer = expression->kind == EXPRESSION_OUTER;
    return is_outer && resolve_outer(finder->store, expression) ? expression->in_outer_row
                                                                : expression;
}

static bool is_constant(const Expression *expression) {
    return !expression->end_column && !expression->reads_outer;
}

static Function function_of(const Finder *finder, const Expression *expression) {
    return expression->kind == EXPRESSION_CALL
               ? term_of(&finder->store->replay->ir, expression->term)->function
               : FUNCTION_NONE;
}

/* The field whose values an expression gives, more or less: `lower(name)` gives those of name. */
static Field *field_behind(const Finder *finder, Expression *expression) {
    static const char *const passing[] = {"lower", "upper",      "substring", "substr", "left",
                                          "btrim", SQL_COALESCE, "nullif",    "abs",    "only_if"};
    expression = through_outer(finder, expression);
    for (size_t i = 0; expression->kind == EXPRESSION_CALL && i < COUNT_OF(passing); i++)
        if (strcmp(expression->scalar->name, passing[i]) == 0)
            return field_behind(finder, expression->operands.items[0]);
    return expression->field;
}

/* A text that is like the pattern. */
static Datum instance_of(Pool *pool, const char *pattern) {
    Text text = {0};
    for (; *pattern; pattern++) {
        if (*pattern == '\\' && pattern[1])
            text_add_char(&text, *++pattern);
        else if (*pattern != '%')
            text_add_char(&text, *pattern == '_' ? 'x' : *pattern);
    }
    return datum_from_text(pool, &text);
}

static void add_literal(const Finder *finder, const Field *field, Datum value, bool is_bound) {
    for (uint32_t i = 0; value.kind == DATUM_ARRAY && i < value.count; i++)
        add_literal(finder, field, value.items[i], is_bound);
    if (value.kind <= DATUM_ERROR || value.kind >= DATUM_INTERVAL) return;
    VECTOR_PUSH(&finder->uses->fields[field->number].literals,
                (Literal){value, finder->query, is_bound});
}

static void compare(const Finder *finder, const Field *one, const Field *other, bool joins) {
    finder->uses->fields[one->number].is_joined |= joins;
    finder->uses->fields[other->number].is_joined |= joins;
    FieldUse *kept = shared_use(finder->uses, one), *joined = shared_use(finder->uses, other);
    if (kept != joined) joined->compared_with = kept;
    want_kind(finder, one, joined->kind);
}

static void note_test(const Finder *finder, const Expression *test) {
    Function function = function_of(finder, test);
    const char *name = test->scalar->name;
    bool is_pattern = strstr(name, "LIKE") || strstr(name, "~~");
    bool is_bound = *name == '>' || (*name == '<' && name[1] != '>');
    if (!is_pattern && !is_bound && !strchr("=<", *name) && !strstr(name, "IN") &&
        !strstr(name, "with") && !strstr(name, "With") && strcmp(name, "nullif") != 0)
        return;
    Field *fields[2];
    for (uint32_t side = 0; side < 2; side++) {
        Expression *other = test->operands.items[!side];
        fields[side] = field_behind(finder, test->operands.items[side]);
        if (!fields[side] || !is_constant(other)) continue;
        Datum value = evaluate(&finder->evaluation, other, NULL);
        if (is_pattern && value.kind == DATUM_TEXT)
            value = instance_of(&finder->store->values, value.text);
        add_literal(finder, fields[side], value, is_bound);
    }
    if (!fields[0] || !fields[1]) return;
    /* A test of a measure, as in `price = (SELECT min(price) ...)`, joins nothing. */
    compare(finder, fields[0], fields[1], function == FUNCTION_EQUAL && !test->reads_measure);
}

static void note_divisor(const Finder *finder, const Expression *divisor) {
    if (divisor->field) finder->uses->fields[divisor->field->number].is_divisor = true;
    for (uint32_t i = 0; i < divisor->operands.count; i++)
        note_divisor(finder, divisor->operands.items[i]);
}

/* What an operand of arithmetic must be, going by the other. */
static DatumKind kind_beside(const Finder *finder, Function function, Expression *other) {
    if (function > FUNCTION_SUBTRACT) return DATUM_NUMBER;
    if (!is_constant(other)) {
        const Field *field = field_behind(finder, other);
        DatumKind kind = field ? used_kind(finder->uses, field) : DATUM_NULL;
        return kind == DATUM_TIME ? kind : DATUM_NUMBER;
    }
    return datum_is_numeric(evaluate(&finder->evaluation, other, NULL)) ? DATUM_NUMBER : DATUM_TIME;
}

static DatumKind kind_of_operand(const Finder *finder, const Expression *call, uint32_t position) {
    if (!call->scalar) return DATUM_BOOLEAN;
    Function function = function_of(finder, call);
    const char *name = call->scalar->name;
    if (function == FUNCTION_NEGATE) return DATUM_NUMBER;
    if (function >= FUNCTION_ADD && function <= FUNCTION_MODULO)
        return kind_beside(finder, function, call->operands.items[!position]);
    if (position && (strcmp(name, "extract") == 0 || strcmp(name, "date_part") == 0))
        return DATUM_TIME;
    if (strcmp(name, SQL_CAST) == 0 && !position) {
        Datum type = call->operands.items[1]->value;
        DatumKind kind = type.kind == DATUM_TEXT ? scalar_kind_of_type(type.text) : DATUM_NULL;
        return kind == DATUM_TEXT ? DATUM_NULL : kind;
    }
    bool is_test = position % 2 == 0 && position + 1 < call->operands.count &&
                   (strcmp(name, SQL_CASE) == 0 || strcmp(name, "if") == 0);
    return is_test || (function == FUNCTION_ONLY_IF && position)
               ? DATUM_BOOLEAN
               : scalar_wanted_kind(call->scalar, position);
}

static void note_expression(const Finder *finder, Expression *expression, DatumKind wanted) {
    expression = through_outer(finder, expression);
    if (expression->field) finder->uses->fields[expression->field->number].is_read = true;
    want_kind(finder, field_behind(finder, expression), wanted);
    if (expression->scalar && expression->operands.count == 2) note_test(finder, expression);
    Function function = function_of(finder, expression);
    if (function == FUNCTION_DIVIDE || function == FUNCTION_MODULO)
        note_divisor(finder, expression->operands.items[1]);
    bool is_choice = expression->scalar && (strcmp(expression->scalar->name, SQL_CASE) == 0 ||
                                            strcmp(expression->scalar->name, "if") == 0);
    for (uint32_t i = 0; i < expression->operands.count; i++) {
        DatumKind kind = kind_of_operand(finder, expression, i);
        note_expression(finder, expression->operands.items[i], !kind && is_choice ? wanted : kind);
    }
}

static void note_all(const Finder *finder, Expressions expressions, DatumKind wanted) {
    for (uint32_t i = 0; i < expressions.count; i++)
        note_expression(finder, expressions.items[i], wanted);
}

static void note_keys(const Finder *finder, Expressions keys) {
    note_all(finder, keys, DATUM_NULL);
    for (uint32_t i = 0; i < keys.count; i++) {
        const Field *field = field_behind(finder, keys.items[i]);
        if (field) finder->uses->fields[field->number].is_key = true;
    }
}

static void note_measure(const Finder *finder, const Measure *measure) {
    for (uint32_t i = 0; i < measure->arguments.count; i++) {
        Expression *argument = measure->arguments.items[i];
        note_expression(finder, argument, i ? DATUM_NULL : measure_wanted_kind(measure));
        const Field *field = field_behind(finder, argument);
        if (!field) continue;
        finder->uses->fields[field->number].is_measured = true;
        finder->uses->fields[field->number].is_counted |= measure_counts_distinct(measure);
    }
    if (measure->filter) note_expression(finder, measure->filter, DATUM_BOOLEAN);
    note_all(finder, measure->order.keys, DATUM_NULL);
}

static void note_scan(const Finder *finder, const Step *scan, Pairing pairing) {
    TableUse *use =
        &finder->uses->tables[store_table(finder->store, scan->operation.source)->number];
    /* A plan may read more than its queries, but then their rows must still be the most. */
    if (!scan->id || !use->readings.count)
        VECTOR_PUSH(&use->readings, (Reading){finder->query, scan});
    use->pairing = MAX(use->pairing, pairing);
}

static void note_step(Finder *finder, const Step *step, Pairing pairing) {
    uint32_t fresh = finder->seen.count;
    if (map_intern(&finder->seen, map_key(step->number, pairing, 0, 0), fresh) != fresh) return;
    const Relation *relation = relation_of(step);
    OperatorKind kind = step->operation.kind;
    if (kind == OPERATOR_SCAN) note_scan(finder, step, pairing);
    if (kind == OPERATOR_TABLE_JOIN || kind == OPERATOR_WINDOW) pairing = MAX(pairing, PAIRED);
    if (kind == OPERATOR_TABLE_JOIN && relation_of(step->inputs[1])->reads_outer_row)
        pairing = CORRELATED;
    for (uint32_t i = 0; i < step->input_count; i++) {
        Enclosing scope = {.heading =
                               kind == OPERATOR_TABLE_JOIN && i ? input_heading(step, 0) : NULL};
        store_enter(finder->store, &scope);
        note_step(finder, step->inputs[i], pairing);
        store_leave(finder->store);
    }
    note_all(finder, relation->tests, DATUM_BOOLEAN);
    note_all(finder, relation->terms, DATUM_NULL);
    note_all(finder, relation->order.keys, DATUM_NULL);
    note_keys(finder, relation->keys);
    note_keys(finder, relation->items);
    if (relation->state_values && relation->state_values->field)
        finder->uses->fields[relation->state_values->field->number].is_measured = true;
    for (uint32_t i = 0; i < relation->measure_count; i++) {
        note_measure(finder, &relation->measures[i]);
        if (!relation->windows) continue;
        note_keys(finder, relation->windows[i].partition);
        note_all(finder, relation->windows[i].order.keys, DATUM_NULL);
    }
    for (uint32_t i = 0; kind == OPERATOR_SET && i < relation->heading.count; i++) {
        const Field *first = input_heading(step, 0)->columns[i].field;
        const Field *second = input_heading(step, 1)->columns[i].field;
        if (first && second)
            compare(finder, first, second, step->operation.function != FUNCTION_UNION_ALL);
    }
}

/* A text that is compared with a column of unknown type may spell a time. */
static DatumKind kind_of_literal(Pool *pool, Literal literal) {
    if (literal.value.kind == DATUM_INTEGER && literal.is_bound) return DATUM_NUMBER;
    if (literal.value.kind != DATUM_TEXT) return literal.value.kind;
    return datum_cast(pool, literal.value, DATUM_TIME).kind == DATUM_TIME ? DATUM_TIME : DATUM_TEXT;
}

/* Literals go to the use that compared fields share, and hint at their kind. */
static void share_literals(const Finder *finder) {
    for (Field field = {0}; field.number < finder->uses->field_count; field.number++) {
        FieldUse *use = &finder->uses->fields[field.number],
                 *shared = shared_use(finder->uses, &field);
        for (uint32_t i = 0; i < use->literals.count; i++) {
            want_kind(finder, &field,
                      kind_of_literal(&finder->store->values, use->literals.items[i]));
            if (shared != use) VECTOR_PUSH(&shared->literals, use->literals.items[i]);
        }
    }
}

static void note_program(Finder *finder, const Program *program) {
    for (finder->query = 0; finder->query < program->outputs.count; finder->query++) {
        const Step *root = program->outputs.items[finder->query].step;
        map_clear(&finder->seen);
        if (root) note_step(finder, root, UNPAIRED);
    }
}

Uses find_uses(Store *store, const Program *queries, const DataRequest *request) {
    Uses uses = {ALLOCATE(FieldUse, store->field_count), ALLOCATE(TableUse, store->tables.count),
                 store->field_count, store->tables.count};
    for (uint32_t i = 0; i < store->tables.count; i++)
        for (uint32_t j = 0; j < store->tables.items[i]->fields.count; j++) {
            const Field *field = store->tables.items[i]->fields.items[j];
            uses.fields[field->number].kind = field->kind;
        }
    Finder finder = {store, &uses, {store, NULL, request->latest_ms}, 0, {0}};
    note_program(&finder, queries);
    note_program(&finder, &request->planned);
    map_free(&finder.seen);
    share_literals(&finder);
    return uses;
}

void uses_free(Uses *uses) {
    for (uint32_t i = 0; i < uses->field_count; i++) VECTOR_FREE(&uses->fields[i].literals);
    for (uint32_t i = 0; i < uses->table_count; i++) VECTOR_FREE(&uses->tables[i].readings);
    free(uses->fields);
    free(uses->tables);
}
