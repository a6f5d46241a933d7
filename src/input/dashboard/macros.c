#include "input/dashboard/macros.h"

#include "input/dashboard/built_ins.h"

/* In a body, %1 and %2 are arguments, and %s is the second as an interval in seconds. %f and %t
 * are the ends of the time range, and %F and %T the same in seconds. %d, %b, %D and %C are the
 * target's database, table, date column and time column. */
typedef struct {
    const char *name;
    uint32_t least_arguments;
    const char *postgres, *clickhouse; /* NULL where it is the same, or "" where there is none */
} Macro;

#define WITHIN(column, from, to) column " >= " from " AND " column " <= " to
#define TIME_FILTER(column) WITHIN(column, "%f", "%t")
#define DATE_FILTER(column) WITHIN(column, "toDate(%f)", "toDate(%t)")
#define TIME_GROUP "floor(extract(epoch FROM %1) / %s) * %s"
#define CLICKHOUSE_TIME_GROUP "toStartOfInterval(%1, INTERVAL %s SECOND)"
#define EPOCH_GROUP "floor((%1) / %s) * %s"
#define TIME_SERIES "(intDiv(toUInt32(%C), $__interval_s) * $__interval_s) * 1000"
#define AS_TIME " AS \"time\""

static const Macro macros[] = {
    {"__time", 1, "%1" AS_TIME, NULL},
    {"__timeEpoch", 1, "extract(epoch FROM %1)" AS_TIME, "toUnixTimestamp(%1)" AS_TIME},
    {"__timeFilter", 1, "%1 BETWEEN %f AND %t", TIME_FILTER("%1")},
    {"__timeFrom", 0, "%f", NULL},
    {"__timeTo", 0, "%t", NULL},
    {"__timeGroup", 2, TIME_GROUP, CLICKHOUSE_TIME_GROUP},
    {"__timeGroupAlias", 2, TIME_GROUP AS_TIME, CLICKHOUSE_TIME_GROUP AS_TIME},
    {"__unixEpochFilter", 1, WITHIN("%1", "%F", "%T"), NULL},
    {"__unixEpochFrom", 0, "%F", NULL},
    {"__unixEpochTo", 0, "%T", NULL},
    {"__unixEpochNanoFilter", 1, WITHIN("%1", "%F * 1000000000", "%T * 1000000000"), NULL},
    {"__unixEpochNanoFrom", 0, "(%F * 1000000000)", NULL},
    {"__unixEpochNanoTo", 0, "(%T * 1000000000)", NULL},
    {"__unixEpochGroup", 2, EPOCH_GROUP, NULL},
    {"__unixEpochGroupAlias", 2, EPOCH_GROUP AS_TIME, NULL},

    /* Grafana's plugin for ClickHouse */
    {"__fromTime", 0, "%f", NULL},
    {"__toTime", 0, "%t", NULL},
    {"__fromTime_ms", 0, "%f", NULL},
    {"__toTime_ms", 0, "%t", NULL},
    {"__timeFilter_ms", 1, TIME_FILTER("%1"), NULL},
    {"__dateFilter", 1, "", DATE_FILTER("%1")},
    {"__dateTimeFilter", 2, "", DATE_FILTER("%1") " AND " TIME_FILTER("%2")},
    {"__dt", 2, "", DATE_FILTER("%1") " AND " TIME_FILTER("%2")},
    {"__timeInterval", 1, "", "toStartOfInterval(toDateTime(%1), INTERVAL $__interval_s SECOND)"},
    {"__timeInterval_ms", 1, "",
     "toStartOfInterval(toDateTime64(%1, 3), INTERVAL $__interval_ms MILLISECOND)"},
    {"__adHocFilters", 0, "", "additional_table_filters = {}"},

    /* Altinity's */
    {"table", 0, "", "%d%b"},
    {"dateCol", 0, "", "%D"},
    {"dateTimeCol", 0, "", "%C"},
    {"from", 0, "", "%F"},
    {"to", 0, "", "%T"},
    {"interval", 0, "", "$__interval_s"},
    {"timeFilter", 0, "", TIME_FILTER("%C")},
    {"timeFilterMs", 0, "", TIME_FILTER("%C")},
    {"timeFilterByColumn", 1, "", TIME_FILTER("%1")},
    {"timeFilter64ByColumn", 1, "", TIME_FILTER("%1")},
    {"timeSeries", 0, "", TIME_SERIES},
    {"timeSeriesMs", 0, "", TIME_SERIES},
    {"adhoc", 0, "", "1"},
};

enum { MOST_ARGUMENTS = 3 };

typedef struct {
    Slice name;
    Slice items[MOST_ARGUMENTS];
    uint32_t count; /* may be more than are kept */
} Call;

static const char *body_of(const Macro *macro, Language language) {
    return language == LANGUAGE_CLICKHOUSE && macro->clickhouse ? macro->clickhouse
                                                                : macro->postgres;
}

static const Macro *find_macro(Slice name, Language language) {
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (slice_is(name, macros[i].name) && *body_of(&macros[i], language)) return &macros[i];
    return NULL;
}

bool macro_is(const Expansion *expansion, const Reference *reference, Slice rest) {
    const Output *output = &expansion->output;
    if (output->language == LANGUAGE_PROMQL || output->context.quote) return false;
    return find_macro(reference->name, output->language) || slice_starts_with(rest, "(");
}

