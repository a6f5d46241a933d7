#include "input/dashboard/requests.h"

#include <strings.h>

#define ON_SCREEN_SHARE 0.1
#define DEFAULT_SPAN_MS (6 * HOUR_MS)
#define DEFAULT_REFRESH_MS MINUTE_MS
#define LEAST_REFRESH_MS (5 * SECOND_MS)
#define SCRAPE_INTERVAL_MS (15 * SECOND_MS)
#define POSTGRES_LEAST_INTERVAL_MS MINUTE_MS
#define WARNING_START "dashboards are planned on defaults: "

enum { DEFAULT_POINTS = 1000, MOST_STEPS = 11000 };

static int64_t default_refresh_ms(const InputOptions *options) {
    return options->interval_ms ? options->interval_ms : DEFAULT_REFRESH_MS;
}

static const char *scalar_or(const Value *value, const char *otherwise) {
    return value && value->text && *value->text ? value->text : otherwise;
}

static void read_range(WorkloadReader *reader, const Value *time, Requests *requests) {
    const char *from = scalar_or(value_get(time, "from"), "");
    const char *to = scalar_or(value_get(time, "to"), "now");
    requests->assumed[ASSUMED_RANGE] = !timing_parse_range(from, to, &requests->range);
    if (!requests->assumed[ASSUMED_RANGE] || !*from) return;
    Error warning;
    fail_at(&warning, time->position,
            "\"%.40s\" to \"%.40s\" is not a time range such as \"now-1h\" to \"now\", so the "
            "default holds",
            from, to);
    reader_warn(reader, &warning);
}

static void read_refresh(WorkloadReader *reader, const Value *refresh, Requests *requests) {
    const char *text = scalar_or(refresh, "");
    if (strcmp(text, "auto") == 0) {
        requests->refresh_ms =
            MAX(timing_interval(requests->range.span_ms, DEFAULT_POINTS), LEAST_REFRESH_MS);
        return;
    }
    if (timing_parse_interval(slice_of(text), &requests->refresh_ms)) return;
    requests->assumed[ASSUMED_REFRESH] = true;
    if (!*text || refresh->kind != VALUE_STRING || strcmp(text, "false") == 0) return;
    Error warning;
    value_fail(refresh, &warning, "is not an interval such as \"30s\", so the default holds");
    reader_warn(reader, &warning);
}

Requests requests_read(WorkloadReader *reader, const Value *dashboard, const char *cohort) {
    Requests requests = {.cohort = cohort,
                         .range = {.span_ms = DEFAULT_SPAN_MS},
                         .refresh_ms = default_refresh_ms(reader->options),
                         .assumed[ASSUMED_ON_SCREEN] = true};
    const Value *settings = value_get(dashboard, "timeSettings");
    read_range(reader, settings ? settings : value_get(dashboard, "time"), &requests);
    read_refresh(reader,
                 settings ? value_get(settings, "autoRefresh") : value_get(dashboard, "refresh"),
                 &requests);
    return requests;
}

/* Like Grafana, this passes over an override that is no time. */
static bool override_range(const Value *options, Expansion *expansion) {
    TimeRange *range = &expansion->timing.range;
    const char *from = value_peek_name(options, "timeFrom");
    const char *shift = value_peek_name(options, "timeShift");
    Expansion beside = expansion_beside(expansion);
    Text *text = &beside.output.text;
    bool sound = !from || expand(&beside, slice_of(from));
    if (from && sound) {
        const char *start = text_string(text);
        int64_t span_ms;
        if (timing_parse_interval(slice_of(start), &span_ms))
            *range = (TimeRange){.span_ms = span_ms};
        else /* "now-1d/d" is the whole of yesterday */
            timing_parse_range(start, strchr(start, '/') ? start : "now", range);
    }
    text_clear(text);
    sound = sound && (!shift || expand(&beside, slice_of(shift)));
    const char *amount = text_string(text);
    int64_t shift_ms;
    if (timing_parse_interval((Slice){amount, amount + strcspn(amount, "/")}, &shift_ms))
        range->offset_ms += shift_ms;
    expansion_rejoin(expansion, &beside);
    return sound;
}

static bool read_least_interval(const Value *holder, Expansion *expansion, int64_t *result) {
    return expand_interval(expansion, slice_of(scalar_or(value_get(holder, "interval"), "")),
                           result);
}

static bool is_true(const Value *model, const char *key) {
    return strcasecmp(scalar_or(value_get(model, key), ""), "true") == 0;
}

static int64_t rate_interval_ms(int64_t interval_ms, int64_t scrape_interval_ms) {
    return MAX(interval_ms + scrape_interval_ms, 4 * scrape_interval_ms);
}

