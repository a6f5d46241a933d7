#include "drivers/options.h"

#include "base/duration.h"

#include <getopt.h>
#include <math.h>

typedef enum {
    OPTION_WORKLOAD,
    OPTION_QUERY,
    OPTION_MEMO,
    OPTION_ENUMERATE,
    OPTION_ONE_WORKLOAD,
    OPTION_FORMAT,
    OPTION_REPORT_FORMAT,
    OPTION_OUT_FILE,
    OPTION_OUT_FOLDER,
    OPTION_ONLY,
    OPTION_FRESH,
    OPTION_SOLVE_ON,
    OPTION_CAPABILITIES,
    OPTION_COST_INPUTS,
    OPTION_TABLE,
    OPTION_FACTS,
    OPTION_ACCURACY,
    OPTION_VARIABLE,
    OPTION_INTERVAL,
    OPTION_ALIGNED,
    OPTION_DIALECT,
    OPTION_COST_MODEL,
    OPTION_IGNORE_GUARANTEES,
    OPTION_RULES,
    OPTION_DISABLE,
    OPTION_RUN_UNTIL,
    OPTION_GAP,
    OPTION_TIME_LIMIT,
    OPTION_WRITE_MILP,
    OPTION_STATS,
    OPTION_VERBOSE,
    OPTION_HELP,
    OPTION_COUNT
} OptionId;

enum {
    ONE_WORKLOAD = COMMAND_PLAN | COMMAND_EXPLAIN,
    PLANNING = ONE_WORKLOAD | COMMAND_RUN,
    MOST_DAGS = 1000000,
    FIRST_CODE = 256, /* getopt's code for option 0, clear of all characters */
    HELP_INDENT = 34,
    HELP_WIDTH = 100
};

typedef struct {
    const char *name;
    const char *value; /* NULL for a flag; "a|b" lists the choices */
    unsigned commands;
    const char *help;
    bool repeatable, needs_selection;
} Option;

