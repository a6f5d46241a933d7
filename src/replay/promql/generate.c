/* Chooses the series of a round.
 *
 * An entity, such as a pod, has one value for each label that the queries name. Each selector gets
 * a series for each entity, changed only as far as its tests demand, so that joins find partners.
 * Beside those stand near misses, which fail just one test. */
#include "ir/properties.h"
#include "replay/promql/patterns.h"
#include "replay/promql/scene.h"

#include <math.h>

enum {
    SAMPLES_PER_SPAN = 12,
    MOST_ROWS = 40000, /* of a source in one round */
    USUAL_SKETCHED_ROWS = 30000,
    MOST_SKETCHED_ROWS = 400000,
    MOST_EVEN_ROWS = 1000000,
    MOST_ENTITIES = 3000,
    EVEN_ENTITIES = 200,
    TRIES_FOR_A_VALUE = 12,
};

/* Rounds take turns, since no one kind of data suits every query. */
typedef enum {
    STYLE_CROWDED, /* entities share values, so that groups have several series */
    STYLE_UNIQUE,  /* they share none, as the "one" side of a join needs */
    STYLE_BARE,    /* few of them, some labels left out, and no near misses */
} Style;

typedef struct {
    uint32_t key;
    Course course;
    const SourceNeed *need;
} Series;

typedef struct {
    Replay *replay;
    Store *store;
    DataRequest *request;
    Scene scene;
    Style style;
    uint64_t seed;
    VECTOR(Series) series;
    Map seen; /* series, and the values that stated counts limit */
    Map tally_by_key;
    IndexVector tallies;
    Text scratch;
} Generator;

/* The same for the same words, throughout the round. */
static Random random_for(const Generator *generator, uint64_t a, uint64_t b, uint64_t c) {
    return (Random){HASH_WORDS(generator->seed, a, b, c).low};
}

static const char *text_of(const Generator *generator, Symbol symbol) {
    return symbol_text(&generator->replay->ir.symbols, symbol);
}

static ResolvedSource facts_of(const Generator *generator, Symbol source) {
    return facts_resolve(&generator->replay->workload->facts, text_of(generator, source));
}

/* ---- Label values ---- */

static Symbol plain_value(Generator *generator, uint32_t number) {
    char text[16];
    snprintf(text, sizeof text, "v%u", number);
    return store_symbol(generator->store, text);
}

/* A value that the test's own text or pattern matches, whether the test wants that or not. */
static Symbol example_for(Generator *generator, TermId test, uint32_t number, Random *random) {
    const Ir *ir = &generator->replay->ir;
    Function function = term_of(ir, test)->function;
    if (function == FUNCTION_LABEL_EQUAL || function == FUNCTION_LABEL_NOT_EQUAL)
        return test_value(ir, test);
    Symbol filler = plain_value(generator, number);
    text_clear(&generator->scratch);
    pattern_add_example(text_of(generator, test_value(ir, test)), text_of(generator, filler),
                        random, &generator->scratch);
    return symbol_intern(&generator->replay->ir.symbols, text_string(&generator->scratch),
                         generator->scratch.length);
}

static double stated_values(const Generator *generator, const SourceFacts *facts, Symbol label) {
    for (uint32_t i = 0; i < facts->label_set_count; i++)
        if (facts->label_sets[i].label_count == 1 &&
            strcmp(facts->label_sets[i].labels[0], text_of(generator, label)) == 0)
            return facts->label_sets[i].distinct_values;
    return INFINITY;
}

/* How many values the label takes. When work is measured, its count shrinks by the same power as
 * that of the series, so that products of counts keep their meaning. */
static uint32_t value_count(const Generator *generator, const SceneLabel *label, Symbol source,
                            uint32_t entities) {
    SourceFacts facts = facts_of(generator, source).stated;
    double stated = stated_values(generator, &facts, label->name);
    bool is_last = label == &VECTOR_LAST(&generator->scene.labels);
    if (generator->request->is_even && isfinite(stated) && facts.series_count > entities)
        return (uint32_t)ceil(pow(stated, log(entities) / log(facts.series_count)));
    if (generator->request->is_even) return (uint32_t)fmin(stated, is_last ? entities : 8);
    if (generator->style != STYLE_CROWDED || label->is_item || is_last)
        return (uint32_t)fmin(stated, UINT32_MAX);
    Random random = random_for(generator, label->name.index, 0, 0);
    return (uint32_t)fmin(stated, 2 + random_below(&random, 2));
}