static int64_t divide_rounding_up(int64_t dividend, int64_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

/* The target's own least step replaces the panel's, and is taken for the scrape interval. */
static bool set_promql_steps(Requests *requests, const Value *model, int64_t by_width_ms,
                             Expansion *expansion, Schedule *schedule) {
    Timing *timing = &expansion->timing;
    int64_t least_ms = 0, span_ms = timing->range.span_ms;
    TRY(read_least_interval(model, expansion, &least_ms));
    requests->assumed[ASSUMED_SCRAPE_INTERVAL] |= !least_ms;
    if (least_ms && !strstr(value_get(model, "interval")->text, "__rate_interval"))
        timing->rate_interval_ms = rate_interval_ms(timing->interval_ms, least_ms);

    int64_t step_ms = least_ms ? MAX(by_width_ms, least_ms) : timing->interval_ms;
    step_ms = MAX(step_ms, timing_interval(span_ms, MOST_STEPS));
    step_ms = MAX(step_ms, divide_rounding_up(span_ms, MOST_STEPS - 1));
    double factor = timing_count(value_get(model, "intervalFactor"));
    if (factor > 1) step_ms = MIN(step_ms * (int64_t)factor, MAX(step_ms, 365 * DAY_MS));
    timing->interval_ms = step_ms;

    timing->is_instant = is_true(model, "instant") && !is_true(model, "range");
    if (timing->is_instant) return true;
    schedule->step_ms = step_ms;
    schedule->span_ms = divide_rounding_up(span_ms, step_ms) * step_ms;
    schedule->aligns_steps = true;
    return true;
}

bool requests_of_target(Requests *requests, const PanelTarget *target, Expansion *expansion,
                        Schedule *schedule) {
    Timing *timing = &expansion->timing;
    Language language = expansion->output.language;
    int64_t least_ms = language == LANGUAGE_PROMQL     ? SCRAPE_INTERVAL_MS
                       : language == LANGUAGE_POSTGRES ? POSTGRES_LEAST_INTERVAL_MS
                                                       : 1;
    /* The settings may themselves mention the built-in variables. */
    *timing = (Timing){.range = requests->range,
                       .interval_ms = least_ms,
                       .rate_interval_ms = rate_interval_ms(least_ms, SCRAPE_INTERVAL_MS),
                       .dashboard_span_ms = requests->range.span_ms};
    TRY(override_range(target->options, expansion));
    TRY(read_least_interval(target->options, expansion, &least_ms));
    double points = timing_count(value_get(target->options, "maxDataPoints"));
    int64_t by_width_ms = timing_interval(timing->range.span_ms, points ? points : DEFAULT_POINTS);
    timing->interval_ms = MAX(by_width_ms, least_ms);
    timing->rate_interval_ms = rate_interval_ms(timing->interval_ms, SCRAPE_INTERVAL_MS);
    requests->assumed[ASSUMED_WIDTH] |= !points;
    requests->assumed[ASSUMED_SQL_INTERVAL] |=
        language == LANGUAGE_POSTGRES && !value_peek_name(target->options, "interval");

    *schedule = (Schedule){.kind = SCHEDULE_INTERVAL,
                           .interval_ms = requests->refresh_ms,
                           .cohort = requests->cohort,
                           .idle_share = 1 - ON_SCREEN_SHARE};
    if (language != LANGUAGE_PROMQL) return true;
    /* SQL has its shift in its text, but shifted PromQL is evaluated at other moments. */
    schedule->delay_ms = timing->range.offset_ms;
    return set_promql_steps(requests, target->model, by_width_ms, expansion, schedule);
}

static void describe(Assumed assumed, const InputOptions *options, Text *text) {
    const struct {
        const char *words;
        int64_t duration_ms;
    } durations[ASSUMED_COUNT] = {
        [ASSUMED_REFRESH] = {"refresh", default_refresh_ms(options)},
        [ASSUMED_RANGE] = {"time range", DEFAULT_SPAN_MS},
        [ASSUMED_SCRAPE_INTERVAL] = {"scrape interval", SCRAPE_INTERVAL_MS},
        [ASSUMED_SQL_INTERVAL] = {"least SQL interval", POSTGRES_LEAST_INTERVAL_MS},
    };
    if (assumed == ASSUMED_ON_SCREEN) {
        text_format(text, "on screen %g%% of the time", 100 * ON_SCREEN_SHARE);
    } else if (assumed == ASSUMED_WIDTH) {
        text_format(text, "%d points a panel", DEFAULT_POINTS);
    } else {
        text_format(text, "%s ", durations[assumed].words);
        text_add_duration(text, durations[assumed].duration_ms);
    }
}

void requests_warn_of_defaults(const Requests *requests, const InputOptions *options,
                               Workload *workload) {
    StringVector *warnings = &workload->warnings;
    uint32_t index = 0;
    while (index < warnings->count &&
           strncmp(warnings->items[index], WARNING_START, strlen(WARNING_START)) != 0)
        index++;
    if (index == warnings->count) VECTOR_PUSH(warnings, "");

    Text warning = {0}, phrase = {0};
    for (Assumed assumed = 0; assumed < ASSUMED_COUNT; assumed++) {
        text_clear(&phrase);
        describe(assumed, options, &phrase);
        if (requests->assumed[assumed] || strstr(warnings->items[index], text_string(&phrase)))
            text_format(&warning, "%s%s", warning.length ? ", " : WARNING_START,
                        text_string(&phrase));
    }
    warnings->items[index] = arena_string(&workload->arena, text_string(&warning));
    text_free(&warning);
    text_free(&phrase);
}
