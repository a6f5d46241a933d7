#include "replay/sql/measure.h"

#include "frontend/sql/names.h"

#include <math.h>
#include <strings.h>

/* One row's arguments. */
typedef struct {
    Datum value, other;
} Item;

typedef struct {
    const Evaluation *evaluation;
    const Measure *measure;
    Item *items; /* at least one */
    uint32_t count;
    int variant;
} Sample;

enum {
    OF_NUMBERS = 1 << 0,
    IS_FRACTIONAL = 1 << 1,
    IS_COUNT = 1 << 2,
    SORTS_VALUES = 1 << 3,
    NEEDS_ORDER = 1 << 4,
    KEEPS_NULLS = 1 << 5,
    PICKS_A_VALUE = 1 << 6,
    IS_DISTINCT = 1 << 7,
};

struct Reduction {
    const char *name;
    Datum (*reduce)(const Sample *sample);
    uint32_t least_arguments, most_arguments;
    unsigned traits;
    int variant;
};

static Datum rounded(const Sample *sample, long double number) {
    return datum_number(machine_rounded(sample->evaluation->machine, (double)number));
}

static Datum count(const Sample *sample) { return datum_integer(sample->count); }

static double term_at(const Sample *sample, uint32_t position) {
    return rounded(sample, datum_as_number(sample->items[position].value)).number;
}

static long double total(const Sample *sample) {
    long double sum = 0;
    for (uint32_t i = 0; i < sample->count; i++) sum += term_at(sample, i);
    return sum;
}

/* The variant is whether to divide by the count. */
static Datum sum(const Sample *sample) {
    ScalarCall call = evaluation_call(sample->evaluation);
    Datum result = sample->items[0].value;
    if (result.kind == DATUM_BOOLEAN) result.kind = DATUM_INTEGER;
    for (uint32_t i = 1; i < sample->count && result.kind != DATUM_NUMBER; i++) {
        result = scalar_arithmetic(&call, FUNCTION_ADD, result, sample->items[i].value);
        if (result.kind == DATUM_ERROR) return result;
    }
    if (!datum_is_numeric(result) && result.kind != DATUM_INTERVAL) return WRONG_TYPE;
    uint32_t divisor = sample->variant ? sample->count : 1;
    if (result.kind == DATUM_INTERVAL)
        return scalar_arithmetic(&call, FUNCTION_DIVIDE, result, datum_integer(divisor));
    return result.kind == DATUM_INTEGER && !sample->variant
               ? result
               : rounded(sample, total(sample) / divisor);
}

enum { OF_A_SAMPLE = 1, ITS_ROOT = 2 };

static Datum spread(const Sample *sample) {
    uint32_t freedom = sample->count - (sample->variant & OF_A_SAMPLE);
    if (!freedom) return datum_null(true);
    long double mean = total(sample) / sample->count, squares = 0;
    for (uint32_t i = 0; i < sample->count; i++) {
        long double deviation = term_at(sample, i) - mean;
        squares += deviation * deviation;
    }
    return rounded(sample,
                   sample->variant & ITS_ROOT ? sqrtl(squares / freedom) : squares / freedom);
}

/* The variant is the sign of a better one. With two arguments, the second is compared. */
static Datum extreme(const Sample *sample) {
    bool by_other = sample->measure->arguments.count > 1;
    const Item *best = sample->items;
    for (const Item *item = best; item < sample->items + sample->count; item++) {
        int order = by_other ? datum_compare(item->other, best->other)
                             : datum_compare(item->value, best->value);
        if (by_other && !(item->other.kind && best->other.kind)) order = -order * sample->variant;
        if (order * sample->variant > 0) best = item;
    }
    return best->value;
}

static Datum at_an_end(const Sample *sample) {
    return sample->items[sample->variant ? sample->count - 1 : 0].value;
}