static Symbol usual_value(Generator *generator, const SceneLabel *label, uint32_t entity,
                          uint32_t count) {
    Random random = random_for(generator, label->name.index, entity, 1);
    uint32_t number = count > entity ? entity : random_below(&random, count);
    uint32_t wishes = label->wishes.count;
    if (generator->request->is_even)
        return number < wishes
                   ? example_for(generator, label->wishes.items[number], number, &random)
                   : plain_value(generator, number);
    bool is_crowded = generator->style == STYLE_CROWDED;
    if (wishes && !(is_crowded && random_below(&random, 3) == 0))
        return example_for(generator, label->wishes.items[random_below(&random, wishes)], number,
                           &random);
    return is_crowded && random_below(&random, 12) == 0 ? (Symbol){0}
                                                        : plain_value(generator, number);
}

static uint32_t key_of_entity(Generator *generator, const Selection *selection, uint32_t entity,
                              uint32_t entities) {
    Store *store = generator->store;
    labels_begin(store, 0);
    for (uint32_t i = 0; i < generator->scene.labels.count; i++) {
        const SceneLabel *label = &generator->scene.labels.items[i];
        Random random = random_for(generator, label->name.index, selection->source.index, 2);
        bool is_last = i + 1 == generator->scene.labels.count;
        if (generator->style == STYLE_BARE && label->is_dropped && random_below(&random, 8))
            continue;
        if (generator->style == STYLE_BARE && generator->request->round > 3 &&
            random_below(&random, is_last ? 2 : 6) == 0)
            continue;
        uint32_t count = value_count(generator, label, selection->source, entities);
        if (!SAME_ID(label->name, store->le))
            labels_set(store, label->name, usual_value(generator, label, entity, count));
    }
    if (selection->source.index) labels_set(store, store->metric_name, selection->source);
    uint32_t key = labels_finish(store);
    if (label_value(store, key, store->metric_name).index) return key;
    return key_with(store, key, store->metric_name, plain_value(generator, entity));
}

static Symbol label_of(const Ir *ir, TermId test) {
    return term_of(ir, test_label(ir, test))->symbol;
}

/* Changes the test's label until the test gives `outcome`, if some value does that. */
static uint32_t key_for_outcome(Generator *generator, uint32_t key, TermId test, bool outcome,
                                uint32_t entity) {
    Store *store = generator->store;
    Symbol label = label_of(store->ir, test), value = label_value(store, key, label);
    Random random = random_for(generator, test.index, entity, 3);
    for (int i = 0; i < TRIES_FOR_A_VALUE && value_passes_test(store, value, test) != outcome;
         i++) {
        uint32_t choice = random_below(&random, 4);
        value = choice == 0   ? (Symbol){0}
                : choice == 1 ? plain_value(generator, entity)
                              : example_for(generator, test, entity, &random);
    }
    if (value_passes_test(store, value, test) != outcome)
        value = plain_value(generator, entity + 1);
    return key_with(store, key, label, value);
}

static uint32_t key_that_passes(Generator *generator, uint32_t key, TermId tests, uint32_t entity) {
    const Ir *ir = &generator->replay->ir;
    /* Tests of one label can undo each other, so there are several turns. */
    for (uint32_t turn = 0; turn < 4 && !key_passes_tests(generator->store, key, tests); turn++)
        for (uint32_t i = 0; i < term_count(ir, tests); i++)
            key = key_for_outcome(generator, key, term_child(ir, tests, i), true,
                                  entity + turn * MOST_ENTITIES);
    return key;
}

/* ---- Series ---- */

static uint32_t *tally_of(Generator *generator, Symbol source, uint32_t which) {
    uint32_t index = map_intern(&generator->tally_by_key, map_key(source.index, which, 0, 0),
                                generator->tallies.count);
    if (index == generator->tallies.count) VECTOR_PUSH(&generator->tallies, 0);
    return &generator->tallies.items[index];
}

static Hash values_in(Generator *generator, uint32_t key, Symbol source, const LabelFacts *set,
                      uint32_t which) {
    Hash hash = map_key(source.index, which, 0, 1);
    for (uint32_t i = 0; i < set->label_count; i++) {
        Symbol value =
            label_value(generator->store, key, store_symbol(generator->store, set->labels[i]));
        hash = HASH_WORDS(HASH_PARTS(hash), value.index);
    }
    return hash;
}

