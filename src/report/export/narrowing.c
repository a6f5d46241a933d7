/* A selector that would match new series gets a matcher that leaves out just their names.
 *   before: count by (__name__) ({__name__=~".+"})
 *   after:  count by (__name__) ({__name__=~".+", __name__!~"job:a:sum_1|job:b:sum_2"}) */
#include "report/export/export.h"

#include "frontend/promql/promql.h"

typedef struct {
    Export *export;
    Text *patterns; /* per open selector */
    Ir ir;
    Arena nodes;
} Narrower;

static bool narrow_tree(Narrower *narrower, Node *node) {
    Ir *ir = &narrower->ir;
    bool is_narrowed = false;
    for (uint32_t i = 0; i < node->input_count; i++)
        is_narrowed |= narrow_tree(narrower, node->inputs[i]);
    uint32_t number = open_selector_number(&narrower->export->open_selectors, ir, node->operation);
    if (number == NO_INDEX || !narrower->patterns[number].length) return is_narrowed;

    const Text *pattern = &narrower->patterns[number];
    Symbol label = symbol_intern(&ir->symbols, METRIC_NAME_LABEL, strlen(METRIC_NAME_LABEL));
    Symbol names = symbol_intern(&ir->symbols, pattern->bytes, pattern->length);
    TermId sides[2] = {ir_column(ir, label)};
    sides[1] = ir_string(ir, names);
    TermId test = ir_call(ir, FUNCTION_LABEL_NOT_MATCHES, sides, 2);
    Operation scan = *operation_of(ir, node->operation);
    scan.predicate = set_union(ir, scan.predicate, ir_set(ir, &test, 1));
    node->operation = ir_operation(ir, scan);
    return true;
}

/* NULL if it needs no change. */
static const char *narrowed(Narrower *narrower, const char *expression) {
    arena_reset(&narrower->nodes);
    PromqlError unused;
    Node *tree =
        promql_lower(&narrower->ir, &narrower->nodes, expression, (PromqlRequest){0}, &unused);
    if (!tree || !narrow_tree(narrower, tree)) return NULL;
    return expression_text(&narrower->ir, tree, &narrower->export->arena);
}

static void narrow_rule(Narrower *narrower, RulePlace place) {
    Export *export = narrower->export;
    const Query *query = query_at(export->rules, place);
    if (query->status != QUERY_PLANNED) return;
    const char **edit = &export->edits[place.group].expressions[place.position];
    const char *expression = narrowed(narrower, *edit ? *edit : query->text);
    if (!expression) return;
    *edit = expression;
    VECTOR_PUSH(&export->narrowed, query->id);
}

static void narrow_all(Narrower *narrower) {
    Export *export = narrower->export;
    ir_init(&narrower->ir);
    for (uint32_t i = 0; i < export->changes.count; i++) {
        Change *change = export->changes.items[i];
        const char *expression = change->expression ? narrowed(narrower, change->expression) : NULL;
        if (expression) change->expression = expression;
    }
    for (uint32_t group = 0; group < export->rules->groups.count; group++)
        for (uint32_t i = 0; i < export->rules->groups.items[group].rules.count; i++)
            narrow_rule(narrower, (RulePlace){group, i});
    ir_free(&narrower->ir);
    arena_free(&narrower->nodes);
}

void narrow_open_selectors(Export *export) {
    uint32_t count = export->open_selectors.items.count;
    Narrower narrower = {.export = export, .patterns = ALLOCATE(Text, count)};
    bool is_needed = false;
    /* In the order of the files, which estimates do not change. A new name needs no escapes. */
    for (uint32_t group = 0; group < export->rules->groups.count; group++)
        for (uint32_t i = 0; i < export->edits[group].new_rules.count; i++) {
            const Change *change = export->edits[group].new_rules.items[i];
            for (uint32_t j = 0; j < change->onlookers.count; j++) {
                Text *pattern = &narrower.patterns[change->onlookers.items[j]];
                text_format(pattern, "%s%s", pattern->length ? "|" : "", change->name);
                is_needed = true;
            }
        }
    if (is_needed) narrow_all(&narrower);
    for (uint32_t i = 0; i < count; i++) text_free(&narrower.patterns[i]);
    free(narrower.patterns);
}
