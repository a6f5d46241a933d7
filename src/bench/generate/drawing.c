#include "bench/generate/drawing.h"

#include "base/hash.h"

static const Phrases phrases[128] = {
    /* Ranges, in PromQL and in SQL. */
    ['r'] = PHRASES("5m", "5m", "5m", "1m", "10m", "30m", "1h", "1h", "6h"),
    ['I'] = PHRASES("5 minutes", "15 minutes", "30 minutes", "1 hour", "6 hours", "24 hours"),
    ['o'] = PHRASES("", "", "", "", "", "", "", "", "", "", " offset 5m", " offset 1h"),
    /* Filters. */
    ['f'] = PHRASES("", "", "", "", "", "{$l='$v'}", "{$l='$v'}", "{$l!='$v'}", "{$l=~'$v|$v'}"),
    ['w'] = PHRASES("ts >= now() - INTERVAL '$I'", "ts > now() - INTERVAL '$I'"),
    ['W'] = PHRASES("$w", "$w", "$w", "$w AND $l = '$v'", "$w AND $l <> '$v'", "$w AND value > $n"),
    ['v'] = PHRASES("a", "b", "c"),
    ['n'] = PHRASES("1", "2", "10", "100"),
    ['q'] = PHRASES("0.5", "0.9", "0.95", "0.99"),
    ['k'] = PHRASES("3", "5", "10", "50"),
    ['a'] = PHRASES("sum", "sum", "sum", "avg", "max", "min", "count"),
    ['A'] = PHRASES("sum(value)", "count(*)", "avg(value)", "max(value)", "min(value)",
                    "stddev(value)"),
    ['c'] = PHRASES("rate", "rate", "rate", "rate", "increase", "irate"),
    ['g'] = PHRASES("avg_over_time", "avg_over_time", "max_over_time", "min_over_time",
                    "sum_over_time", "count_over_time", "stddev_over_time"),
    /* Errors and failure probabilities. */
    ['e'] = PHRASES("0.005", "0.01", "0.02", "0.05", "0.1"),
    ['d'] = PHRASES("0.001", "0.01", "0.01", "0.1"),
};

/* One value for each job, from a source of each kind. */
static const char *const totals[KIND_COUNT] = {
    [KIND_COUNTER] = "sum by (job) (rate($m[5m]))",
    [KIND_GAUGE] = "sum by (job) ($m)",
    [KIND_BUCKETS] = "sum by (job) (rate($m{le='+Inf'}[5m]))",
    [KIND_LATENCY] = "max by (job) (max_over_time($m[5m]))",
};

const char *label_name(uint32_t label) {
    static const char *const names[MOST_LABELS] = {"job", "region", "pod",    "code",
                                                   "env", "method", "tenant", "release"};
    return names[label];
}

Drawing drawing_start(const Recipe *recipe, uint64_t workload, uint64_t part, Text *text) {
    uint64_t seed = HASH_WORDS(recipe->seed, recipe->shape, workload).low;
    return (Drawing){.recipe = recipe,
                     .text = text,
                     .random = {HASH_WORDS(seed, part).low},
                     .workload_seed = seed,
                     .sql = recipe->language == WRITE_MIXED ? seed % 4 == 0
                                                            : recipe->language == WRITE_SQL};
}

SourceKind drawing_kind(const Drawing *drawing) {
    return (SourceKind)((drawing->source + (drawing->workload_seed >> 8)) % KIND_COUNT);
}

uint32_t draw_shared(Drawing *drawing, char topic, uint32_t limit) {
    if (!draw_chance(drawing, drawing->recipe->sharing)) return draw_below(drawing, limit);
    Random usual = {drawing->workload_seed + ((uint64_t)drawing->source << 8) + (uint8_t)topic};
    return random_below(&usual, limit);
}

static void add_source_name(const Drawing *drawing) {
    static const char *const names[KIND_COUNT] = {"requests_total", "memory_bytes",
                                                  "duration_seconds_bucket", "latency_seconds"};
    text_format(drawing->text, "service%u_%s", drawing->source,
                drawing->sql ? "events" : names[drawing_kind(drawing)]);
}

/* The quantile shape takes any set of labels. Elsewhere, as in practice, one to three. */
static uint32_t draw_keys(Drawing *drawing) {
    uint32_t labels = (uint32_t)drawing->recipe->labels, keys = 0;
    if (drawing->recipe->shape == SHAPE_QUANTILES)
        return 1 + draw_shared(drawing, 'b', (1U << labels) - 1);
    for (uint32_t left = 1 + draw_shared(drawing, 'b', 3); left; left--)
        keys |= 1U << draw_shared(drawing, (char)left, labels);
    return keys;
}

static void add_keys(Text *text, uint32_t keys) {
    for (uint32_t label = 0; keys; label++, keys >>= 1) {
        if (keys & 1) text_add(text, label_name(label));
        if (keys & 1 && keys > 1) text_add(text, ", ");
    }
}

static void draw_for_partner(Drawing *drawing, const char *template) {
    uint32_t source = drawing->source;
    drawing->source = drawing->partner;
    draw(drawing, template);
    drawing->source = source;
}

void draw(Drawing *drawing, const char *template) {
    uint32_t keys = 0; /* the same throughout a template */
    for (const char *at = template; *at; at++) {
        if (*at != '$') {
            text_add_char(drawing->text, (char)(*at == '`' ? '"' : *at));
            continue;
        }
        switch (*++at) {
        case 'm': add_source_name(drawing); break;
        case 'M': draw_for_partner(drawing, "$m"); break;
        case 't': draw(drawing, totals[drawing_kind(drawing)]); break;
        case 'T': draw_for_partner(drawing, "$t"); break;
        case 'R': /* the partner's total, from its recording rule if it has one */
            draw_for_partner(drawing, drawing->recipe->form == FORM_RULES ? "job:$m:total" : "$t");
            break;
        case 'l':
            text_add(drawing->text,
                     label_name(draw_shared(drawing, 'l', (uint32_t)drawing->recipe->labels)));
            break;
        case 'b':
            if (!keys) keys = draw_keys(drawing);
            add_keys(drawing->text, keys);
            break;
        default: {
            Phrases choices = phrases[(uint8_t)*at];
            CHECK(choices.count);
            draw(drawing, choices.items[draw_shared(drawing, *at, choices.count)]);
        }
        }
    }
}

void draw_maybe(Drawing *drawing, double chance, const char *template) {
    if (draw_chance(drawing, chance)) draw(drawing, template);
}

void draw_one_of(Drawing *drawing, Phrases templates) {
    draw(drawing, templates.items[draw_below(drawing, templates.count)]);
}