static Datum ranked(const Sample *sample, double rank) {
    uint32_t position = (uint32_t)fmin(fmax(rank, 0), sample->count - 1);
    return sample->items[sample->measure->is_descending ? sample->count - 1 - position : position]
        .value;
}

enum { INTERPOLATED, DISCRETE, CLICKHOUSE_EXACT };

static Datum quantile(const Sample *sample) {
    Datum level = sample->measure->arguments.count > 1 ? sample->items->other : datum_number(0.5);
    if (!datum_is_numeric(level)) return WRONG_TYPE;
    double fraction = datum_as_number(level), rank = fraction * (sample->count - 1);
    if (!(fraction >= 0 && fraction <= 1)) return OUT_OF_RANGE;
    if (sample->variant == DISCRETE) return ranked(sample, ceil(fraction * sample->count) - 1);
    if (sample->variant == CLICKHOUSE_EXACT) return ranked(sample, fraction * sample->count);
    double below = datum_as_number(ranked(sample, rank));
    double above = datum_as_number(ranked(sample, ceil(rank)));
    return below == above ? datum_number(below)
                          : rounded(sample, below + (above - below) * (rank - floor(rank)));
}

static Datum mode(const Sample *sample) {
    uint32_t best = 0, longest = 0;
    for (uint32_t i = 0, start = 0; i < sample->count; i++) {
        if (datum_compare(ranked(sample, i), ranked(sample, start))) start = i;
        if (i + 1 - start <= longest) continue;
        best = start;
        longest = i + 1 - start;
    }
    return ranked(sample, best);
}

static Datum joined_text(const Sample *sample) {
    Text text = {0};
    for (uint32_t i = 0; i < sample->count; i++) {
        if (i && sample->items[i].other.kind) datum_print(sample->items[i].other, &text);
        datum_print(sample->items[i].value, &text);
    }
    return datum_from_text(&sample->evaluation->store->values, &text);
}

static Datum array(const Sample *sample) {
    Datum *values = ALLOCATE(Datum, sample->count);
    for (uint32_t i = 0; i < sample->count; i++) values[i] = sample->items[i].value;
    Datum all = datum_list(&sample->evaluation->store->values, DATUM_ARRAY, values, sample->count);
    free(values);
    return all;
}

#define STATISTIC (OF_NUMBERS | IS_FRACTIONAL)

static const Reduction reductions[] = {
    {"count", count, 0, 1, IS_COUNT, 0},
    {"distinct", count, 1, 1, IS_COUNT | IS_DISTINCT, 0},
    {"sum", sum, 1, 1, 0, false},
    {"avg", sum, 1, 1, IS_FRACTIONAL, true},
    {"min", extreme, 1, 1, PICKS_A_VALUE, -1},
    {"max", extreme, 1, 1, PICKS_A_VALUE, 1},
    {"bool_and", extreme, 1, 1, PICKS_A_VALUE, -1},
    {"every", extreme, 1, 1, PICKS_A_VALUE, -1},
    {"bool_or", extreme, 1, 1, PICKS_A_VALUE, 1},
    {"argMin", extreme, 2, 2, PICKS_A_VALUE | NEEDS_ORDER, -1},
    {"argMax", extreme, 2, 2, PICKS_A_VALUE | NEEDS_ORDER, 1},
    {"any", at_an_end, 1, 1, PICKS_A_VALUE | NEEDS_ORDER, false},
    {"any_value", at_an_end, 1, 1, PICKS_A_VALUE | NEEDS_ORDER, false},
    {"anyLast", at_an_end, 1, 1, PICKS_A_VALUE | NEEDS_ORDER, true},
    {"var_pop", spread, 1, 1, STATISTIC, 0},
    {"var_samp", spread, 1, 1, STATISTIC, OF_A_SAMPLE},
    {"variance", spread, 1, 1, STATISTIC, OF_A_SAMPLE},
    {"stddev_pop", spread, 1, 1, STATISTIC, ITS_ROOT},
    {"stddev_samp", spread, 1, 1, STATISTIC, ITS_ROOT | OF_A_SAMPLE},
    {"stddev", spread, 1, 1, STATISTIC, ITS_ROOT | OF_A_SAMPLE},
    {"quantile", quantile, 1, 2, STATISTIC | SORTS_VALUES, INTERPOLATED},
    {"percentile_cont", quantile, 2, 2, STATISTIC | SORTS_VALUES, INTERPOLATED},
    {"percentile_disc", quantile, 2, 2, PICKS_A_VALUE | SORTS_VALUES, DISCRETE},
    {"quantileExact", quantile, 1, 2, PICKS_A_VALUE | SORTS_VALUES, CLICKHOUSE_EXACT},
    {"mode", mode, 1, 1, PICKS_A_VALUE | SORTS_VALUES, 0},
    {"string_agg", joined_text, 2, 2, NEEDS_ORDER, 0},
    {"array_agg", array, 1, 1, NEEDS_ORDER | KEEPS_NULLS, 0},
    {"groupArray", array, 1, 1, NEEDS_ORDER, 0},
};