static bool read_arguments(Expansion *expansion, Slice *rest, Call *call) {
    if (!slice_starts_with(*rest, "(")) return true;
    Output seen = {.language = expansion->output.language};
    const char *start = rest->start + 1, *at = start;
    int depth = 1;
    for (; at < rest->end && depth; at++) {
        if (!seen.context.quote && !seen.context.comment) {
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
            if (!depth || (depth == 1 && *at == ',')) {
                Slice item = slice_trim((Slice){start, at}, " \t");
                if (call->count < MOST_ARGUMENTS) call->items[call->count] = item;
                call->count += slice_length(item) > 0;
                start = at + 1;
            }
        }
        output_add_char(&seen, *at);
    }
    text_free(&seen.text);
    expansion->work += (size_t)(at - rest->start);
    rest->start = at;
    return !depth || fail(&expansion->error, "the parenthesis after $%.*s is never closed",
                          SLICE_PARTS(call->name));
}

static bool check_arguments(Expansion *expansion, const Call *call, uint32_t least) {
    return call->count >= least || fail(&expansion->error, "$%.*s needs %u argument%s",
                                        SLICE_PARTS(call->name), least, least == 1 ? "" : "s");
}

static bool write_setting(Expansion *expansion, const Call *call, const char *key) {
    const char *setting = value_peek_name(expansion->model, key);
    if (setting) return expand(expansion, slice_of(setting));
    return fail(&expansion->error, "$%.*s needs the target's \"%s\", or a value from --var",
                SLICE_PARTS(call->name), key);
}

static bool write_placeholder(Expansion *expansion, const Call *call, char letter) {
    int64_t interval_ms = expansion->timing.interval_ms;
    switch (letter) {
    case 'f':
    case 't': built_in_write_timestamp(expansion, letter == 't' ? MOMENT_TO : MOMENT_FROM); break;
    case 'F':
    case 'T': built_in_write_epoch(expansion, letter == 'T' ? MOMENT_TO : MOMENT_FROM); break;
    case 's':
        TRY(expand_interval(expansion, call->items[1], &interval_ms));
        built_in_write_number(expansion, (double)interval_ms / SECOND_MS);
        break;
    case 'd':
        if (!value_peek_name(expansion->model, "database")) break;
        TRY(write_setting(expansion, call, "database"));
        output_add(&expansion->output, ".");
        break;
    case 'b': return write_setting(expansion, call, "table");
    case 'D': return write_setting(expansion, call, "dateColDataType");
    case 'C': return write_setting(expansion, call, "dateTimeColDataType");
    default: return expand(expansion, call->items[letter - '1']);
    }
    return true;
}

static bool write_body(Expansion *expansion, const Call *call, const char *body) {
    for (const char *mark; (mark = strchr(body, '%')); body = mark + 2) {
        TRY(expand(expansion, (Slice){body, mark}));
        TRY(write_placeholder(expansion, call, mark[1]));
    }
    return expand(expansion, slice_of(body));
}

/* A condition that a blank variable switches off. It stays wherever a viewer can switch it on and
 * the query's shape does not depend on the value, since "any value" covers both. */
static bool write_conditional(Expansion *expansion, const Call *call, Slice otherwise) {
    TRY(check_arguments(expansion, call, 2));
    Reference reference;
    const Variable *variable = reference_read(slice_trim(call->items[1], BLANKS "'"), &reference)
                                   ? variables_find(expansion->variables, reference.name)
                                   : NULL;
    OutputMark mark = output_mark(&expansion->output);
    const Variable *outer = expansion->optional;
    bool had_variables = expansion->has_variables, lacked = expansion->lacks_optional;
    expansion->optional = variable;
    expansion->lacks_optional = variable && variable->is_fixed && variable_is_blank(variable);
    TRY(expand(expansion, call->items[0]));
    bool is_off = expansion->lacks_optional;
    expansion->optional = outer;
    expansion->lacks_optional = lacked;
    if (!is_off) return true;
    output_rewind(&expansion->output, mark);
    expansion->has_variables = had_variables;
    return expand(expansion, otherwise);
}

bool macro_expand(Expansion *expansion, const Reference *reference, Slice *rest) {
    Call call = {.name = reference->name};
    TRY(read_arguments(expansion, rest, &call));
    if (slice_is(call.name, "__conditionalAll"))
        return write_conditional(expansion, &call, slice_of("1=1"));
    if (slice_is(call.name, "conditionalTest") && call.count <= 2)
        return write_conditional(expansion, &call, slice_of(""));

    Language language = expansion->output.language;
    /* Dashboards from before $__timeGroupAlias rely on this. */
    bool names_column = slice_is(call.name, "__timeGroup") && slice_starts_with(*rest, ",") &&
                        output_follows_word(&expansion->output, "select");
    const Macro *macro =
        find_macro(names_column ? slice_of("__timeGroupAlias") : call.name, language);
    if (!macro)
        return fail(&expansion->error, "$%.*s is not a macro that can be read in %s",
                    SLICE_PARTS(call.name),
                    language == LANGUAGE_CLICKHOUSE ? "ClickHouse SQL" : "PostgreSQL");
    TRY(check_arguments(expansion, &call, macro->least_arguments));
    return write_body(expansion, &call, body_of(macro, language));
}
