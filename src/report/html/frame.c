#include "report/html/frame.h"

/* The assembler finds the file on the include path. CMakeLists.txt tracks the dependency. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n.global " #name "\n" #name ":\n"                                \
            ".incbin \"report/html/" file "\"\n.byte 0\n.popsection");                             \
    extern const char name[]

EMBED(page_style, "page.css");
EMBED(parts_script, "parts.js");
EMBED(table_script, "table.js");
EMBED(graph_script, "graph.js");
EMBED(memo_script, "memo.js");
EMBED(workload_script, "workload.js");
EMBED(run_script, "run.js");
EMBED(diff_script, "diff.js");

void html_add_text(Text *page, const char *string) {
    for (;;) {
        size_t plain = strcspn(string, "<>&\"'");
        text_add_bytes(page, string, plain);
        if (!string[plain]) return;
        text_format(page, "&#%d;", string[plain]);
        string += plain + 1;
    }
}

void frame_begin(Text *page, const char *title) {
    text_add(page, "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
                   "<link rel=\"icon\" href=\"data:,\">\n<title>");
    html_add_text(page, title);
    text_format(page, " \xC2\xB7 sketchplan</title>\n<style>\n%s</style>\n</head>\n<body>\n",
                page_style);
}

/* In JSON a "<" can only be inside a string, and a line break only outside. */
void frame_add_data(Text *page, const char *name, Text *json) {
    text_format(page, "<script type=\"application/json\" id=\"data-%s\">", name);
    for (const char *at = text_string(json); *at;) {
        size_t plain = strcspn(at, "<\n");
        text_add_bytes(page, at, plain);
        at += plain;
        if (*at == '<') text_add(page, "\\u003c");
        at += *at == '<' ? 1 : strspn(at, "\n ");
    }
    text_add(page, "</script>\n");
    text_clear(json);
}

void frame_end(Text *page, PageKind kind, const char *plain) {
    text_add(page, "<noscript><p>The full page needs JavaScript. This is its summary.</p><pre>");
    html_add_text(page, plain);
    text_format(page, "</pre></noscript>\n<script>\n'use strict';\n%s%s", parts_script,
                table_script);
    if (kind == PAGE_WORKLOAD)
        text_format(page, "%s%s%s", graph_script, memo_script, workload_script);
    else
        text_add(page, kind == PAGE_RUN ? run_script : diff_script);
    text_add(page, "</script>\n</body>\n</html>\n");
}
