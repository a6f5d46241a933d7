#include "replay/promql/scene.h"

#include "ir/properties.h"
#include "replay/operators.h"

#include <math.h>

static SceneLabel *add_label(Scene *scene, Symbol name) {
    uint32_t index =
        map_intern(&scene->label_by_name, map_key(name.index, 0, 0, 0), scene->labels.count);
    if (index == scene->labels.count) VECTOR_PUSH(&scene->labels, (SceneLabel){.name = name});
    return &scene->labels.items[index];
}

static void add_labels(Scene *scene, const Ir *ir, TermId names, bool are_items) {
    for (uint32_t i = 0; i < term_count(ir, names); i++)
        add_label(scene, term_of(ir, term_child(ir, names, i))->symbol)->is_item |= are_items;
}

static void add_test(Scene *scene, const Ir *ir, TermId test) {
    SceneLabel *label = add_label(scene, term_of(ir, test_label(ir, test))->symbol);
    Function function = term_of(ir, test)->function;
    if (function != FUNCTION_LABEL_EQUAL && function != FUNCTION_LABEL_MATCHES) return;
    for (uint32_t i = 0; i < label->wishes.count; i++)
        if (SAME_ID(label->wishes.items[i], test)) return;
    VECTOR_PUSH(&label->wishes, test);
}

static void add_selection(Scene *scene, const Ir *ir, Selection selection) {
    for (uint32_t i = 0; i < term_count(ir, selection.tests); i++)
        add_test(scene, ir, term_child(ir, selection.tests, i));
    VECTOR_PUSH(&scene->selections, selection);
}

static void add_thresholds(Selection *above, const Ir *ir, TermId operands) {
    for (uint32_t i = 0; i < term_count(ir, operands); i++) {
        const Term *operand = term_of(ir, term_child(ir, operands, i));
        if (operand->kind != TERM_NUMBER || !(fabs(operand->number) < 1e100)) continue;
        memmove(above->thresholds + 1, above->thresholds, (MOST_THRESHOLDS - 1) * sizeof(double));
        above->thresholds[0] = operand->number;
        above->threshold_count = MIN(above->threshold_count + 1, MOST_THRESHOLDS);
    }
}

/* In `x / 100 > 80`, x should lie near 8000. */
static void undo_scaling(Selection *above, const Ir *ir, const Operation *project) {
    bool divides = project->function == FUNCTION_DIVIDE;
    double factor;
    if ((!divides && project->function != FUNCTION_MULTIPLY) ||
        !(operation_literal(ir, project, 1, &factor) ||
          (!divides && operation_literal(ir, project, 0, &factor))) ||
        !(fabs(factor) > 1e-12 && fabs(factor) < 1e12))
        return;
    for (uint32_t i = 0; i < above->threshold_count; i++)
        above->thresholds[i] *= divides ? factor : 1 / factor;
}

/* A value should match the pattern, or the labels that are made of it would all be missing. */
static void add_relabelling(Scene *scene, Ir *ir, const Operation *call) {
    bool replaces = call->function == FUNCTION_LABEL_REPLACE;
    for (uint32_t i = 3; i < (replaces ? 4 : term_count(ir, call->arguments)); i++) {
        Symbol source = term_of(ir, term_child(ir, call->arguments, i))->symbol;
        if (!source.index) continue;
        add_label(scene, source);
        if (!replaces) continue;
        TermId operands[] = {ir_column(ir, source), term_child(ir, call->arguments, 4)};
        add_test(scene, ir, ir_call(ir, FUNCTION_LABEL_MATCHES, operands, 2));
    }
}

static bool reads_time(const Step *step) {
    for (uint32_t i = 0; i < step->input_count; i++)
        if (step->inputs[i]->operation.function == FUNCTION_TIME) return true;
    return false;
}