/* Counts the series in, unless it is there already or a stated count forbids it. */
static bool admit(Generator *generator, uint32_t key, Symbol source, const SourceFacts *facts) {
    if (map_find(&generator->seen, map_key(key, 0, 0, 0)) != NO_INDEX) return false;
    if (facts->series_count > 0 && !facts->series_count_is_partial &&
        *tally_of(generator, source, NO_INDEX) >= facts->series_count)
        return false;
    for (uint32_t i = 0; i < facts->label_set_count; i++)
        if (map_find(&generator->seen,
                     values_in(generator, key, source, &facts->label_sets[i], i)) == NO_INDEX &&
            *tally_of(generator, source, i) >= facts->label_sets[i].distinct_values)
            return false;
    for (uint32_t i = 0; i < facts->label_set_count; i++) {
        uint32_t known = generator->seen.count;
        map_intern(&generator->seen, values_in(generator, key, source, &facts->label_sets[i], i),
                   0);
        *tally_of(generator, source, i) += generator->seen.count - known;
    }
    ++*tally_of(generator, source, NO_INDEX);
    map_intern(&generator->seen, map_key(key, 0, 0, 0), 0);
    return true;
}

/* The planner takes a recorded metric's sign from its rule, and one sign suits any rule. */
static Sign sign_of(const Generator *generator, Symbol source, const ResolvedSource *facts) {
    const Workload *workload = generator->replay->workload;
    for (uint32_t i = 0; facts->value_sign == SIGN_UNKNOWN && i < workload->queries.count; i++) {
        const char *name = workload->queries.items[i].recorded_as;
        if (name && strcmp(name, text_of(generator, source)) == 0) return SIGN_NON_NEGATIVE;
    }
    return facts->value_sign;
}

static void add_series(Generator *generator, uint32_t key, Course course, const SourceNeed *need) {
    Store *store = generator->store;
    Symbol source = label_value(store, key, store->metric_name);
    ResolvedSource facts = facts_of(generator, source);
    if (!source.index || !admit(generator, key, source, &facts.stated)) return;
    course.sign = need->sketch_rows ? sign_of(generator, source, &facts) : facts.value_sign;
    course.is_counter |= facts.stated.type == SOURCE_COUNTER;
    VECTOR_PUSH(&generator->series, (Series){key, course, need});
}

static void add_bucket(Generator *generator, uint32_t key, Symbol le, Course course,
                       const SourceNeed *need) {
    Random random = {course.seed};
    double bound = strtod(text_of(generator, le), NULL);
    double median = pow(10, 4 * random_fraction(&random) - 2);
    if (course.selection->threshold_count && random_below(&random, 2))
        median = fabs(course.selection->thresholds[0]) + 1e-9;
    course.share = isinf(bound) ? 1 : fabs(bound) / (fabs(bound) + median);
    add_series(generator, key_with(generator->store, key, generator->store->le, le), course, need);
}

/* A series, or the buckets of a histogram: one has a bound above the query's threshold. */
static void add_family(Generator *generator, const Selection *selection, uint32_t key,
                       bool is_extreme, const SourceNeed *need) {
    Store *store = generator->store;
    Course course = {selection, .share = 1, .is_extreme = is_extreme,
                     .is_sketched = need->sketch_rows > 0, .is_counter = selection->is_counter};
    course.seed = random_for(generator, key_with(store, key, store->le, (Symbol){0}), 0, 4).state;
    Symbol le = label_value(store, key, store->le);
    if (le.index) add_bucket(generator, key, le, course, need);
    if (!selection->has_buckets &&
        !string_ends_with(text_of(generator, selection->source), "_bucket")) {
        if (!le.index) add_series(generator, key, course, need);
        return;
    }
    char above[32];
    snprintf(above, sizeof above, "%g",
             selection->threshold_count ? 4 * fabs(selection->thresholds[0]) + 2 : 5);
    const char *bounds[] = {"+Inf", "0.1", "1", above};
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        add_bucket(generator, key, store_symbol(store, bounds[i]), course, need);
}

static uint32_t entity_count(Generator *generator, const Selection *selection,
                             const SourceNeed *need) {
    Random random = random_for(generator, 0, 0, 5);
    if (generator->request->is_even) {
        double stated = facts_of(generator, selection->source).stated.series_count;
        return stated > 0 ? (uint32_t)fmin(stated, EVEN_ENTITIES) : EVEN_ENTITIES;
    }
    if (need->sketch_rows && generator->scene.sketches_span_series &&
        generator->style == STYLE_CROWDED)
        return MIN(need->sketch_rows, MOST_ENTITIES);
    if (generator->style == STYLE_BARE) return 1 + random_below(&random, 2);
    if (need->sketch_rows) return MIN(MAX(USUAL_SKETCHED_ROWS / need->sketch_rows, 1), 24);
    return generator->style == STYLE_UNIQUE ? 4 : 7;
}

