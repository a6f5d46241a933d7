#include "bench/generate/facts.h"

#include <inttypes.h>

static uint64_t draw_label_values(Drawing *drawing) {
    static const uint64_t counts[] = {2, 3, 4, 5, 8, 10, 12, 20, 40, 2, 5, 100, 2000, 100000};
    /* A sketch over keys pays only where they are many. */
    bool wide = drawing->recipe->shape == SHAPE_SMALL;
    return counts[draw_below(drawing, COUNT_OF(counts) - (wide ? 0 : 3))];
}

static void draw_series(Drawing *drawing, uint64_t combinations) {
    static const char *const types[KIND_COUNT] = {"counter", "gauge", "histogram", "gauge"};
    static const uint64_t series[] = {10, 50, 200, 1000, 5000, 20000, 1000000};
    SourceKind kind = drawing_kind(drawing);
    bool varied = drawing->recipe->shape == SHAPE_SMALL;
    uint64_t count = series[draw_below(drawing, COUNT_OF(series) - !varied)];
    /* Small workloads apply every function to every source. */
    if (!varied) text_format(drawing->text, ", \"metric_type\": \"%s\"", types[kind]);
    text_format(drawing->text, ", \"series_count\": %" PRIu64 ", \"sample_interval\": ",
                MIN(count, combinations) * (kind == KIND_BUCKETS ? 10 : 1));
    if (varied && draw_chance(drawing, 0.7))
        DRAW_ONE_OF(drawing, "1", "10", "100", "1000");
    else if (kind == KIND_LATENCY)
        DRAW_ONE_OF(drawing, "250", "1000", "5000");
    else
        DRAW_ONE_OF(drawing, "5000", "15000", "15000", "30000");
}

static void draw_source(Drawing *drawing) {
    bool varied = drawing->recipe->shape == SHAPE_SMALL;
    uint64_t combinations = 1;
    draw(drawing, "`$m`: {`distinct_values_per_label`: {");
    for (uint32_t label = 0; label < drawing->recipe->labels; label++) {
        uint64_t count = draw_label_values(drawing);
        combinations = MIN(combinations * count, UINT32_MAX);
        text_format(drawing->text, "%s\"%s\": %" PRIu64, label ? ", " : "", label_name(label),
                    count);
    }
    if (drawing->sql)
        draw(drawing, ", `user_id`: 10000000");
    else if (drawing_kind(drawing) == KIND_BUCKETS)
        draw(drawing, ", `le`: 10");
    draw(drawing, "}");
    if (!drawing->sql) draw_series(drawing, combinations);
    draw_maybe(drawing, varied ? 0.85 : 1, ", `column_signs`: {`value`: `non_negative`}");
    draw_maybe(drawing, varied ? 0.4 : 0,
               ", `column_magnitudes`: {`value`: {`min_abs`: 0.001, `max_abs`: 1000}}");
    draw(drawing, "}");
}

static void draw_table(Drawing *drawing) {
    draw(drawing, "{`name`: `$m`, `time_index`: 0, `columns`: ["
                  "{`name`: `ts`, `type`: `timestamp`, `nullable`: false}, ");
    for (uint32_t label = 0; label < drawing->recipe->labels; label++)
        text_format(drawing->text, "{\"name\": \"%s\", \"type\": \"utf8\", \"nullable\": false}, ",
                    label_name(label));
    draw(drawing, "{`name`: `user_id`, `type`: `int64`, `nullable`: false}, "
                  "{`name`: `value`, `type`: `float64`, `nullable`: ");
    bool nullable = drawing->recipe->shape == SHAPE_SMALL && draw_chance(drawing, 0.3);
    draw(drawing, nullable ? "true}]}" : "false}]}");
}

static void draw_each(Drawing *drawing, SourceRange sources, void (*draw_one)(Drawing *)) {
    for (drawing->source = sources.first; drawing->source < sources.end; drawing->source++) {
        if (drawing->source > sources.first) draw(drawing, ", ");
        draw_one(drawing);
    }
}

/* None of these takes away a query's last plan. */
static void draw_deployment(Drawing *drawing) {
    draw(drawing, ", `deployment_capabilities`: {`query_time_results_retained`: ");
    DRAW_ONE_OF(drawing, "false", "false", "true");
    if (draw_chance(drawing, 0.25))
        DRAW_ONE_OF(drawing, ", `excluded_candidates`: [{`timing`: `ingestion_time`}]",
                    ", `excluded_candidates`: [{`summary_family`: `DDSketch`}]",
                    ", `excluded_candidates`: [{`summary_family`: `HydraCms`}]",
                    (", `supported_summaries`: [{`summary_type`: `Cms`}, "
                     "{`summary_type`: `CmsWithHeap`}, {`summary_type`: `UnivMon`}]"),
                    ", `state_not_mergeable_across_windows`: [`Kll`]");
    draw(drawing, "}");
    draw_maybe(drawing, 0.2,
               ", `cost_inputs`: {`cost_model`: {`usage_over_time`: "
               "{`cost_per_memory_byte_second`: $ne-16, `cost_per_scanned_byte`: $ne-14}}}");
}

void draw_facts(Drawing *drawing, SourceRange sources) {
    bool varied = drawing->recipe->shape == SHAPE_SMALL;
    draw(drawing, "`data_workload`: {`arrival`: ");
    if (varied && draw_chance(drawing, 0.08)) {
        draw(drawing, "`at_rest`");
    } else {
        static const unsigned rates[] = {20000, 100000, 200000, 1000000};
        text_format(drawing->text, "{\"ingesting\": {\"rows_per_second\": %" PRIu64,
                    (uint64_t)rates[draw_below(drawing, COUNT_OF(rates))] *
                        (sources.end - sources.first));
        if (varied && draw_chance(drawing, 0.4))
            DRAW_ONE_OF(drawing, ", `max_out_of_order_ms`: 0", ", `max_out_of_order_ms`: 30000");
        draw(drawing, "}}");
    }
    draw(drawing, ", `sources`: {");
    draw_each(drawing, sources, draw_source);
    draw(drawing, "}}");
    if (drawing->sql) {
        draw(drawing, ", `tables`: [");
        draw_each(drawing, sources, draw_table);
        draw(drawing, "]");
    }
    if (varied) draw_deployment(drawing);
}
