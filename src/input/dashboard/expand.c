#include "input/dashboard/expand.h"

#include "input/dashboard/built_ins.h"
#include "input/dashboard/comparison.h"
#include "input/dashboard/macros.h"

enum { MOST_WORK = 1 << 20, MOST_DEPTH = 32 };

/* How a value's characters are written. */
typedef enum { ESCAPE_NONE, ESCAPE_QUOTES, ESCAPE_REGEX } Escaping;

/* How the values of a variable are written. */
typedef struct {
    const char *name;
    const char *open, *separator, *close; /* the outer two only around several values */
    const char *quote;
    Escaping escaping;
} ValueFormat;

static const ValueFormat named_formats[] = {
    {"csv", "", ",", "", "", ESCAPE_NONE},
    {"raw", "", ",", "", "", ESCAPE_NONE},
    {"pipe", "", "|", "", "", ESCAPE_NONE},
    {"text", "", " + ", "", "", ESCAPE_NONE},
    {"glob", "{", ",", "}", "", ESCAPE_NONE},
    {"regex", "(", "|", ")", "", ESCAPE_REGEX},
    {"singlequote", "", ",", "", "'", ESCAPE_QUOTES},
    {"sqlstring", "", ",", "", "'", ESCAPE_QUOTES},
    {"doublequote", "", ",", "", "\"", ESCAPE_QUOTES},
    {"json", "[", ",", "]", "\"", ESCAPE_QUOTES},
};

/* A reference to a variable, where it stands. */
typedef struct {
    const Reference *reference;
    const Variable *variable;
    const Repeat *repeat;
    bool is_list_item;
    Slice rest; /* the text behind it */
} Use;

static bool expand_escaped(Expansion *expansion, Slice text, Escaping escaping);

static const ValueFormat *find_format(Slice name) {
    for (size_t i = 0; i < COUNT_OF(named_formats); i++)
        if (slice_is(name, named_formats[i].name)) return &named_formats[i];
    return NULL;
}

/* A bare word that --var gives for a list can only be meant as a string. */
static bool needs_quotes(const Use *use) {
    const Variable *variable = use->variable;
    return use->is_list_item && variable->is_given && variable->values.count &&
           !strspn(variable->values.items[0], "'-0123456789");
}

static ValueFormat choose_format(const Expansion *expansion, const Use *use) {
    const ValueFormat *named = find_format(use->reference->format);
    if (named) return *named;
    Language language = expansion->output.language;
    const Variable *variable = use->variable;
    if (expansion->output.context.quote) {
        if (language == LANGUAGE_PROMQL && variable->values.count > 1 && !use->repeat)
            return *find_format(slice_of("regex"));
        return (ValueFormat){"", "", ",", "", "", ESCAPE_QUOTES};
    }
    /* ClickHouse's plugin quotes lists alone, and a repeat has a single value. */
    bool quotes = variable->is_multiple && !(language == LANGUAGE_CLICKHOUSE && use->repeat);
    quotes = language != LANGUAGE_PROMQL && (quotes || needs_quotes(use));
    return *find_format(slice_of(quotes ? "sqlstring" : "csv"));
}

static bool is_automatic(const Variable *variable, const char *value) {
    return variable->is_interval &&
           (slice_starts_with(slice_of(value), "$__auto") || strcmp(value, "auto") == 0);
}

static bool write_value(Expansion *expansion, const Variable *variable, const char *value,
                        Escaping escaping) {
    if (!is_automatic(variable, value)) return expand_escaped(expansion, slice_of(value), escaping);
    int64_t interval_ms =
        timing_interval(expansion->timing.dashboard_span_ms, variable->automatic_count);
    built_in_write_interval(expansion, MAX(interval_ms, variable->least_automatic_ms));
    return true;
}

