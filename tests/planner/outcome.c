#include "tests/planner/outcome.h"

#include "input/input.h"
#include "pipeline/planning.h"
#include "plan/describe.h"
#include "tests/support/test.h"

#include <ctype.h>

/* Groups are written g1, g2, ..., and a candidate is indented under its group. */
static void spell_out_groups(const Memo *memo, const char *written, Text *text) {
    GroupId heading = {0};
    for (const char *at = written; *at;) {
        bool starts_line = at == written || at[-1] == '\n';
        bool is_candidate = starts_line && *at == ' ';
        GroupId group = heading;
        if (is_candidate) {
            at += strspn(at, " ");
        } else if ((starts_line || at[-1] == ' ') && *at == 'g' && isdigit(at[1])) {
            char *end;
            group.index = (uint32_t)strtoul(at + 1, &end, 10) - 1;
            if (starts_line) heading = group;
            at = end;
        } else {
            text_add_char(text, *at++);
            continue;
        }
        text_add_char(text, '<');
        describe_group(memo, group, text);
        text_add(text, is_candidate ? ">: " : ">");
    }
}

static Outcome failure(const Error *error) {
    return (Outcome){.text = test_format("failed: %s\n", error->message)};
}

Outcome plan_workload(Workload *workload, const PlanOptions *options, Format format) {
    Error error = {0};
    if (!input_apply_deployment(workload, &(Deployment){0}, &error)) return failure(&error);
    Planning *planning = planning_begin(workload, options);
    if (!planning_finish(planning, &error)) {
        planning_free(planning);
        return failure(&error);
    }
    Text written = {0}, text = {0};
    planning_write(planning, format, &written);
    if (format == FORMAT_TEXT && options->last_stage < STAGE_SELECT)
        spell_out_groups(&planning->memo, text_string(&written), &text);
    else
        text_add(&text, text_string(&written));
    for (uint32_t i = 0; i < workload->warnings.count; i++)
        text_format(&text, "warning: %s\n", workload->warnings.items[i]);
    Outcome outcome = {test_format("%s", text_string(&text)), planning_summary(planning)};
    text_free(&written);
    text_free(&text);
    planning_free(planning);
    return outcome;
}

Outcome plan_json(const char *workload_file, const PlanOptions *options, Format format) {
    Workload workload = {0};
    Error error = {0};
    Outcome outcome =
        input_parse_workload("case.json", workload_file, strlen(workload_file), &workload, &error)
            ? plan_workload(&workload, options, format)
            : failure(&error);
    workload_free(&workload);
    return outcome;
}

Outcome plan_input(const Input *input) {
    Text file = {0};
    input_write_workload(input, &file);
    Outcome outcome = plan_json(text_string(&file), &input->options, input->format);
    text_free(&file);
    return outcome;
}
