#include "report/diff/diff.h"
#include "report/html/frame.h"
#include "report/html/html.h"

void html_write_diff(const Diff *diff, Text *text) {
    Text part = {0};
    text_format(&part, "%s to %s", diff->name[BEFORE], diff->name[AFTER]);
    frame_begin(text, text_string(&part));
    text_clear(&part);
    diff_write_json(diff, false, &part);
    frame_add_data(text, "diff", &part);
    diff_write_text(diff, false, &part);
    frame_end(text, PAGE_DIFF, text_string(&part));
    text_free(&part);
}
