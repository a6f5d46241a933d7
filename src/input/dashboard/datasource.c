#include "input/dashboard/datasource.h"

#include "input/dashboard/reference.h"
#include "input/expression.h"

typedef enum {
    PLUGIN_UNKNOWN,
    PLUGIN_PROMETHEUS,
    PLUGIN_POSTGRES,
    PLUGIN_CLICKHOUSE,
    PLUGIN_OTHER_SQL,
    PLUGIN_OTHER
} PluginKind;

typedef struct {
    const char *name;
    PluginKind kind;
} Plugin;

/* Parts of plugin ids and of the names that people give to datasources. The first match holds. */
static const Plugin known_plugins[] = {
    {"prometheus", PLUGIN_PROMETHEUS},  {"loki", PLUGIN_OTHER},
    {"-logs-datasource", PLUGIN_OTHER}, {"victorialogs", PLUGIN_OTHER},
    {"__expr__", PLUGIN_OTHER},         {"-- Grafana --", PLUGIN_OTHER},
    {"-- Dashboard --", PLUGIN_OTHER},  {"victoriametrics", PLUGIN_PROMETHEUS},
    {"thanos", PLUGIN_PROMETHEUS},      {"mimir", PLUGIN_PROMETHEUS},
    {"clickhouse", PLUGIN_CLICKHOUSE},  {"postgres", PLUGIN_POSTGRES},
    {"timescale", PLUGIN_POSTGRES},     {"redshift", PLUGIN_POSTGRES},
    {"sql", PLUGIN_OTHER_SQL},          {"snowflake", PLUGIN_OTHER_SQL},
};

static Plugin recognise(const char *name, PluginKind otherwise) {
    for (size_t i = 0; name && i < COUNT_OF(known_plugins); i++)
        if (strcasestr(name, known_plugins[i].name)) return (Plugin){name, known_plugins[i].kind};
    return (Plugin){name, name ? otherwise : PLUGIN_UNKNOWN};
}

/* The plugin that a datasource variable offers; else `otherwise`. */
static const char *plugin_of_variable(const char *text, const Variables *variables,
                                      const char *otherwise) {
    Reference reference;
    if (!text || !reference_read(slice_of(text), &reference)) return otherwise;
    const Variable *variable = variables_find(variables, reference.name);
    return variable && variable->plugin && *variable->plugin ? variable->plugin : NULL;
}

static const char *datasource_name(const Value *datasource) {
    if (datasource && datasource->kind == VALUE_STRING) return datasource->text;
    const char *uid = value_peek_name(datasource, "uid");
    return uid ? uid : value_peek_name(datasource, "name");
}

/* Grafana goes by the variable, even where the type that was saved beside it disagrees. */
static Plugin stated_plugin(const Value *datasource, const char *type, const Variables *variables) {
    const char *name = datasource_name(datasource);
    if (!type) type = value_peek_name(datasource, "type");
    const char *plugin = plugin_of_variable(name, variables, NULL);
    if (!plugin) plugin = plugin_of_variable(type, variables, type);
    if (plugin && strcmp(plugin, "datasource") != 0) return recognise(plugin, PLUGIN_OTHER);
    return name && slice_starts_with(slice_of(name), "--") ? recognise(name, PLUGIN_UNKNOWN)
                                                           : (Plugin){0};
}

/* Only a guess: a Prometheus may well be called "postgres metrics". */
static Plugin plugin_by_name(const PanelTarget *target) {
    Plugin plugin = recognise(datasource_name(target->datasource), PLUGIN_UNKNOWN);
    return plugin.kind ? plugin
                       : recognise(datasource_name(target->panel_datasource), PLUGIN_UNKNOWN);
}

static const Value *first_text(const Value *model, Names keys) {
    for (size_t i = 0; i < keys.count; i++) {
        const Value *value = value_get(model, keys.items[i]);
        if (value && value->kind == VALUE_STRING && value->text[strspn(value->text, BLANKS)])
            return value;
    }
    return NULL;
}

static bool is_logql(const char *text) {
    size_t template_offset;
    return expression_kind(text, &template_offset) == EXPRESSION_LOGQL;
}

static Language sql_dialect(PluginKind kind, Language otherwise) {
    return kind == PLUGIN_CLICKHOUSE ? LANGUAGE_CLICKHOUSE
           : kind == PLUGIN_POSTGRES ? LANGUAGE_POSTGRES
                                     : otherwise;
}

TargetQuery datasource_find_query(const PanelTarget *target, const Variables *variables,
                                  Language dialect) {
    const Value *model = target->model;
    Plugin stated = stated_plugin(target->datasource, target->plugin, variables);
    if (!stated.kind) stated = stated_plugin(target->panel_datasource, NULL, variables);
    Plugin likely = stated.kind ? stated : plugin_by_name(target);
    if (!stated.kind && value_get(model, "dateTimeType")) likely.kind = PLUGIN_CLICKHOUSE;
    bool is_sql = likely.kind >= PLUGIN_POSTGRES && likely.kind <= PLUGIN_OTHER_SQL;

    /* A target keeps the keys of the plugins that its panel had before, so it may have both. */
    const Value *promql = first_text(model, NAMES("expr"));
    const Value *sql = first_text(model, NAMES("rawSql", "rawSQL"));
    if (!sql && is_sql) sql = first_text(model, NAMES("rawQueryText", "queryText", "query", "sql"));
    if (sql && stated.kind != PLUGIN_PROMETHEUS && (is_sql || !promql))
        return (TargetQuery){.text = sql, .language = sql_dialect(likely.kind, dialect)};
    if (promql && stated.kind <= PLUGIN_PROMETHEUS && likely.kind != PLUGIN_OTHER)
        return (TargetQuery){.text = promql,
                             .other_plugin = is_logql(promql->text) ? "loki" : NULL};

    const Value *other = promql ? promql : sql;
    if (!other && !is_sql && likely.kind != PLUGIN_PROMETHEUS)
        other = first_text(model, NAMES("query", "queryText", "target", "expression", "measurement",
                                        "metricName"));
    return (TargetQuery){.text = other, .other_plugin = likely.kind ? likely.name : ""};
}
