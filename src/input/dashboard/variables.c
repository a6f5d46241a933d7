#include "input/dashboard/variables.h"

#include "input/dashboard/timing.h"

#include <strings.h>

#define ALL_CHOICE "$__all"

enum { DEFAULT_AUTOMATIC_COUNT = 30, DEFAULT_LEAST_AUTOMATIC_MS = 10000 };

static Hash name_key(Slice name) { return hash_bytes(name.start, slice_length(name)); }

const Variable *variables_find(const Variables *variables, Slice name) {
    uint32_t index = map_find(&variables->by_name, name_key(name));
    return index == NO_INDEX ? NULL : &variables->all.items[index];
}

static Variable *intern(Variables *variables, const char *name) {
    uint32_t index =
        map_intern(&variables->by_name, name_key(slice_of(name)), variables->all.count);
    if (index == variables->all.count)
        VECTOR_PUSH(&variables->all, (Variable){.name = name,
                                                .automatic_count = DEFAULT_AUTOMATIC_COUNT,
                                                .least_automatic_ms = DEFAULT_LEAST_AUTOMATIC_MS});
    return &variables->all.items[index];
}

static const char *scalar_text(const Value *value) {
    return value && !value->flaw && value->kind != VALUE_NULL ? value->text : NULL;
}

static bool is_set(const Value *object, const char *key) {
    const char *text = scalar_text(value_get(object, key));
    return text && strcasecmp(text, "true") == 0;
}

/* "interval" in the classic schema, and "IntervalVariable" in the second. */
static bool is_type(const char *type, const char *wanted) {
    return type && strncasecmp(type, wanted, strlen(wanted)) == 0;
}

static void select_value(Variable *variable, const char *value) {
    if (value && strcmp(value, ALL_CHOICE) == 0)
        variable->is_all = true;
    else if (value)
        VECTOR_PUSH(&variable->values, value);
}

/* "a, b\, c, label : d" offers "a", "b, c" and "d". */
static void split_choices(const char *list, Arena *arena, StringVector *choices) {
    Text item = {0};
    for (const char *at = list; *at; at += *at == ',') {
        text_clear(&item);
        for (; *at && *at != ','; at++) {
            at += at[0] == '\\' && at[1] == ',';
            text_add_char(&item, *at);
        }
        const char *colon = strstr(text_string(&item), " : ");
        Slice value = slice_trim(slice_of(colon ? colon + 3 : text_string(&item)), BLANKS);
        VECTOR_PUSH(choices, arena_copy(arena, value.start, slice_length(value)));
    }
    text_free(&item);
}

static StringVector read_choices(const Value *definition, const char *list, Arena *arena) {
    StringVector choices = {0};
    FOR_EACH_CHILD(option, value_get(definition, "options")) {
        const char *value = scalar_text(value_get(option, "value"));
        if (value && strcmp(value, ALL_CHOICE) != 0) VECTOR_PUSH(&choices, value);
    }
    if (!choices.count && list) split_choices(list, arena, &choices);
    return choices;
}

/* Generators write an empty `current` for "not chosen yet", so it counts only if it is on offer. */
static void select_saved(Variable *variable, const Value *definition, StringVector choices) {
    bool offers_empty = false;
    for (uint32_t i = 0; i < choices.count; i++) offers_empty |= !*choices.items[i];
    const Value *current = value_get(definition, "current"), *saved = value_get(current, "value");
    const char *single = scalar_text(saved);
    if (single && (*single || offers_empty)) select_value(variable, single);
    FOR_EACH_CHILD(item, saved) select_value(variable, scalar_text(item));
    if (variable->values.count || variable->is_all) {
        variable->label = value_peek_name(current, "text");
        return;
    }
    FOR_EACH_CHILD(option, value_get(definition, "options")) {
        if (is_set(option, "selected"))
            select_value(variable, scalar_text(value_get(option, "value")));
    }
}

