#include "input/rules/group_schedule.h"

#include "base/duration.h"

#include <math.h>

/* vmalert counts intervals from the year 1, which matters for those that do not divide a day. */
#define YEAR_ONE_MS INT64_C(-62135596800000)

bool value_seconds_or_duration(const Value *value, bool may_be_negative, int64_t *milliseconds,
                               Error *error) {
    if (!value || (value->text && !*value->text)) return true;
    const char *text = value->text ? value->text : "";
    bool is_negative = may_be_negative && *text == '-';
    text += is_negative;
    char *end;
    double number = round(1000 * strtod(text, &end));
    if (*text && !*end && number >= 0 && number <= (double)LONGEST_DURATION_MS)
        *milliseconds = (int64_t)number;
    else if (!duration_parse(text, strlen(text), milliseconds))
        return value_fail(value, error, "must be a duration such as 30s or 1h30m, not \"%s\"%s",
                          value->text ? value->text : "...",
                          strstr(text, "{{") ? ", which is an unrendered template" : "");
    if (is_negative) *milliseconds = -*milliseconds;
    return true;
}

static void set_phase(Schedule *schedule, int64_t time_ms) {
    int64_t interval = schedule->interval_ms;
    schedule->has_phase = true;
    schedule->phase_ms = (time_ms % interval + interval) % interval;
}

bool group_schedule_read(const Value *group, const InputOptions *options, Schedule *schedule,
                         Error *error) {
    Names keys = NAMES("interval", "query_offset", "evaluation_delay", "eval_delay", "eval_offset",
                       "eval_alignment", "align_evaluation_time_on_interval");
    TRY(value_check_once(group, keys, error));
    *schedule = input_default_schedule(options);
    int64_t interval = 0, delay = 0, offset = 0, early_delay = 0;
    TRY(value_seconds_or_duration(value_get(group, "interval"), false, &interval, error));
    if (interval) schedule->interval_ms = interval;

    /* "evaluation_delay" is Mimir's older name for "query_offset". */
    TRY(value_seconds_or_duration(value_get(group, "evaluation_delay"), false, &delay, error));
    TRY(value_seconds_or_duration(value_get(group, "query_offset"), false, &delay, error));
    const Value *eval_offset = value_get(group, "eval_offset");
    const Value *eval_delay = value_get(group, "eval_delay");
    const Value *eval_alignment = value_get(group, "eval_alignment");
    TRY(value_seconds_or_duration(eval_offset, true, &offset, error));
    TRY(value_seconds_or_duration(eval_delay, false, &early_delay, error));
    bool truncates = options->aligned && eval_delay, starts_aligned = false;
    TRY(value_boolean(eval_alignment, &truncates, error));
    TRY(value_boolean(value_get(group, "align_evaluation_time_on_interval"), &starts_aligned,
                      error));

    schedule->delay_ms = delay + early_delay;
    /* vmalert aligns after it has subtracted its delay, and Mimir before. */
    if (eval_offset || truncates)
        set_phase(schedule, YEAR_ONE_MS + offset);
    else if (starts_aligned || options->aligned)
        set_phase(schedule, -delay - early_delay);
    return true;
}
