#include "report/page.h"

#include "plan/describe.h"

#include <math.h>
#include <string.h>

enum { PAGE_WIDTH = 100, LONGEST_TEXT = 84 };

void page_add_brief(Text *text, const char *string, bool whole) {
    text_add_brief(text, string, whole ? SIZE_MAX : LONGEST_TEXT);
}

void page_add_group(Text *text, const Memo *memo, GroupId group, bool whole) {
    Text words = {0};
    /* SQL is described from its table upwards, so a cut would lose the step that is meant. */
    if (group_is_relational(memo, group) && !whole)
        describe_candidate(memo, memo->groups.first_candidate[group.index], &words);
    else
        describe_group(memo, group, &words);
    page_add_brief(text, text_string(&words), whole);
    text_free(&words);
}

void page_add_wrapped(Text *text, int column, const char *words) {
    Text line = {0};
    text_add_one_line(&line, words);
    size_t used = 0;
    for (const char *word = text_string(&line); *word;) {
        size_t length = strcspn(word, " ");
        if (used && (size_t)column + used + 1 + length > PAGE_WIDTH) {
            text_format(text, "\n%*s", column, "");
            used = 0;
        }
        text_format(text, "%s%.*s", used ? " " : "", (int)length, word);
        used += length + (used > 0);
        word += length + (word[length] == ' ');
    }
    text_add_char(text, '\n');
    text_free(&line);
}

static void add_aligned(Text *text, const char *sign, double dollars_per_second) {
    Text cell = {0};
    text_add(&cell, sign);
    text_add_monthly_cost(&cell, dollars_per_second);
    text_format(text, "%*s", PAGE_COST_WIDTH, text_string(&cell));
    text_free(&cell);
}

void page_add_cost(Text *text, double dollars_per_second) {
    add_aligned(text, "", dollars_per_second);
}

void page_add_difference(Text *text, double dollars_per_second) {
    add_aligned(text, dollars_per_second < 0 ? "-" : "+", fabs(dollars_per_second));
}

const char *page_separator(uint32_t position, uint32_t count) {
    return position == 0 ? "" : position + 1 == count ? " and " : ", ";
}

void page_add_heading(Text *text, const Plan *plan) {
    uint32_t count = plan->node_of_query.count, planned = 0;
    for (uint32_t query = 0; query < count; query++)
        planned += plan->node_of_query.items[query] != NO_INDEX;
    text_add_one_line(text, plan->memo->workload->id);
    text_format(text, ": %u of %u %s planned, for ", planned, count,
                count == 1 ? "query" : "queries");
    text_add_monthly_cost(text, plan->cost);
    text_add(text, plan->optimal ? " a month\n" : " a month, not proven optimal\n");
}