static void read_selection(Variable *variable, const Value *definition, const char *list,
                           Arena *arena) {
    StringVector choices = read_choices(definition, list, arena);
    if (!variable->values.count && !variable->is_all) select_saved(variable, definition, choices);
    if (!variable->values.count) {
        variable->is_all |= is_set(definition, "includeAll");
        uint32_t taken = variable->is_all ? choices.count : MIN(choices.count, 1);
        for (uint32_t i = 0; i < taken; i++) VECTOR_PUSH(&variable->values, choices.items[i]);
    }
    if (variable->is_all) variable->all_value = value_peek_name(definition, "allValue");
    VECTOR_FREE(&choices);
}

static void read_automatic_choice(Variable *variable, const Value *definition) {
    double count = timing_count(value_get(definition, "auto_count"));
    if (count) variable->automatic_count = count;
    const char *least = value_peek_name(definition, "auto_min");
    if (least) timing_parse_interval(slice_of(least), &variable->least_automatic_ms);
}

static void read_variable(Variables *variables, const Value *definition, const char *type) {
    const char *name = value_peek_name(definition, "name");
    if (!name) return;
    Variable *variable = intern(variables, name);
    const char *query = scalar_text(value_get(definition, "query"));
    const char *plugin = value_peek_name(definition, "pluginId");
    variable->is_multiple |= is_set(definition, "multi") || is_set(definition, "includeAll");
    variable->is_fixed |= is_type(type, "constant");
    variable->is_interval = is_type(type, "interval");
    if (variable->is_interval) read_automatic_choice(variable, definition);
    if (is_type(type, "datasource")) variable->plugin = plugin ? plugin : query;

    if (is_type(type, "constant") || is_type(type, "text")) {
        const char *saved = scalar_text(value_get(value_get(definition, "current"), "value"));
        if (!saved) saved = scalar_text(value_get(definition, "value")); /* of an input */
        if (query && (!saved || (variable->is_fixed && *query))) saved = query;
        if (!saved && !variable->is_fixed) saved = "";
        if (!variable->values.count) select_value(variable, saved);
    } else {
        bool lists_choices = is_type(type, "custom") || variable->is_interval;
        read_selection(variable, definition, lists_choices ? query : NULL, &variables->arena);
    }
}

static void read_given(Variables *variables, const char *assignment) {
    const char *equals = strchr(assignment, '=');
    if (!equals) return;
    Variable *variable =
        intern(variables, arena_copy(&variables->arena, assignment, (size_t)(equals - assignment)));
    select_value(variable, equals + 1);
    variable->is_given = true;
    variable->is_fixed = !variable->is_all;
    variable->is_multiple = variable->values.count > 1;
}

void variables_read(Variables *variables, const Value *dashboard, const StringVector *given) {
    for (uint32_t i = 0; i < given->count; i++) read_given(variables, given->items[i]);
    FOR_EACH_CHILD(item, value_get(value_get(dashboard, "templating"), "list")) {
        read_variable(variables, item, value_peek_name(item, "type"));
    }
    FOR_EACH_CHILD(item, value_get(dashboard, "variables")) {
        read_variable(variables, value_get(item, "spec"), value_peek_name(item, "kind"));
    }
    /* What a dashboard that was exported for sharing asks for on import. */
    FOR_EACH_CHILD(item, value_get(dashboard, "__inputs")) {
        read_variable(variables, item, value_peek_name(item, "type"));
    }
}

void variables_free(Variables *variables) {
    for (uint32_t i = 0; i < variables->all.count; i++)
        VECTOR_FREE(&variables->all.items[i].values);
    VECTOR_FREE(&variables->all);
    map_free(&variables->by_name);
    arena_free(&variables->arena);
}

bool variable_is_blank(const Variable *variable) {
    return variable->is_all || (variable->values.count == 1 && !*variable->values.items[0]);
}

const Repeat *repeat_find(const Repeat *repeats, Slice name) {
    while (repeats && !slice_is(name, repeats->name)) repeats = repeats->outer;
    return repeats;
}