static bool write_values(Expansion *expansion, const Use *use, const char *const *values,
                         uint32_t count) {
    Output *output = &expansion->output;
    ValueFormat format = choose_format(expansion, use);
    if (count > 1) output_add(output, format.open);
    for (uint32_t i = 0; i < count; i++) {
        if (i) output_add(output, format.separator);
        output_add(output, format.quote);
        TRY(write_value(expansion, use->variable, values[i], format.escaping));
        output_add(output, format.quote);
    }
    if (count > 1) output_add(output, format.close);
    return true;
}

static bool has_value(const Use *use) {
    if (use->repeat) return use->repeat->value || use->variable->values.count;
    return use->variable->values.count || use->variable->all_value;
}

static bool write_variable(Expansion *expansion, const Use *use) {
    const Variable *variable = use->variable;
    if (variable == expansion->optional && variable_is_blank(variable)) {
        expansion->lacks_optional = true;
        return true;
    }
    if (!has_value(use))
        return fail(&expansion->error,
                    "the variable $%.*s has no value in the dashboard; give it one with --var "
                    "%.*s=VALUE",
                    SLICE_PARTS(use->reference->name), SLICE_PARTS(use->reference->name));
    if (use->repeat && use->repeat->value)
        return write_values(expansion, use, &use->repeat->value, 1);
    if (use->repeat && variable->values.count > 1) {
        expansion->unchosen = variable;
        return fail(&expansion->error, "it differs between the repeats for $%s", variable->name);
    }
    if (variable->all_value && !use->repeat)
        return expand(expansion, slice_of(variable->all_value));
    if (variable->label && slice_is(use->reference->format, "text"))
        return write_values(expansion, use, &variable->label, 1);
    return write_values(expansion, use, variable->values.items, variable->values.count);
}

static void add_name_suffix(Text *text, Slice suffix) {
    if (slice_length(suffix)) text_add(text, "__");
    for (const char *at = suffix.start; at < suffix.end; at++)
        text_add_char(text, (char)(is_name_character(*at) ? *at : '_'));
}

void expand_to_any_value(Expansion *expansion, const Reference *reference) {
    Output *output = &expansion->output;
    const char *quote = output->context.quote ? "" : "'";
    output_add(output, quote);
    text_format(&output->text, "${%.*s", SLICE_PARTS(reference->name));
    /* What differs in value from the plain variable must differ in name. */
    add_name_suffix(&output->text, reference->field);
    if (slice_is(reference->format, "text") || slice_starts_with(reference->format, "date"))
        add_name_suffix(&output->text, reference->format);
    if (repeat_find(expansion->repeats, reference->name))
        add_name_suffix(&output->text, slice_of("repeat"));
    text_add_char(&output->text, '}');
    output_add(output, quote);
    expansion->has_variables = true;
}

/* Whether the variable gives a value to compare data with, and not a part of the query's shape. */
static bool means_any_value(const Expansion *expansion, const Use *use) {
    const Output *output = &expansion->output;
    const Variable *variable = use->variable;
    bool is_one_value = !use->repeat || variable->values.count == 1;
    if (variable->is_fixed && has_value(use) && is_one_value) return false;
    if (output_in_string(output)) {
        bool is_compared = output->language == LANGUAGE_PROMQL
                               ? output_last_code(output) == '=' || output_last_code(output) == '~'
                               : !variable->is_interval && !output_follows_word(output, "interval");
        return is_compared || !has_value(use);
    }
    if (output->context.quote) return false;
    const char *quote = choose_format(expansion, use).quote;
    if (output->language == LANGUAGE_PROMQL)
        return *quote && strchr("=~", output_last_code(output));
    return use->is_list_item || *quote == '\'' ||
           (!has_value(use) && is_compared_with_column(output, use->rest));
}

/* In a string, a name that nothing declares may be a group of a regular expression. */
static bool is_plain_text(const Expansion *expansion) {
    const Output *output = &expansion->output;
    char last = output_last_code(output);
    return output->language == LANGUAGE_PROMQL && output->context.quote && last != '=' &&
           last != '~';
}

static bool ends_list_item(Slice rest) {
    while (rest.start < rest.end && strchr(BLANKS, *rest.start)) rest.start++;
    return slice_length(rest) && strchr(",)]", *rest.start);
}