/* `above` has what the steps above this one ask for. */
static void add_step(Scene *scene, Ir *ir, const Step *step, Selection above) {
    const Operation *operation = &step->operation;
    Function function = operation->function;
    add_labels(scene, ir, operation->keys, false);
    add_labels(scene, ir, operation->extra_keys, false);
    for (uint32_t i = 0;
         operation->grouping == GROUPING_WITHOUT && i < term_count(ir, operation->keys); i++)
        add_label(scene, term_of(ir, term_child(ir, operation->keys, i))->symbol)->is_dropped =
            true;
    if (operation->kind == OPERATOR_PROJECT) undo_scaling(&above, ir, operation);
    if (operation->kind == OPERATOR_SCAN) {
        above.source = operation->source;
        above.tests = operation->predicate;
        add_selection(scene, ir, above);
    }
    if (operation->kind == OPERATOR_FILTER)
        add_thresholds(&above, ir, term_child(ir, operation->predicate, 0));
    if (function == FUNCTION_LABEL_REPLACE || function == FUNCTION_LABEL_JOIN)
        add_relabelling(scene, ir, operation);
    above.is_counter |= function == FUNCTION_RATE || function == FUNCTION_INCREASE ||
                        function == FUNCTION_IRATE || function == FUNCTION_RESETS;
    above.has_buckets |=
        function == FUNCTION_HISTOGRAM_QUANTILE || function == FUNCTION_HISTOGRAM_FRACTION;
    above.must_be_missing |= function == FUNCTION_ABSENT || function == FUNCTION_ABSENT_OVER_TIME;
    above.is_compared_with_time |= reads_time(step);
    for (uint32_t i = 0; i < step->input_count; i++) {
        above.must_be_missing |= function == FUNCTION_UNLESS && i == 1;
        add_step(scene, ir, step->inputs[i], above);
    }
}

static bool has_selection(const Scene *scene, Symbol source, TermId tests) {
    for (uint32_t i = 0; i < scene->selections.count; i++)
        if (SAME_ID(scene->selections.items[i].source, source) &&
            SAME_ID(scene->selections.items[i].tests, tests))
            return true;
    return false;
}

/* The plan may read other selections than the query does, and group more finely. */
static void add_planned_step(Scene *scene, const Ir *ir, const Step *step) {
    const Operation *operation = &step->operation;
    const Family *family = step_gives_states(step) ? family_of(operation->family) : NULL;
    bool is_sketch = family && family_is_sketch(family) && operation->grouping;
    add_labels(scene, ir, operation->keys, is_sketch && family->shared_by_groups);
    add_labels(scene, ir, operation->extra_keys, is_sketch);
    scene->sketches_span_series |= is_sketch && operation->grouping != GROUPING_SERIES;
    if (operation->kind != OPERATOR_SCAN ||
        has_selection(scene, operation->source, operation->predicate))
        return;
    Selection selection = {0};
    for (uint32_t i = 0; i < scene->selections.count; i++)
        if (SAME_ID(scene->selections.items[i].source, operation->source))
            selection = scene->selections.items[i];
    selection.source = operation->source;
    selection.tests = operation->predicate;
    selection.is_planned = true;
    add_selection(scene, ir, selection);
}

Scene scene_of(Store *store, const Program *queries, const Program *planned) {
    Scene scene = {0};
    for (uint32_t i = 0; i < queries->outputs.count; i++)
        if (queries->outputs.items[i].step)
            add_step(&scene, store->ir, queries->outputs.items[i].step, (Selection){0});
    for (uint32_t i = 0; planned && i < planned->steps.count; i++)
        add_planned_step(&scene, store->ir, planned->steps.items[i]);
    add_label(&scene, store_symbol(store, "instance"));
    return scene;
}

void scene_free(Scene *scene) {
    for (uint32_t i = 0; i < scene->labels.count; i++) VECTOR_FREE(&scene->labels.items[i].wishes);
    VECTOR_FREE(&scene->labels);
    VECTOR_FREE(&scene->selections);
    map_free(&scene->label_by_name);
}
