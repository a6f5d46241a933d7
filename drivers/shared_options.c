/* The options that several commands take. */
#include "drivers/options.h"

Settings given_settings;

static bool refuse_name(const char *option, void (*list_names)(Text *), const char *value,
                        Error *error) {
    Text names = {0};
    list_names(&names);
    fail(error, "--%s takes one of %s, not \"%s\"", option, text_string(&names), value);
    text_free(&names);
    return false;
}

static bool add_table(const char *value, Error *error) {
    return tables_read_argument(&given_settings.input.tables, value, NULL, &given_settings.arena,
                                error);
}

static bool add_variable(const char *value, Error *error) {
    VECTOR_PUSH(&given_settings.input.variables, value);
    return (*value != '=' && strchr(value, '=')) ||
           fail(error, "--var takes NAME=VALUE, not \"%s\"", value);
}

static bool disable(const char *value, Error *error) {
    VECTOR_PUSH(&given_settings.disabled, value);
    return plan_options_disable(&given_settings.plan, value) ||
           refuse_name("disable", plan_options_list_switches, value, error);
}

static void list_stages(Text *text) {
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        text_format(text, "%s%s", stage ? ", " : "", stage_name(stage));
}

static bool set_last_stage(const char *value, Error *error) {
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        given_settings.plan.last_stage = stage;
        if (strcmp(value, stage_name(stage)) == 0) return true;
    }
    return refuse_name("run-until", list_stages, value, error);
}

const Option planning_options[] = {
    {"deployment-capabilities", "FILE", "What the deployment can run. Overrides the input's own.",
     .text = &given_settings.capabilities_path},
    {"cost-inputs", "FILE", "Prices. Overrides the input's own.",
     .text = &given_settings.cost_inputs_path},
    {"sql-catalog-table", "JSON", "The schema of a table that SQL queries read.",
     .apply = add_table, .acts_on_reading = true, .repeatable = true},
    {"facts", "FILE",
     "Data facts: a data_workload, or what Prometheus serves as TSDB status, series, metadata or "
     "/metrics.",
     .texts = &given_settings.input.facts_paths, .acts_on_reading = true},
    {"accuracy", "FILE",
     "Targets by folder, metric or name, for queries that state none. Default: exact.",
     .text = &given_settings.input.accuracy_path, .acts_on_reading = true},
    {"var", "NAME=VALUE", "The value of a dashboard variable.", .apply = add_variable,
     .acts_on_reading = true, .repeatable = true},
    {"interval", "DURATION",
     "How often rules and queries run where their file does not say. Default: 1m. If given, also "
     "the step of PromQL subqueries that name none.",
     .duration_ms = &given_settings.input.interval_ms, .acts_on_reading = true,
     .above_least = true},
    {"aligned", NULL,
     "Rule groups and .sql files run at whole multiples of their interval. Otherwise the phase is "
     "unknown unless a file gives it.",
     .flag = &given_settings.input.aligned, .acts_on_reading = true},
    {"dialect", "postgres|clickhouse", "The SQL of .sql files. Default: postgres.",
     .flag = &given_settings.input.clickhouse, .acts_on_reading = true},
    {"cost-model", "measured|unit", "Default: measured.", .flag = &given_settings.plan.unit_costs},
    {"ignore-accuracy-guarantees", NULL, "Allow any sketch, whatever the accuracy targets.",
     .flag = &given_settings.plan.ignore_guarantees},
    {"rules", "all|original", "Which rules add candidates. Default: all.",
     .flag = &given_settings.plan.original_rules},
    {"disable", "NAME", "Switch off a rule or a reduction: ", .apply = disable, .repeatable = true,
     .list_names = plan_options_list_switches},
    {"gap", "SHARE", "Stop at this proven relative gap. Default: 1e-4.",
     .number = &given_settings.plan.search.gap, .most = 1, .needs_selection = true},
    {"time-limit", "SECONDS", "Limit each workload's search. Plans may then differ between runs.",
     .number = &given_settings.plan.search.time_limit_seconds, .above_least = true,
     .needs_selection = true},
    {0}};

const Option inspection_options[] = {
    {"run-until", "STAGE", "Stop after this stage, and write the memo unless it is the last: ",
     .apply = set_last_stage, .list_names = list_stages},
    {"write-milp", "FILE", "Write one workload's textbook model, in CPLEX LP format.",
     .text = &given_settings.milp_path, .needs_selection = true},
    {"stats", "FILE", "Write times, memory and counts as JSON.",
     .text = &given_settings.statistics_path},
    {"verbose", NULL, "Write every detail.", .flag = &given_settings.plan.verbose},
    {0}};

const Option one_workload_options[] = {
    {"workload", "FILE", "Another way to name an INPUT.", .texts = &given_settings.inputs},
    {"out", "FILE", "Write there, and not to standard output.", .text = &given_settings.out_path},
    {0}};