static void write_literally(Output *output, Slice text, Escaping escaping) {
    for (const char *at = text.start; at < text.end; at++) {
        if (escaping == ESCAPE_REGEX && strchr("\\^$.*+?()[]{}|", *at))
            output_add_quoted_char(output, '\\');
        (escaping == ESCAPE_NONE ? output_add_char : output_add_quoted_char)(output, *at);
    }
}

/* `rest` starts behind the reference, and moves past whatever else belongs to it. */
static bool expand_reference(Expansion *expansion, const Reference *reference, Slice *rest) {
    Output *output = &expansion->output;
    const Variable *variable = variables_find(expansion->variables, reference->name);
    Variable undeclared = {.name = ""};
    if (!variable) {
        if (built_in_expand(expansion, reference, rest)) return true;
        if (macro_is(expansion, reference, *rest)) return macro_expand(expansion, reference, rest);
        if (is_plain_text(expansion)) {
            write_literally(output, reference->whole, ESCAPE_NONE);
            return true;
        }
    }
    Use use = {.reference = reference,
               .variable = variable ? variable : &undeclared,
               .repeat = repeat_find(expansion->repeats, reference->name),
               .is_list_item = output_starts_list_item(output) && ends_list_item(*rest),
               .rest = *rest};
    if (!means_any_value(expansion, &use)) return write_variable(expansion, &use);
    expand_to_any_value(expansion, reference);
    return true;
}

static bool check_work(Expansion *expansion) {
    return ++expansion->work <= MOST_WORK ||
           fail(&expansion->error, "with its variables expanded, the query is longer than %d bytes",
                MOST_WORK);
}

static bool expand_pieces(Expansion *expansion, Slice text, Escaping escaping) {
    Output *output = &expansion->output;
    while (check_work(expansion)) {
        if (text.start == text.end) return true;
        Reference reference;
        bool may_refer = (*text.start == '$' || *text.start == '[') && !output->context.comment;
        if (!may_refer || !reference_read(text, &reference)) {
            write_literally(output, (Slice){text.start, text.start + 1}, escaping);
            text.start++;
            continue;
        }
        if (expansion->depth == MOST_DEPTH)
            return fail(&expansion->error,
                        "$%.*s refers to itself, or lies more than %d variables deep",
                        SLICE_PARTS(reference.name), MOST_DEPTH);
        expansion->work += slice_length(reference.whole);
        text.start = reference.whole.end;
        TRY(expand_reference(expansion, &reference, &text));
    }
    return false;
}

static bool expand_escaped(Expansion *expansion, Slice text, Escaping escaping) {
    expansion->depth++;
    bool sound = expand_pieces(expansion, text, escaping);
    expansion->depth--;
    return sound;
}

bool expand(Expansion *expansion, Slice text) {
    return expand_escaped(expansion, text, ESCAPE_NONE);
}

Expansion expansion_beside(const Expansion *expansion) {
    return (Expansion){.variables = expansion->variables,
                       .repeats = expansion->repeats,
                       .timing = expansion->timing,
                       .work = expansion->work,
                       .depth = expansion->depth};
}

void expansion_rejoin(Expansion *expansion, Expansion *beside) {
    expansion->work = beside->work;
    expansion->unchosen = beside->unchosen;
    if (*beside->error.message) expansion->error = beside->error;
    text_free(&beside->output.text);
}

bool expand_interval(Expansion *expansion, Slice text, int64_t *milliseconds) {
    Expansion beside = expansion_beside(expansion);
    bool sound = expand(&beside, slice_trim(text, BLANKS "'"));
    Slice expanded = slice_of(text_string(&beside.output.text));
    bool is_open = slice_is(expanded, "auto") || !slice_length(slice_trim(expanded, "0ms"));
    if (sound && !is_open && !timing_parse_interval(expanded, milliseconds))
        sound = fail(&beside.error, "\"%.100s\" is not an interval such as \"5m\"", expanded.start);
    expansion_rejoin(expansion, &beside);
    return sound;
}