static const Option options[OPTION_COUNT] = {
    [OPTION_WORKLOAD] = {"workload", "FILE", ONE_WORKLOAD, .repeatable = true,
                         .help = "Another way to name an INPUT."},
    [OPTION_QUERY] = {"query", "ID", COMMAND_EXPLAIN, .help = "Explain just this query, in full."},
    [OPTION_MEMO] = {"memo", NULL, COMMAND_EXPLAIN,
                     .help =
                         "Show the memo after each step, and the candidates that the plan took."},
    [OPTION_ENUMERATE] = {"enumerate", "N", COMMAND_EXPLAIN,
                          .help = "Price up to N ways to plan the whole workload. The status is 1 "
                                  "if one beats the plan."},
    [OPTION_ONE_WORKLOAD] = {"only", "ID", COMMAND_EXPLAIN,
                             .help = "INPUT is a corpus: explain this workload of it."},
    [OPTION_REPORT_FORMAT] = {"format", "text|json", COMMAND_EXPLAIN, .help = "Default: text."},
    [OPTION_FORMAT] = {"format", "text|json|dot", COMMAND_PLAN, .help = "Default: text."},
    [OPTION_OUT_FILE] = {"out", "FILE", ONE_WORKLOAD,
                         .help = "Write there, and not to standard output."},
    [OPTION_OUT_FOLDER] = {"out", "DIR", COMMAND_RUN, .help = "The run folder. Required."},
    [OPTION_ONLY] = {"only", "ID", COMMAND_RUN,
                     .help = "Plan just this workload. DIR must not hold a larger run."},
    [OPTION_FRESH] = {"fresh", NULL, COMMAND_RUN,
                      .help = "Reuse nothing from DIR. For now every run plans everything, with "
                              "or without this."},
    [OPTION_SOLVE_ON] = {"solve-on", "rank0|owner", COMMAND_RUN, .needs_selection = true,
                         .help = "Which rank solves a workload's MILPs. Default: rank0."},
    [OPTION_CAPABILITIES] = {"deployment-capabilities", "FILE", PLANNING,
                             .help = "What the deployment can run. Overrides the input's own."},
    [OPTION_COST_INPUTS] = {"cost-inputs", "FILE", PLANNING,
                            .help = "Prices. Overrides the input's own."},
    [OPTION_TABLE] = {"sql-catalog-table", "JSON", PLANNING, .repeatable = true,
                      .help = "The schema of a table that SQL queries read."},
    [OPTION_FACTS] = {"facts", "FILE", PLANNING, .repeatable = true,
                      .help = "Data facts: a data_workload, or what Prometheus serves as TSDB "
                              "status, series, metadata or /metrics."},
    [OPTION_ACCURACY] = {"accuracy", "FILE", PLANNING,
                         .help = "Targets by folder, metric or name, for queries that state none. "
                                 "Default: exact."},
    [OPTION_VARIABLE] = {"var", "NAME=VALUE", PLANNING, .repeatable = true,
                         .help = "The value of a dashboard variable."},
    [OPTION_INTERVAL] = {"interval", "DURATION", PLANNING,
                         .help = "How often rules and queries run where their file does not say. "
                                 "Default: 1m. If given, also the step of PromQL subqueries that "
                                 "name none."},
    [OPTION_ALIGNED] = {"aligned", NULL, PLANNING,
                        .help = "Rule groups and .sql files run at whole multiples of their "
                                "interval. Otherwise the phase is unknown unless a file gives it."},
    [OPTION_DIALECT] = {"dialect", "postgres|clickhouse", PLANNING,
                        .help = "The SQL of .sql files. Default: postgres."},
    [OPTION_COST_MODEL] = {"cost-model", "measured|unit", PLANNING, .help = "Default: measured."},
    [OPTION_IGNORE_GUARANTEES] = {"ignore-accuracy-guarantees", NULL, PLANNING,
                                  .help = "Allow any sketch, whatever the accuracy targets."},
    [OPTION_RULES] = {"rules", "all|original", PLANNING,
                      .help = "Which rules add candidates. Default: all."},
    [OPTION_DISABLE] = {"disable", "NAME", PLANNING, .repeatable = true,
                        .help = "Switch off a rule or a reduction: "},
    [OPTION_RUN_UNTIL] = {"run-until", "STAGE", PLANNING,
                          .help = "Stop after this stage, and write the memo unless it is the "
                                  "last: "},
    [OPTION_GAP] = {"gap", "SHARE", PLANNING, .needs_selection = true,
                    .help = "Stop at this proven relative gap. Default: 1e-4."},
    [OPTION_TIME_LIMIT] = {"time-limit", "SECONDS", PLANNING, .needs_selection = true,
                           .help = "Limit each workload's search. Plans may then differ between "
                                   "runs."},
    [OPTION_WRITE_MILP] = {"write-milp", "FILE", PLANNING, .needs_selection = true,
                           .help = "Write one workload's textbook model, in CPLEX LP format."},
    [OPTION_STATS] = {"stats", "FILE", PLANNING, .help = "Write times, memory and counts as JSON."},
    [OPTION_VERBOSE] = {"verbose", NULL, PLANNING, .help = "Write every detail."},
    [OPTION_HELP] = {"help", NULL, PLANNING, .help = "Show this help."},
};

/* The values that the planner lists, and that the table therefore cannot. */
static void list_names(OptionId id, Text *text) {
    if (id == OPTION_DISABLE) plan_options_list_switches(text);
    for (Stage stage = 0; id == OPTION_RUN_UNTIL && stage < STAGE_COUNT; stage++)
        text_format(text, "%s%s", stage ? ", " : "", stage_name(stage));
}

static bool refuse_value(OptionId id, const char *value, const char *wanted, Error *error) {
    Text names = {0};
    list_names(id, &names);
    fail(error, "--%s takes %s%s, not \"%s\"", options[id].name, wanted, text_string(&names),
         value);
    text_free(&names);
    return false;
}

