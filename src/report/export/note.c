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
        if (!group_is_for_prometheus(export->rules, i)) continue;
        for (uint32_t j = 0; j < export->rules->groups.items[i].rules.count; j++, rules++)
            rewritten += export->edits[i].expressions[j] != NULL;
        added += export->edits[i].new_rules.count;
    }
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
    const Reading *end = change->readings.items + change->readings.count;
    for (const Reading *reading = change->readings.items, *next; reading < end; reading = next) {
        unsigned used = 0;
        for (next = reading; next < end && next->name == reading->name; next++)
            used |= 1U << next->how;
        text_add(text, "   Read by:  ");
        text_add_one_line(text, reading->name);
        const char *joint = ", ";
        for (unsigned how = 0; how < COUNT_OF(ways); how++) {
            if (!(used >> how & 1)) continue;
            text_format(text, "%s%s", joint, ways[how]);
            joint = " and ";
        }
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

static void write_selectors(const Export *export, Text *text) {
    if (export->narrowed.count)
        text_add(text, "\nThese rules select series of any name. To keep their answers, they now "
                       "leave the new names out:\n");
    for (uint32_t i = 0; i < export->narrowed.count; i++) {
        text_add(text, "   ");
        text_add_one_line(text, export->narrowed.items[i]);
        text_add_char(text, '\n');
    }
    if (export->obstacles.count)
        text_add(text,
                 "\nSome results are not shared, since these selectors would see the new "
                 "series. Give each a metric name, or a matcher such as __name__!~\".*:.*\":\n");
    for (uint32_t i = 0; i < export->obstacles.count; i++) {
        text_add(text, "   ");
        text_add_one_line(text, export->obstacles.items[i]->text);
        text_add(text, " in ");
        text_add_one_line(text, export->obstacles.items[i]->query);
        text_add_char(text, '\n');
    }
}

/* The groups of which one thing has to be said. */
typedef struct {
    uint32_t count;
    const RuleGroup *first;
} Oddity;

static void write_oddity(Oddity oddity, const char *what, Text *text) {
    if (!oddity.count) return;
    text_format(text, "\n%s: %u group%s, such as ", what, oddity.count, plural(oddity.count));
    text_add_one_line(text, oddity.first->name);
    text_add(text, " in ");
    text_add_one_line(text, oddity.first->file_name);
    text_add(text, ".\n");
}

static void write_oddities(const RuleSet *rules, Text *text) {
    Oddity other_language = {0}, foreign = {0}, thanos = {0};
    for (uint32_t i = 0; i < rules->groups.count; i++) {
        const RuleGroup *group = &rules->groups.items[i];
        Oddity *oddity = !group_is_for_prometheus(rules, i) ? &other_language
                         : group->foreign_key               ? &foreign
                         : group->has_thanos_key            ? &thanos
                                                            : NULL;
        if (oddity && !oddity->count++) oddity->first = group;
    }
    write_oddity(other_language, "Left out, with no rule for Prometheus", text);
    write_oddity(thanos, "Written without " THANOS_KEY ", so not for a Thanos ruler", text);
    if (!foreign.count) return;
    Text what = {0};
    text_add(&what, "Not rewritten, and refused by Prometheus for a key like \"");
    text_add_one_line(&what, foreign.first->foreign_key);
    text_add_char(&what, '"');
    write_oddity(foreign, text_string(&what), text);
    text_free(&what);
}

void export_write_note(const Export *export, const ExportedFiles *files, Text *text) {
    const char **file_of_group = ALLOCATE(const char *, export->rules->groups.count);
    for (uint32_t i = 0; i < files->count; i++)
        for (uint32_t j = 0; j < files->items[i].groups.count; j++)
            file_of_group[files->items[i].groups.items[j]] = files->items[i].name;
    write_totals(export, files->count, text);
    write_oddities(export->rules, text);
    write_selectors(export, text);
    for (uint32_t i = 0; i < export->changes.count; i++) {
        const Change *change = export->changes.items[i];
        text_format(text, "\n%u. ", i + 1);
        write_change(export, change, file_of_group[change->place.group], text);
    }
    free((void *)file_of_group);
}
