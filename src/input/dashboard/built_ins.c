#include "input/dashboard/built_ins.h"

#include <math.h>

/* Adds what `text` holds to the output, and frees it. */
static void flush(Expansion *expansion, Text *text) {
    output_add(&expansion->output, text_string(text));
    text_free(text);
}

void built_in_write_interval(Expansion *expansion, int64_t milliseconds) {
    Text text = {0};
    text_add_interval(&text, milliseconds);
    flush(expansion, &text);
}

void built_in_write_number(Expansion *expansion, double number) {
    Text text = {0};
    text_format(&text, "%.15g", number);
    flush(expansion, &text);
}

static void write_duration(Expansion *expansion, int64_t milliseconds) {
    Text text = {0};
    text_add_duration(&text, milliseconds);
    flush(expansion, &text);
}

static double whole_seconds(int64_t milliseconds) {
    return fmax(1, round((double)milliseconds / SECOND_MS));
}

void built_in_write_timestamp(Expansion *expansion, Moment moment) {
    Output *output = &expansion->output;
    TimeRange range = expansion->timing.range;
    int64_t age_ms = range.offset_ms + (moment == MOMENT_FROM ? range.span_ms : 0);
    if (!age_ms) {
        output_add(output, "now()");
        return;
    }
    bool clickhouse = output->language == LANGUAGE_CLICKHOUSE;
    output_add(output, clickhouse ? "(now() - INTERVAL " : "(now() - INTERVAL '");
    built_in_write_number(expansion, whole_seconds(age_ms));
    output_add(output, clickhouse ? " SECOND)" : " seconds')");
}

void built_in_write_epoch(Expansion *expansion, Moment moment) {
    Output *output = &expansion->output;
    bool clickhouse = output->language == LANGUAGE_CLICKHOUSE;
    output_add(output, clickhouse ? "toUnixTimestamp(" : "extract(epoch FROM ");
    built_in_write_timestamp(expansion, moment);
    output_add(output, ")");
}

/* Every step of a range query sees the same ends, which only `@` can name. */
static void write_promql_epoch(Expansion *expansion, Moment moment) {
    Output *output = &expansion->output;
    const Timing *timing = &expansion->timing;
    bool is_modifier = output_last_code(output) == '@';
    if (timing->is_instant) {
        output_add(output, is_modifier ? "end()" : "(time()");
        if (moment == MOMENT_FROM) {
            output_add(output, is_modifier ? " offset " : " - ");
            built_in_write_number(expansion, whole_seconds(timing->range.span_ms));
            if (is_modifier) output_add(output, "s");
        }
    } else {
        if (!is_modifier) output_add(output, "scalar(last_over_time(vector(time())[1s:1s] @ ");
        output_add(output, moment == MOMENT_FROM ? "start()" : "end()");
        if (!is_modifier) output_add(output, ")");
    }
    if (!is_modifier) output_add(output, ")");
}

/* A date that is a whole SQL string, as in '${__from:date}', takes the place of the string. */
static bool replace_date_string(Expansion *expansion, Moment moment, Slice *rest) {
    Output *output = &expansion->output;
    OutputMark mark = output_mark(output);
    TRY(output->language != LANGUAGE_PROMQL && output_in_string(output));
    TRY(mark.context.opened_at == mark.length && slice_starts_with(*rest, "'"));
    TRY(!output_follows_word(output, "timestamp") && !output_follows_word(output, "timestamptz"));
    mark.length--;
    mark.context.quote = 0;
    output_rewind(output, mark);
    rest->start++;
    built_in_write_timestamp(expansion, moment);
    return true;
}

static void write_moment(Expansion *expansion, const Reference *reference, Moment moment,
                         Slice *rest) {
    Output *output = &expansion->output;
    Slice format = reference->format;
    if (output->context.quote) {
        bool is_date = slice_is(format, "date") || slice_is(format, "date:iso");
        if (!is_date || !replace_date_string(expansion, moment, rest))
            expand_to_any_value(expansion, reference);
        return;
    }
    bool in_seconds = slice_is(format, "date:seconds") || slice_is(format, "date:X");
    if (!in_seconds) output_add(output, "(");
    (output->language == LANGUAGE_PROMQL ? write_promql_epoch : built_in_write_epoch)(expansion,
                                                                                      moment);
    if (!in_seconds) output_add(output, " * 1000)");
}

/* The name is the stem, alone or with _s or _ms. */
static bool write_length(Expansion *expansion, Slice name, const char *stem, int64_t milliseconds,
                         void (*write_plain)(Expansion *, int64_t)) {
    TRY(slice_starts_with(name, stem));
    name.start += strlen(stem);
    if (slice_is(name, "_ms"))
        built_in_write_number(expansion, (double)milliseconds);
    else if (slice_is(name, "_s"))
        built_in_write_number(expansion, whole_seconds(milliseconds));
    else if (!slice_length(name))
        write_plain(expansion, milliseconds);
    else
        return false;
    return true;
}

bool built_in_expand(Expansion *expansion, const Reference *reference, Slice *rest) {
    const Timing *timing = &expansion->timing;
    Slice name = reference->name;
    if (slice_is(name, "__from") || slice_is(name, "__to")) {
        write_moment(expansion, reference, slice_is(name, "__to") ? MOMENT_TO : MOMENT_FROM, rest);
        return true;
    }
    if (slice_starts_with(name, "__auto")) name = slice_of("__interval");
    return write_length(expansion, name, "__interval", timing->interval_ms,
                        built_in_write_interval) ||
           write_length(expansion, name, "__rate_interval", timing->rate_interval_ms,
                        write_duration) ||
           write_length(expansion, name, "__range", timing->range.span_ms, write_duration);
}
