#include "input/dashboard/layout.h"

typedef struct {
    const LayoutVisitor *visitor;
    Map by_name; /* library panels, or the placed elements of the second schema */
    VECTOR(const Value *) library;
    VECTOR(const Repeat *) repeats_of_element;
} Walk;

static const Value *get_kind(const Value *object, const char *key, ValueKind kind) {
    const Value *member = value_get(object, key);
    return member && member->kind == kind ? member : NULL;
}

static const Value *second_schema_elements(const Value *dashboard) {
    bool fits = value_get(dashboard, "layout") || value_get(dashboard, "timeSettings");
    return fits ? get_kind(dashboard, "elements", VALUE_OBJECT) : NULL;
}

/* Much other JSON has "rows". */
static bool is_dashboard(const Value *value) {
    const Value *rows = get_kind(value, "rows", VALUE_LIST);
    FOR_EACH_CHILD(row, rows) {
        if (value_get(row, "panels")) return true;
    }
    return get_kind(value, "panels", VALUE_LIST) || second_schema_elements(value) ||
           (rows && value_get(value, "schemaVersion"));
}

const Value *layout_find_dashboard(const Value *root) {
    const Value *places[] = {root, value_get(root, "dashboard"), value_get(root, "spec")};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (is_dashboard(places[i])) return places[i];
    return NULL;
}

static const Repeat *add_repeat(Walk *walk, const Repeat *outer, const char *name,
                                const char *value) {
    if (!name) return outer;
    Repeat *repeat = ARENA_NEW(walk->visitor->arena, Repeat, 1);
    *repeat = (Repeat){name + (*name == '$'), value, outer};
    return repeat;
}

/* Old versions saved each repeat as a panel of its own, with its value. */
static const Repeat *classic_repeats(Walk *walk, const Value *panel, const Repeat *repeats) {
    enum { MOST_SAVED_VALUES = 4 };
    repeats = add_repeat(walk, repeats, value_peek_name(panel, "repeat"), NULL);
    const Value *saved = get_kind(panel, "scopedVars", VALUE_OBJECT);
    if (!saved || !value_get(panel, "repeatPanelId") || saved->count > MOST_SAVED_VALUES)
        return repeats;
    FOR_EACH_CHILD(member, saved) {
        repeats = add_repeat(walk, repeats, member->key, value_peek_name(member, "value"));
    }
    return repeats;
}

/* An exported dashboard carries its library panels along; any other only links to them. */
static const Value *follow_library_link(Walk *walk, const Value *panel) {
    const Value *link = value_get(panel, "libraryPanel");
    if (!link || value_get(panel, "targets")) return panel;
    const char *uid = value_peek_name(link, "uid");
    uint32_t index = uid ? map_find(&walk->by_name, hash_string(uid)) : NO_INDEX;
    if (index < walk->library.count) return walk->library.items[index];
    walk->visitor->miss_library_panel(walk->visitor->state, link);
    return panel;
}

static bool visit_classic_panel(Walk *walk, const Value *panel, const Repeat *repeats) {
    PanelTarget target = {.options = panel,
                          .panel_datasource = value_get(panel, "datasource"),
                          .title = value_peek_name(panel, "title"),
                          .repeats = repeats};
    FOR_EACH_CHILD(model, get_kind(panel, "targets", VALUE_LIST)) {
        target.model = model;
        target.datasource = value_get(model, "datasource");
        target.letter = value_peek_name(model, "refId");
        TRY(walk->visitor->visit(walk->visitor->state, &target));
        target.place++;
    }
    return true;
}

/* A collapsed or old row holds its panels; an open one is followed by them. */
static bool visit_classic_list(Walk *walk, const Value *list, const Repeat *outer) {
    const Repeat *of_row = outer;
    FOR_EACH_CHILD(panel, list) {
        const char *type = value_peek_name(panel, "type");
        bool is_row = type && strcmp(type, "row") == 0;
        const Repeat *repeats = classic_repeats(walk, panel, is_row ? outer : of_row);
        if (is_row) of_row = repeats;
        TRY(visit_classic_panel(walk, follow_library_link(walk, panel), repeats));
        TRY(visit_classic_list(walk, get_kind(panel, "panels", VALUE_LIST), repeats));
    }
    return true;
}

static bool visit_classic(Walk *walk, const Value *dashboard) {
    FOR_EACH_CHILD(element, value_get(dashboard, "__elements")) {
        const char *uid = value_peek_name(element, "uid");
        if (!uid || !value_get(element, "model")) continue;
        map_intern(&walk->by_name, hash_string(uid), walk->library.count);
        VECTOR_PUSH(&walk->library, value_get(element, "model"));
    }
    return visit_classic_list(walk, get_kind(dashboard, "panels", VALUE_LIST), NULL) &&
           visit_classic_list(walk, get_kind(dashboard, "rows", VALUE_LIST), NULL);
}

/* Grids, rows and tabs nest freely, and all that matters of them is what repeats. */
static void place_elements(Walk *walk, const Value *layout, const Repeat *repeats) {
    repeats =
        add_repeat(walk, repeats, value_peek_name(value_get(layout, "repeat"), "value"), NULL);
    const char *name = value_peek_name(value_get(layout, "element"), "name");
    if (name) {
        map_intern(&walk->by_name, hash_string(name), walk->repeats_of_element.count);
        VECTOR_PUSH(&walk->repeats_of_element, repeats);
    }
    FOR_EACH_CHILD(child, layout) place_elements(walk, child, repeats);
}

static bool visit_element(Walk *walk, const Value *element) {
    const Value *panel = value_get(element, "spec"), *link = value_get(panel, "libraryPanel");
    if (link) walk->visitor->miss_library_panel(walk->visitor->state, link);
    const Value *group = value_get(value_get(panel, "data"), "spec");
    PanelTarget target = {.options = value_get(group, "queryOptions"),
                          .title = value_peek_name(panel, "title")};
    uint32_t index = map_find(&walk->by_name, hash_string(element->key));
    if (index < walk->repeats_of_element.count)
        target.repeats = walk->repeats_of_element.items[index];
    FOR_EACH_CHILD(item, value_get(group, "queries")) {
        const Value *entry = value_get(item, "spec"), *query = value_get(entry, "query");
        /* The alpha version has the plugin as the query's kind, and the datasource beside it. */
        bool is_alpha = !value_get(query, "group");
        target.model = value_get(query, "spec");
        target.plugin = value_peek_name(query, is_alpha ? "kind" : "group");
        target.datasource = value_get(is_alpha ? entry : query, "datasource");
        target.letter = value_peek_name(entry, "refId");
        TRY(!target.model || walk->visitor->visit(walk->visitor->state, &target));
        target.place++;
    }
    return true;
}

static bool visit_second_schema(Walk *walk, const Value *dashboard) {
    place_elements(walk, value_get(dashboard, "layout"), NULL);
    FOR_EACH_CHILD(element, second_schema_elements(dashboard)) TRY(visit_element(walk, element));
    return true;
}

bool layout_visit_targets(const Value *dashboard, const LayoutVisitor *visitor) {
    Walk walk = {.visitor = visitor};
    bool finished = second_schema_elements(dashboard) ? visit_second_schema(&walk, dashboard)
                                                      : visit_classic(&walk, dashboard);
    map_free(&walk.by_name);
    VECTOR_FREE(&walk.library);
    VECTOR_FREE(&walk.repeats_of_element);
    return finished;
}
