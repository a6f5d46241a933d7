/* The note that goes with the rule files. */
#include "report/export/export.h"

#include <math.h>

static const char *plural(double count) { return count == 1 ? "" : "s"; }

static void add_monthly(Text *text, double dollars_per_second) {
    text_add_monthly_cost(text, dollars_per_second);
    text_add(text, " a month");
}

static void write_totals(const Export *export, uint32_t file_count, Text *text) {
    uint32_t rules = 0, rewritten = 0, added = 0;
    double series = 0;
    for (uint32_t i = 0; i < export->rules->groups.count; i++) {
        rules += export->rules->groups.items[i].rules.count;
        added += export->edits[i].new_rules.count;
    }
    for (uint32_t i = 0; i < export->scopes.count; i++)
        rewritten += export->scopes.items[i].rewrites.count;
    for (uint32_t i = 0; i < export->changes.count; i++)
        series += ceil(export->changes.items[i]->series);
    text_format(text,
                "%u rule%s in %u file%s: %u rewritten, and %u recording rule%s added, with "
                "about %.0f series.\nEstimated cost: ",
                rules, plural(rules), file_count, plural(file_count), rewritten, added,
                plural(added), series);
    add_monthly(text, export->cost_before);
    text_add(text, " before, and ");
    add_monthly(text, export->cost_before - export->saving);
    text_format(text, " after (%.1f%% less).\n",
                export->saving > 0 ? 100 * export->saving / export->cost_before : 0);
    if (export->left_out)
        text_format(text, "--top leaves out %u more change%s.\n", export->left_out,
                    plural(export->left_out));
    if (!export->options.max_staleness_ms) {
        text_add(text,
                 "No answer changes: a rule reads only what its own group has just recorded.\n");
        return;
    }
    text_add(text, "Answers may rest on results up to ");
    text_add_duration(text, export->options.max_staleness_ms);
    text_add(text, " old. All the files must be loaded by one server.\n");
}

/* Returns how long the last of them has to wait for the first result. */
static int64_t write_readings(const Change *change, Text *text) {
    static const char *const ways[] = {"as it is", "through a filter", "as a rollup",
                                       "as a rollup through a filter"};
    int64_t wait = 0;
    for (uint32_t i = 0; i < change->readings.count; i++) {
        const Reading *reading = &change->readings.items[i];
        if (i && reading->name == reading[-1].name && reading->how == reading[-1].how) continue;
        text_add(text, "   Read by:  ");
        text_add_one_line(text, reading->name);
        text_format(text, ", %s", ways[reading->how]);
        if (reading->staleness_ms) {
            text_add(text, ", from another group and up to ");
            text_add_duration(text, reading->staleness_ms);
            text_add(text, " later");
        }
        text_add_char(text, '\n');
        wait = MAX(wait, reading->staleness_ms);
    }
    return wait;
}

static void write_change(const Export *export, const Change *change, const char *file, Text *text) {
    text_add(text, change->expression ? "Add " : "Reuse ");
    text_add_one_line(text, change->name);
    text_add(text, "\n   In:       ");
    text_add_one_line(text, file);
    text_add(text, ", group ");
    text_add_one_line(text, export->rules->groups.items[change->place.group].name);
    text_add(text, "\n   Records:  ");
    text_add_one_line(text, change->expression ? change->expression
                                               : query_at(export->rules, change->place)->text);
    text_add(text, "\n   Saving:   ");
    add_monthly(text, change->saving);
    double percent = 100 * change->saving / export->cost_before;
    text_format(text, ", %s%.2f%% of the cost\n   Series:   %s%.0f added\n",
                percent < 0.01 ? "under " : "", fmax(percent, 0.01),
                change->expression ? "about " : "", ceil(change->series));
    int64_t wait = write_readings(change, text);
    text_add(text, "   Complete: ");
    if (wait && change->expression) {
        text_add(text, "after ");
        text_add_duration(text, wait);
        text_add(text, "; until then, readers in other groups find no series\n");
    } else {
        text_add(text, "at once, with no backfill\n");
    }
}

static void write_obstacles(const Export *export, Text *text) {
    uint32_t foreign = 0;
    const RuleGroup *first = NULL;
    for (uint32_t i = 0; i < export->rules->groups.count; i++)
        if (export->rules->groups.items[i].foreign_key && !foreign++)
            first = &export->rules->groups.items[i];
    if (first) {
        text_format(
            text, "\nLeft as they are: %u group%s with a key that is not Prometheus's, such as \"",
            foreign, plural(foreign));
        text_add_one_line(text, first->foreign_key);
        text_add(text, "\" in ");
        text_add_one_line(text, first->file_name);
        text_add(text, ".\n");
    }
    if (export->obstacles.count)
        text_add(text,
                 "\nSome results are not recorded, since these selectors could match them:\n");
    for (uint32_t i = 0; i < export->obstacles.count; i++) {
        text_add(text, "   ");
        text_add_one_line(text, export->obstacles.items[i]);
        text_add_char(text, '\n');
    }
}

void export_write_note(const Export *export, const ExportedFiles *files, Text *text) {
    const char **file_of_group = ALLOCATE(const char *, export->rules->groups.count);
    for (uint32_t i = 0; i < files->count; i++)
        for (uint32_t j = 0; j < files->items[i].groups.count; j++)
            file_of_group[files->items[i].groups.items[j]] = files->items[i].name;
    write_totals(export, files->count, text);
    for (uint32_t i = 0; i < export->changes.count; i++) {
        const Change *change = export->changes.items[i];
        text_format(text, "\n%u. ", i + 1);
        write_change(export, change, file_of_group[change->place.group], text);
    }
    write_obstacles(export, text);
    free((void *)file_of_group);
}