/* The value's position among the option's choices. */
static bool read_choice(OptionId id, const char *value, unsigned *position, Error *error) {
    const char *choice = options[id].value;
    for (*position = 0;; ++*position) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && memcmp(choice, value, length) == 0) return true;
        if (!choice[length]) return refuse_value(id, value, options[id].value, error);
        choice += length + 1;
    }
}

static bool read_stage(const char *value, Stage *stage) {
    for (*stage = 0; *stage < STAGE_COUNT; ++*stage)
        if (strcmp(value, stage_name(*stage)) == 0) return true;
    return false;
}

static bool read_number(const char *value, double *number) {
    char *end;
    *number = strtod(value, &end);
    return !*end && isfinite(*number);
}

static bool read_count(const char *value, uint32_t most, uint32_t *count) {
    double number;
    TRY(read_number(value, &number) && number >= 1 && number <= most && number == floor(number));
    *count = (uint32_t)number;
    return true;
}

static bool apply(OptionId id, const char *value, Settings *settings, Error *error) {
    static const Format formats[] = {FORMAT_TEXT, FORMAT_JSON, FORMAT_DOT};
    InputOptions *input = &settings->input;
    PlanOptions *plan = &settings->plan;
    SearchOptions *search = &plan->search;
    unsigned choice = 0;
    if (options[id].value && !*value) return fail(error, "--%s needs a value", options[id].name);
    if (options[id].value && strchr(options[id].value, '|'))
        TRY(read_choice(id, value, &choice, error));

    switch (id) {
    case OPTION_WORKLOAD: VECTOR_PUSH(&settings->inputs, value); break;
    case OPTION_QUERY: settings->explain.query_id = value; break;
    case OPTION_MEMO: settings->explain.memo = true; break;
    case OPTION_ENUMERATE:
        return read_count(value, MOST_DAGS, &settings->explain.dag_limit) ||
               refuse_value(id, value, "a whole number from 1 to 1000000", error);
    case OPTION_REPORT_FORMAT:
    case OPTION_FORMAT:
        CHECK(choice < COUNT_OF(formats));
        settings->format = formats[choice];
        break;
    case OPTION_OUT_FILE:
    case OPTION_OUT_FOLDER: settings->out_path = value; break;
    case OPTION_ONE_WORKLOAD:
    case OPTION_ONLY: settings->only_id = value; break;
    case OPTION_SOLVE_ON: settings->solve_on_owner = choice; break;
    case OPTION_CAPABILITIES: settings->capabilities_path = value; break;
    case OPTION_COST_INPUTS: settings->cost_inputs_path = value; break;
    case OPTION_TABLE:
        return tables_read_argument(&input->tables, value, NULL, &settings->arena, error);
    case OPTION_FACTS: VECTOR_PUSH(&input->facts_paths, value); break;
    case OPTION_ACCURACY: input->accuracy_path = value; break;
    case OPTION_VARIABLE:
        VECTOR_PUSH(&input->variables, value);
        return (*value != '=' && strchr(value, '=')) ||
               refuse_value(id, value, options[id].value, error);
    case OPTION_INTERVAL:
        return (duration_parse(value, strlen(value), &input->interval_ms) &&
                input->interval_ms > 0) ||
               refuse_value(id, value, "a duration above 0, such as 30s or 1h30m", error);
    case OPTION_ALIGNED: input->aligned = true; break;
    case OPTION_DIALECT: input->clickhouse = choice; break;
    case OPTION_COST_MODEL: plan->unit_costs = choice; break;
    case OPTION_IGNORE_GUARANTEES: plan->ignore_guarantees = true; break;
    case OPTION_RULES: plan->original_rules = choice; break;
    case OPTION_DISABLE:
        VECTOR_PUSH(&settings->disabled, value);
        return plan_options_disable(plan, value) || refuse_value(id, value, "one of ", error);
    case OPTION_RUN_UNTIL:
        return read_stage(value, &plan->last_stage) || refuse_value(id, value, "one of ", error);
    case OPTION_GAP:
        return (read_number(value, &search->gap) && search->gap >= 0 && search->gap <= 1) ||
               refuse_value(id, value, "a number from 0 to 1", error);
    case OPTION_TIME_LIMIT:
        return (read_number(value, &search->time_limit_seconds) &&
                search->time_limit_seconds > 0) ||
               refuse_value(id, value, "a number of seconds above 0", error);
    case OPTION_WRITE_MILP: settings->milp_path = value; break;
    case OPTION_STATS: settings->statistics_path = value; break;
    case OPTION_VERBOSE: plan->verbose = true; break;
    case OPTION_FRESH:
    case OPTION_HELP:
    case OPTION_COUNT: break;
    }
    return true;
}

