#include "bench/generate/forms.h"

#include "bench/generate/facts.h"
#include "bench/generate/queries.h"

#include <inttypes.h>
#include <time.h>

/* A query's stream has the query's number. These are the others. */
#define FACTS_STREAM(file) (UINT64_C(1) << 62 | (file))
#define SIZES_STREAM (UINT64_C(1) << 63)

enum { RULES_PER_GROUP = 25, LOGGED_EVALUATIONS = 100, SERIES_PER_QUERY = 10 };

typedef struct {
    const Recipe *recipe;
    Text *text;
    uint64_t number, workload;
    uint64_t first, end; /* its queries */
    SourceRange sources; /* that it states the facts of */
} File;

static Drawing start_query(const File *file, uint64_t index) {
    return drawing_start(file->recipe, file->workload, index, file->text);
}

static const Theme *draw_query(const File *file, Drawing *drawing, uint64_t index) {
    switch ((Shape)file->recipe->shape) {
    case SHAPE_SMALL: return draw_small_query(drawing, file->sources.end);
    case SHAPE_CONNECTED: return draw_connected_query(drawing, index);
    default: return draw_quantile_query(drawing);
    }
}

static void draw_schedule(Drawing *drawing) {
    static const char *const intervals[] = {"10s", "30s", "1m", "5m", "15m", "1m", "1m", "30s"};
    Shape shape = drawing->recipe->shape;
    const char *interval =
        intervals[draw_shared(drawing, 'i', shape == SHAPE_QUANTILES ? 5 : COUNT_OF(intervals))];
    bool small = shape == SHAPE_SMALL;
    draw(drawing, ", `demand`: ");
    if (small && draw_chance(drawing, 0.06))
        DRAW_ONE_OF(drawing, "{`scheduled`: [86400000, 90000000]}",
                    "{`estimated_rate`: {`expected_rate`: 0.05}}");
    else if (shape != SHAPE_QUANTILES && draw_chance(drawing, 0.15))
        text_format(drawing->text, "{\"fixed_interval\": \"%s\"}", interval);
    else
        text_format(drawing->text,
                    "{\"fixed_interval_at\": {\"interval\": \"%s\", \"evaluation_phase\": %d}}",
                    interval, small && draw_chance(drawing, 0.1) ? 5000 : 0);
    if (small && !drawing->sql)
        draw_maybe(drawing, 0.08, ", `range_evaluation`: {`step_ms`: `1m`, `span_ms`: `30m`}");
    if (small) draw_maybe(drawing, 0.04, ", `predictability`: `ad_hoc`");
}

static void write_workload(const File *file) {
    Drawing facts = start_query(file, FACTS_STREAM(file->number));
    draw(&facts, "{");
    if (file->recipe->shape == SHAPE_SMALL)
        text_format(file->text, "\"id\": \"w%" PRIu64 "\", ", file->number);
    draw(&facts, "`query_workload`: {`language`: ");
    draw(&facts, facts.sql ? "{`sql`: `datafusion_sql`}" : "`promql`");
    draw(&facts, ", `repeating_queries`: [");
    for (uint64_t index = file->first; index < file->end; index++) {
        Drawing drawing = start_query(file, index);
        draw(&drawing, index > file->first ? ", {`query`: `" : "{`query`: `");
        const Theme *theme = draw_query(file, &drawing, index);
        draw(&drawing, "`");
        draw_schedule(&drawing);
        if (draw_chance(&drawing, file->recipe->approximate)) {
            draw(&drawing, ", `requirements`: {`accuracy`: {");
            draw_one_of(&drawing, theme->targets);
            draw(&drawing, "}}");
        }
        draw(&drawing, "}");
    }
    draw(&facts, "]}, ");
    draw_facts(&facts, file->sources);
    draw(&facts, "}\n");
}

/* The accuracy file finds the approximate queries by this start of their names. */
static void add_name(const File *file, uint64_t index) {
    Drawing naming = start_query(file, ~index);
    text_format(file->text, "%s%" PRIu64,
                draw_chance(&naming, file->recipe->approximate) ? "approximate" : "exact", index);
}

static void write_rules(const File *file) {
    text_add(file->text, "groups:\n");
    for (uint64_t index = file->first; index < file->end; index++) {
        Drawing drawing = start_query(file, index), group = start_query(file, FACTS_STREAM(index));
        if ((index - file->first) % RULES_PER_GROUP == 0) {
            text_format(file->text, "- name: group%" PRIu64 "\n  interval: ", index);
            DRAW_ONE_OF(&group, "30s", "1m", "1m", "5m");
            text_add(file->text, "\n  rules:\n");
        }
        if (is_total_query(file->recipe, index)) {
            group.source = home_source(file->recipe, index);
            draw(&group, "  - record: job:$m:total");
        } else {
            DRAW_ONE_OF(&group, "  - record: ", "  - alert: ");
            add_name(file, index);
        }
        draw(&drawing, "\n    expr: `");
        draw_query(file, &drawing, index);
        draw(&drawing, "`\n");
    }
}