static void append(Expressions *all, Expressions more) {
    for (uint32_t i = 0; i < more.count; i++) all->items[all->count++] = more.items[i];
}

static bool resolve_part(const Resolver *resolver, TermId part, Measure *measure) {
    const Ir *ir = &resolver->store->replay->ir;
    Expressions *arguments = &measure->arguments, parameters;
    if (term_is_named(ir, part, SQL_DISTINCT)) {
        measure->is_distinct = true;
    } else if (term_is_named(ir, part, SQL_OVER)) {
        measure->over = part;
    } else if (term_is_named(ir, part, SQL_ORDER_BY)) {
        TRY(resolve_ordering(resolver, part, &measure->order));
    } else if (term_count(ir, part) == 1 && term_is_named(ir, part, SQL_FILTER)) {
        TRY(measure->filter = resolve_term(resolver, term_child(ir, part, 0)));
    } else if (term_count(ir, part) == 1 && term_is_named(ir, part, SQL_PARAMETERS)) {
        TRY(resolve_terms(resolver, part, &parameters));
        append(arguments, parameters);
    } else if (term_count(ir, part) == 1 && term_is_named(ir, part, SQL_WITHIN_GROUP)) {
        Ordering within;
        TRY(resolve_ordering(resolver, part, &within));
        for (uint32_t i = arguments->count++; i > 0; i--)
            arguments->items[i] = arguments->items[i - 1];
        arguments->items[0] = within.keys.items[0];
        measure->is_descending = within.directions->is_descending;
    } else {
        TRY(arguments->items[arguments->count++] = resolve_term(resolver, part));
    }
    return true;
}

bool resolve_measure(const Resolver *resolver, TermId call, Measure *measure) {
    Replay *replay = resolver->store->replay;
    uint32_t parts = term_count(&replay->ir, call);
    *measure = (Measure){.name = arena_string(&replay->arena, call_name(&replay->ir, call)),
                         .arguments.items = ARENA_NEW(&replay->arena, Expression *, parts)};
    for (uint32_t i = 0; i < parts; i++)
        TRY(resolve_part(resolver, term_child(&replay->ir, call, i), measure));
    for (const Reduction *known = reductions; known < reductions + COUNT_OF(reductions); known++) {
        if (strcasecmp(known->name, measure->name) != 0 ||
            measure->arguments.count < known->least_arguments ||
            measure->arguments.count > known->most_arguments)
            continue;
        measure->reduction = known;
        measure->is_distinct |= (known->traits & IS_DISTINCT) != 0;
    }
    if (measure_wanted_kind(measure) == DATUM_NUMBER && measure->arguments.items[0]->field)
        measure->arguments.items[0]->field->is_summed = true;
    return measure->reduction || !SAME_ID(measure->over, EMPTY_LIST) ||
           fail(resolver->error, "there is no implementation of the aggregate %s", measure->name);
}