static bool refuse_option(const Command *command, int code, const char *argument, Error *error) {
    if (optopt >= FIRST_CODE)
        return fail(error, "--%s %s", options[optopt - FIRST_CODE].name,
                    code == ':' ? "needs a value" : "takes no value");
    if (optopt) return fail(error, "%s has no option -%c", command->name, optopt);
    return fail(error, "%s has no option %s", command->name, argument);
}

static bool check_combination(const Settings *settings, const bool *given, Error *error) {
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (given[id] && options[id].needs_selection && settings->plan.last_stage != STAGE_SELECT)
            return fail(error, "--%s has no effect with --run-until %s", options[id].name,
                        stage_name(settings->plan.last_stage));
    const char *outputs[] = {settings->out_path, settings->milp_path, settings->statistics_path};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        for (size_t j = 0; j < i; j++) TRY(settings_check_distinct(outputs[i], outputs[j], error));
    return true;
}

bool options_parse(const Command *command, int count, char **arguments, Settings *settings,
                   bool *wants_help, Error *error) {
    *settings = (Settings){.plan = plan_options_default()};
    struct option known[OPTION_COUNT + 1] = {0}, *next = known;
    for (int id = 0; id < OPTION_COUNT; id++)
        if (options[id].commands & command->bit)
            *next++ = (struct option){options[id].name,
                                      options[id].value ? required_argument : no_argument, NULL,
                                      FIRST_CODE + id};

    /* "-" keeps inputs in order among the options, as code 1; ":" leaves the messages to us. */
    bool given[OPTION_COUNT] = {0};
    for (int code; (code = getopt_long(count, arguments, "-:h", known, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return refuse_option(command, code, arguments[optind - 1], error);
        *wants_help = code == 'h' || code == FIRST_CODE + OPTION_HELP;
        if (*wants_help) return true;
        if (code == 1) {
            VECTOR_PUSH(&settings->inputs, optarg);
            continue;
        }
        OptionId id = (OptionId)(code - FIRST_CODE);
        if (given[id] && !options[id].repeatable)
            return fail(error, "--%s is given twice", options[id].name);
        given[id] = true;
        TRY(apply(id, optarg, settings, error));
    }
    for (int i = optind; i < count; i++) VECTOR_PUSH(&settings->inputs, arguments[i]);
    return check_combination(settings, given, error) && command->check_usage(settings, error);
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

void options_write_help(const Command *command, Text *text) {
    text_format(text, "Usage: sketchplan %s %s [OPTION]...\n\n%s\n\nOptions:\n", command->name,
                command->arguments, command->purpose);
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &options[id];
        if (!(option->commands & command->bit)) continue;
        size_t start = text->length;
        text_format(text, "  --%s %s", option->name, option->value ? option->value : "");
        Text help = {0};
        text_add(&help, option->help);
        list_names(id, &help);
        add_wrapped(text, text->length - start, text_string(&help));
        text_free(&help);
    }
    text_format(text, "\nExample:\n  %s\n", command->example);
}
