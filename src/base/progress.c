#include "base/progress.h"

#include "base/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_DELAY_SECONDS 0.5
#define BAR_PERIOD_SECONDS 0.1
#define ERASE_LINE "\r\033[K"

/* Lines thin out as the work goes on, so that a night's log stays short. */
enum { SHORTEST_LINE_PERIOD_SECONDS = 5, LONGEST_LINE_PERIOD_SECONDS = 60 };
enum { WIDEST_BAR = 30, NARROWEST_BAR = 5, USUAL_COLUMNS = 80 };

Progress progress_begin(const char *unit, uint64_t total) {
    const char *terminal = getenv("TERM");
    bool on_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    double now = clock_seconds();
    return (Progress){.unit = unit,
                      .total = total,
                      .start = now,
                      .next_time =
                          now + (on_terminal ? BAR_DELAY_SECONDS : SHORTEST_LINE_PERIOD_SECONDS),
                      .on_terminal = on_terminal};
}

static double share_done(const Progress *progress, uint64_t done) {
    return done < progress->total ? (double)done / (double)progress->total : 1;
}

static void add_figures(const Progress *progress, uint64_t done, double seconds, Text *text) {
    text_format(text, "%" PRIu64 "/%" PRIu64 " %s (%d%%)", done, progress->total, progress->unit,
                (int)(100 * share_done(progress, done) + 1e-9));
    if (done <= progress->head_start || seconds <= 0) return;
    double rate = (double)(done - progress->head_start) / seconds;
    text_format(text, rate >= 10 ? ", %.0f/s" : ", %.2g/s", rate);
    if (done >= progress->total) return;
    double left = ceil((double)(progress->total - done) / rate);
    text_add(text, ", ");
    text_add_duration(text, 1000 * (int64_t)(left > 3600 ? 60 * ceil(left / 60) : left));
    text_add(text, " left");
}

void progress_describe(const Progress *progress, uint64_t done, double seconds, size_t columns,
                       Text *text) {
    Text figures = {0};
    add_figures(progress, done, seconds, &figures);
    size_t beside_bar = figures.length + sizeof "[] ";
    if (columns >= beside_bar + NARROWEST_BAR) {
        size_t width = MIN(columns - beside_bar, (size_t)WIDEST_BAR);
        size_t filled = (size_t)((double)width * share_done(progress, done));
        text_add_char(text, '[');
        for (size_t i = 0; i < width; i++) text_add_char(text, i < filled ? '#' : '.');
        text_add(text, "] ");
    }
    /* A line that wraps cannot be erased. */
    text_add_bytes(text, figures.bytes,
                   columns ? MIN(figures.length, columns - 1) : figures.length);
    text_free(&figures);
}

static size_t terminal_columns(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

void progress_update(Progress *progress, uint64_t done) {
    double now = clock_seconds(), seconds = now - progress->start;
    if (now < progress->next_time) return;
    Text line = {.sink = stderr};
    if (progress->on_terminal) {
        text_add(&line, ERASE_LINE);
        progress_describe(progress, done, seconds, terminal_columns(), &line);
        progress->is_drawn = true;
        progress->next_time = now + BAR_PERIOD_SECONDS;
    } else {
        text_add(&line, "progress: ");
        progress_describe(progress, done, seconds, 0, &line);
        text_add_char(&line, '\n');
        progress->next_time = now + fmin(fmax(seconds / 4, SHORTEST_LINE_PERIOD_SECONDS),
                                         LONGEST_LINE_PERIOD_SECONDS);
    }
    text_free(&line);
}

void progress_clear(Progress *progress) {
    if (progress->is_drawn) fputs(ERASE_LINE, stderr);
    progress->is_drawn = false;
}
