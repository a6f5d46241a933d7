#include "drivers/command.h"

#include "base/duration.h"
#include "store/run_marks.h"

#include <getopt.h>
#include <math.h>

enum {
    FIRST_CODE = 256, /* getopt's code for option 0, clear of all characters */
    HELP_INDENT = 34,
    HELP_WIDTH = 100
};

static const Option help_option = {"help", .help = "Show this help."};

static Options given_options;

Options options_of(const Command *command) {
    Options options = {0};
    for (size_t list = 0; list < COUNT_OF(command->options); list++) {
        for (const Option *option = command->options[list]; option && option->name; option++) {
            CHECK(options.count < MOST_OPTIONS - 1);
            options.items[options.count++] = option;
        }
    }
    options.items[options.count++] = &help_option;
    return options;
}

/* The value's position among the option's choices. */
static bool read_choice(const Option *option, const char *value, unsigned *position, Error *error) {
    const char *choice = option->value;
    for (*position = 0;; ++*position) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && memcmp(choice, value, length) == 0) return true;
        if (!choice[length])
            return fail(error, "--%s takes %s, not \"%s\"", option->name, option->value, value);
        choice += length + 1;
    }
}

static bool is_in_range(const Option *option, double number) {
    return (option->above_least ? number > option->least : number >= option->least) &&
           (option->most == 0 || number <= option->most);
}

static bool refuse_amount(const Option *option, const char *kind, const char *value, Error *error) {
    char range[64];
    if (option->most != 0)
        snprintf(range, sizeof range, "from %.15g to %.15g", option->least, option->most);
    else
        snprintf(range, sizeof range, option->above_least ? "above %.15g" : "of %.15g or more",
                 option->least);
    return fail(error, "--%s takes a %s %s%s, not \"%s\"", option->name, kind, range,
                option->duration_ms ? ", such as 30s or 1h30m" : "", value);
}

static bool read_amount(const Option *option, const char *value, Error *error) {
    if (option->duration_ms) {
        /* As in Prometheus's settings, zero needs no unit. */
        const char *duration = strcmp(value, "0") == 0 ? "0s" : value;
        return (duration_parse(duration, strlen(duration), option->duration_ms) &&
                is_in_range(option, (double)*option->duration_ms)) ||
               refuse_amount(option, "duration", value, error);
    }
    char *end;
    double number = strtod(value, &end);
    bool fits = !*end && isfinite(number) && is_in_range(option, number);
    if (option->number) {
        *option->number = number;
        return fits || refuse_amount(option, "number", value, error);
    }
    if (!fits || number != floor(number) || number >= 0x1p53)
        return refuse_amount(option, "whole number", value, error);
    *option->whole = (uint64_t)number;
    return true;
}

static bool apply(const Option *option, const char *value, Error *error) {
    unsigned choice = 1;
    if (option->value && !*value) return fail(error, "--%s needs a value", option->name);
    if (option->value && strchr(option->value, '|'))
        TRY(read_choice(option, value, &choice, error));
    if (option->flag) *option->flag = choice;
    if (option->choice) *option->choice = choice;
    if (option->text) *option->text = value;
    if (option->texts) VECTOR_PUSH(option->texts, value);
    if (option->whole || option->number || option->duration_ms)
        return read_amount(option, value, error);
    return !option->apply || option->apply(value, error);
}

static bool refuse_option(const Command *command, const Options *options, int code,
                          const char *argument, Error *error) {
    if (optopt >= FIRST_CODE)
        return fail(error, "--%s %s", options->items[optopt - FIRST_CODE]->name,
                    code == ':' ? "needs a value" : "takes no value");
    if (optopt) return fail(error, "%s has no option -%c", command->name, optopt);
    return fail(error, "%s has no option %s", command->name, argument);
}

