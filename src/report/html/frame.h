/* What every page is made of: its style, its data as JSON, and the script that shows the data.
 * Scripts put a user's text on the page only as text nodes. */
#pragma once

#include "base/text.h"

typedef enum { PAGE_WORKLOAD, PAGE_RUN, PAGE_DIFF } PageKind;

void frame_begin(Text *page, const char *title);

/* A document that the script reads by its name. Clears `json`. */
void frame_add_data(Text *page, const char *name, Text *json);

/* `plain` is shown where scripts do not run. */
void frame_end(Text *page, PageKind kind, const char *plain);

/* For an element's content or a quoted attribute. */
void html_add_text(Text *page, const char *string);
