#include "drivers/comparing.h"

#include "report/html/html.h"

enum { AS_TEXT, AS_JSON, AS_HTML };

static double tolerance;
static unsigned format;

const Option comparing_options[] = {
    {"tolerance", "SHARE",
     "A plan with the same steps counts as unchanged if its cost moved by at most this share. "
     "Default: 0.",
     .number = &tolerance},
    {"only", "ID", "Just this workload.", .text = &given_settings.only_id},
    {"format", "text|json|html", "Default: text.", .choice = &format},
    {"out", "FILE", "Write the differences there, and not to standard output.",
     .text = &given_settings.out_path},
    {"verbose", NULL, "Cut no list of changes.", .flag = &given_settings.plan.verbose},
    {0}};

Diff comparing_begin(const Settings *settings, const char *old, const char *fresh) {
    return (Diff){.name = {old, fresh}, .tolerance = tolerance, .only_id = settings->only_id};
}

void comparing_write(const Diff *diff, const Settings *settings, Text *text) {
    if (format == AS_HTML)
        html_write_diff(diff, text);
    else if (format == AS_JSON)
        diff_write_json(diff, true, text);
    else
        diff_write_text(diff, settings->plan.verbose, text);
}

bool refuse_planning_options(const char *path, Error *error) {
    const Option *given = options_first_given(planning_options);
    return !given ||
           fail(error, "--%s has no effect on %s, whose plans are already made", given->name, path);
}