static bool check_combination(const Options *options, const bool *given, Error *error) {
    const Settings *settings = &given_settings;
    for (int i = 0; i < options->count; i++)
        if (given[i] && options->items[i]->needs_selection &&
            settings->plan.last_stage != STAGE_SELECT)
            return fail(error, "--%s has no effect with --run-until %s", options->items[i]->name,
                        stage_name(settings->plan.last_stage));
    const char *outputs[] = {settings->out_path, settings->milp_path, settings->statistics_path};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        TRY(output_spares_runs(outputs[i], error));
        for (size_t j = 0; j < i; j++) TRY(settings_check_distinct(outputs[i], outputs[j], error));
    }
    return true;
}

bool options_parse(const Command *command, int count, char **arguments, bool *wants_help,
                   Error *error) {
    given_settings = (Settings){.plan = plan_options_default()};
    Options options = options_of(command);
    struct option known[MOST_OPTIONS + 1] = {0};
    for (int i = 0; i < options.count; i++)
        known[i] = (struct option){options.items[i]->name,
                                   options.items[i]->value ? required_argument : no_argument, NULL,
                                   FIRST_CODE + i};

    /* "-" keeps inputs in order among the options, as code 1; ":" leaves the messages to us. */
    bool given[MOST_OPTIONS] = {0};
    for (int code; (code = getopt_long(count, arguments, "-:h", known, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return refuse_option(command, &options, code, arguments[optind - 1], error);
        *wants_help = code == 'h' || code == FIRST_CODE + options.count - 1;
        if (*wants_help) return true;
        if (code == 1) {
            VECTOR_PUSH(&given_settings.inputs, optarg);
            continue;
        }
        const Option *option = options.items[code - FIRST_CODE];
        if (given[code - FIRST_CODE] && !option->repeatable && !option->texts)
            return fail(error, "--%s is given twice", option->name);
        if (!given[code - FIRST_CODE]) given_options.items[given_options.count++] = option;
        given[code - FIRST_CODE] = true;
        if (option->acts_on_reading) given_settings.input.given_option = option->name;
        TRY(apply(option, optarg, error));
    }
    for (int i = optind; i < count; i++) VECTOR_PUSH(&given_settings.inputs, arguments[i]);
    return check_combination(&options, given, error) &&
           command->check_usage(&given_settings, error);
}

bool options_given(const char *name) {
    for (int i = 0; i < given_options.count; i++)
        if (strcmp(given_options.items[i]->name, name) == 0) return true;
    return false;
}

const Option *options_first_given(const Option *list) {
    for (; list->name; list++)
        if (options_given(list->name)) return list;
    return NULL;
}

/* Goes on from `column`, and indents further lines. */
static void add_wrapped(Text *text, size_t column, const char *words) {
    while (*words) {
        size_t length = strcspn(words, " ");
        if (column + 1 + length > HELP_WIDTH) {
            text_add_char(text, '\n');
            column = 0;
        }
        size_t gap = column < HELP_INDENT ? HELP_INDENT - column : 1;
        text_format(text, "%*s%.*s", (int)gap, "", (int)length, words);
        column += gap + length;
        words += length + strspn(words + length, " ");
    }
    text_add_char(text, '\n');
}

void option_describe(const Option *option, Text *text) {
    text_add(text, option->help);
    if (!option->list_names) return;
    if (text->bytes[text->length - 1] != ' ') text_add_char(text, ' ');
    option->list_names(text);
}

void options_write_help(const Command *command, Text *text) {
    text_format(text, "Usage: sketchplan %s%s%s [OPTION]...\n\n%s\n\nOptions:\n", command->name,
                *command->arguments ? " " : "", command->arguments, command->purpose);
    Options options = options_of(command);
    for (int i = 0; i < options.count; i++) {
        const Option *option = options.items[i];
        size_t start = text->length;
        text_format(text, "  --%s %s", option->name, option->value ? option->value : "");
        Text help = {0};
        option_describe(option, &help);
        add_wrapped(text, text->length - start, text_string(&help));
        text_free(&help);
    }
    text_format(text, "\nExample:\n  %s\n", command->example);
}