static void write_dashboard(const File *file) {
    text_format(file->text,
                "{\"title\": \"Board %" PRIu64 "\", \"schemaVersion\": 39, \"refresh\": \"1m\",\n"
                " \"time\": {\"from\": \"now-1h\", \"to\": \"now\"}, \"panels\": [",
                file->number);
    for (uint64_t index = file->first; index < file->end; index++) {
        Drawing drawing = start_query(file, index);
        text_format(file->text, "%s\n  {\"id\": %" PRIu64 ", \"title\": \"",
                    index > file->first ? "," : "", index);
        add_name(file, index);
        draw(&drawing, "`, `type`: `timeseries`, `datasource`: {`type`: `prometheus`}, "
                       "`targets`: [{`refId`: `A`, `expr`: `");
        draw_query(file, &drawing, index);
        draw(&drawing, "`}]}");
    }
    text_add(file->text, "]}\n");
}

static void write_sql(const File *file) {
    for (uint64_t index = file->first; index < file->end; index++) {
        Drawing drawing = start_query(file, index);
        draw_query(file, &drawing, index);
        draw(&drawing, ";\n");
    }
}

static void write_log(const File *file) {
    for (time_t minute = 0; minute < LOGGED_EVALUATIONS; minute++) {
        char at[32];
        struct tm parts;
        strftime(at, sizeof at, "%FT%T.000Z",
                 gmtime_r(&(time_t){1800000000 + 60 * minute}, &parts));
        for (uint64_t index = file->first; index < file->end; index++) {
            Drawing drawing = start_query(file, index);
            draw(&drawing, "{`params`: {`query`: `");
            draw_query(file, &drawing, index);
            text_format(file->text,
                        "\", \"start\": \"%s\", \"end\": \"%s\", \"step\": 0}, \"ts\": \"%s\"}\n",
                        at, at, at);
        }
    }
}

static const struct {
    const char *extension;
    void (*write)(const File *file);
} forms[] = {
    [FORM_WORKLOAD] = {"json", write_workload},
    [FORM_RULES] = {"yml", write_rules},
    [FORM_DASHBOARD] = {"json", write_dashboard},
    [FORM_SQL] = {"sql", write_sql},
    [FORM_LOG] = {"log", write_log},
};

const char *form_extension(Form form) { return forms[form].extension; }

void form_write_queries(const Recipe *recipe, uint64_t number, Text *text) {
    File file = {.recipe = recipe, .text = text, .number = number};
    if (recipe->shape == SHAPE_SMALL) {
        file.workload = number;
        Drawing sizes = start_query(&file, SIZES_STREAM);
        file.end = 1 + draw_below(&sizes, recipe->queries);
        file.sources.end = 1 + draw_below(&sizes, recipe->sources);
    } else {
        file.first = number * recipe->queries / recipe->files;
        file.end = (number + 1) * recipe->queries / recipe->files;
        file.sources =
            (SourceRange){home_source(recipe, file.first), home_source(recipe, file.end)};
    }
    forms[recipe->form].write(&file);
}

void form_write_facts(const Recipe *recipe, Text *text) {
    Drawing drawing = drawing_start(recipe, 0, FACTS_STREAM(0), text);
    draw(&drawing, "{");
    draw_facts(&drawing, (SourceRange){0, (uint32_t)recipe->sources});
    draw(&drawing, "}\n");
}

void form_write_accuracy(Text *text) {
    text_add(text, "{\"targets\": [{\"name\": \"approximate*\", \"max_error\": 0.02, "
                   "\"accuracy_metric\": \"relative\"}]}\n");
}

void form_write_scrape(const Recipe *recipe, Text *text) {
    Drawing drawing = drawing_start(recipe, 0, FACTS_STREAM(0), text);
    for (uint64_t series = 0; series < SERIES_PER_QUERY * recipe->queries; series++) {
        drawing.source = home_source(recipe, series / SERIES_PER_QUERY);
        draw(&drawing, "$m");
        text_format(text, "{job=\"j%" PRIu64 "\",pod=\"p%" PRIu64 "\"} 1\n", series % 10, series);
    }
}