static void add_selection(Generator *generator, const Selection *selection,
                          const SourceNeed *need) {
    const Ir *ir = &generator->replay->ir;
    bool is_even = generator->request->is_even;
    Random random = random_for(generator, selection->source.index, selection->tests.index, 6);
    if (selection->is_planned && (is_even || generator->style == STYLE_BARE)) return;
    uint32_t entities = entity_count(generator, selection, need),
             tests = term_count(ir, selection->tests);
    bool is_missing = selection->must_be_missing && !is_even && random_below(&random, 3) > 0;
    for (uint32_t entity = 0; entity < entities && !is_missing; entity++) {
        uint32_t key = key_of_entity(generator, selection, entity, entities);
        if (!is_even || !entity) key = key_that_passes(generator, key, selection->tests, entity);
        if (is_even || !entity || random_below(&random, 8))
            add_family(generator, selection, key, false, need);
        /* Early, so that they find room under the stated counts. */
        if (entity > 1 || is_even || generator->style == STYLE_BARE) continue;
        for (uint32_t i = 0; i < tests; i++) {
            uint32_t other = entities + entity * tests + i;
            uint32_t twin =
                generator->style == STYLE_CROWDED && !entity
                    ? key
                    : key_that_passes(generator,
                                      key_of_entity(generator, selection, other, entities),
                                      selection->tests, other);
            twin =
                key_for_outcome(generator, twin, term_child(ir, selection->tests, i), false, other);
            add_family(generator, selection, twin, true, need);
        }
    }
}

/* ---- Samples ---- */

/* No range then holds more weight than the facts state. */
static void keep_within_norms(const SourceFacts *facts, DataSource *source) {
    double limit = fmin(facts->has_l1_norm ? facts->l1_norm : INFINITY,
                        facts->has_l2_norm ? facts->l2_norm : INFINITY);
    double total = 0;
    for (uint32_t i = 0; isfinite(limit) && i < source->rows.count; i++)
        total += fabs(source->rows.items[i].value);
    for (uint32_t i = 0; isfinite(total) && total > limit && i < source->rows.count; i++)
        source->rows.items[i].value *= limit / total;
}

static void add_all_samples(Generator *generator, const SourceNeed *need, Dataset *data) {
    uint32_t series_count = 0;
    for (uint32_t i = 0; i < generator->series.count; i++)
        series_count +=
            generator->series.items[i].need == need && !is_thin(generator->series.items[i].course);
    series_count = MAX(series_count, 1);
    DataRequest *request = generator->request;
    uint32_t rows = request->is_even    ? MOST_EVEN_ROWS / request->sources.count
                    : need->sketch_rows ? MOST_SKETCHED_ROWS
                                        : MOST_ROWS;
    /* Late rounds come only if the query gave little, which may be for want of samples to count. */
    uint32_t per_span = !need->sketch_rows ? (uint32_t)SAMPLES_PER_SPAN << request->round / 8 % 6
                        : generator->scene.sketches_span_series
                            ? need->sketch_rows / series_count + 2
                            : need->sketch_rows;
    IntegerVector times = data_times(request, need, per_span, rows / series_count + 1);
    Store *store = generator->store;
    for (uint32_t i = 0; i < generator->series.count; i++) {
        const Series *series = &generator->series.items[i];
        if (series->need == need)
            add_samples(request, series->key, series->course, &times,
                        dataset_source(data, label_value(store, series->key, store->metric_name)));
    }
    VECTOR_FREE(&times);
}

void promql_generate(Replay *replay, const Program *queries, DataRequest *request, Dataset *data) {
    static const Style styles[] = {STYLE_CROWDED, STYLE_UNIQUE, STYLE_CROWDED, STYLE_BARE};
    Generator generator = {replay,
                           replay->store,
                           request,
                           scene_of(replay->store, queries, &request->planned),
                           styles[request->round % COUNT_OF(styles)],
                           random_next(&request->random),
                           .scratch = {0}};
    for (uint32_t i = 0; i < generator.scene.selections.count; i++)
        for (uint32_t j = 0; j < request->sources.count; j++)
            if (SAME_ID(request->sources.items[j].name, generator.scene.selections.items[i].source))
                add_selection(&generator, &generator.scene.selections.items[i],
                              &request->sources.items[j]);
    for (uint32_t i = 0; i < request->sources.count; i++)
        add_all_samples(&generator, &request->sources.items[i], data);
    for (uint32_t i = 0; i < data->sources.count; i++) {
        SourceFacts facts = facts_of(&generator, data->sources.items[i].name).stated;
        keep_within_norms(&facts, &data->sources.items[i]);
    }
    scene_free(&generator.scene);
    VECTOR_FREE(&generator.series);
    VECTOR_FREE(&generator.tallies);
    map_free(&generator.seen);
    map_free(&generator.tally_by_key);
    text_free(&generator.scratch);
}