TermId measure_of_aggregate(Ir *ir, const Operation *aggregate) {
    TermId parts[2] = {aggregate->value};
    uint32_t count = !SAME_ID(aggregate->value, EMPTY_LIST);
    if (term_count(ir, aggregate->arguments))
        parts[count++] = term_child(ir, aggregate->arguments, 0);
    return ir_call(ir, aggregate->function, parts, count);
}

DatumKind measure_wanted_kind(const Measure *measure) {
    const Reduction *reduction = measure->reduction;
    if (!reduction) return DATUM_NULL;
    if (reduction->reduce == joined_text) return DATUM_TEXT;
    return reduction->reduce == sum || reduction->traits & OF_NUMBERS ? DATUM_NUMBER : DATUM_NULL;
}

bool measure_counts_distinct(const Measure *measure) {
    return measure->is_distinct && measure->reduction && measure->reduction->traits & IS_COUNT;
}

HeadingColumn measure_column(const Measure *measure, TermId name) {
    bool picks = measure->reduction && measure->reduction->traits & PICKS_A_VALUE;
    return (HeadingColumn){name, picks ? measure->arguments.items[0]->field : NULL, true};
}

static int compare_items(const void *left, const void *right) {
    return datum_compare(((const Item *)left)->value, ((const Item *)right)->value);
}

static void drop_repeats(Sample *sample) {
    Map seen = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sample->count; i++)
        if (map_intern(&seen, (Hash){datum_hash(sample->items[i].value), 0}, kept) == kept)
            sample->items[kept++] = sample->items[i];
    sample->count = kept;
    map_free(&seen);
}

static bool reduce(Sample sample, Entries rows, Arena *arena, Datum *result) {
    const Evaluation *evaluation = sample.evaluation;
    const Measure *measure = sample.measure;
    unsigned traits = measure->reduction->traits;
    if (traits & NEEDS_ORDER) {
        Entry *copy = ARENA_NEW(arena, Entry, rows.count);
        rows.items = memcpy(copy, rows.items, rows.count * sizeof *copy);
        TRY(entries_sort(evaluation, &measure->order, rows, arena));
    }
    bool is_fractional = traits & IS_FRACTIONAL;
    for (uint32_t i = 0; i < rows.count; i++) {
        const Tuple *row = rows.items[i].tuple;
        Datum test =
            measure->filter ? evaluate(evaluation, measure->filter, row) : datum_boolean(true);
        TRY(evaluation_accepts(evaluation, test));
        if (!datum_is_true(test)) continue;
        Datum values[2] = {datum_boolean(true)};
        TRY(evaluate_all(evaluation, measure->arguments, row, values));
        is_fractional |= datum_is_fractional(*values);
        if (!values->kind && !(traits & KEEPS_NULLS)) continue;
        if (traits & OF_NUMBERS && !datum_is_numeric(*values))
            return evaluation_accepts(evaluation, WRONG_TYPE);
        sample.items[sample.count++] = (Item){values[0], values[1]};
    }
    if (measure->is_distinct) drop_repeats(&sample);
    if (traits & SORTS_VALUES) qsort(sample.items, sample.count, sizeof(Item), compare_items);
    *result = sample.count || traits & IS_COUNT ? measure->reduction->reduce(&sample)
                                                : datum_null(is_fractional);
    return evaluation_accepts(evaluation, *result);
}

bool measure_over(const Evaluation *evaluation, const Measure *measure, Entries rows,
                  Datum *result) {
    Arena arena = {0};
    Item *items = reallocate(NULL, rows.count, sizeof *items);
    bool reduced = reduce((Sample){evaluation, measure, items, 0, measure->reduction->variant},
                          rows, &arena, result);
    free(items);
    arena_free(&arena);
    return reduced;
}
