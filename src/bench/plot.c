#include "bench/plot.h"

#include <math.h>

enum { WIDTH = 760, HEIGHT = 440, LEFT = 78, RIGHT = 590, TOP = 78, BOTTOM = 380 };
enum { MOST_LINES = 8, LABEL_SPACING = 16 };

/* Okabe and Ito's palette, which the colour-blind can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};
#define GREY "#8a9099"

typedef struct {
    double least, most; /* values */
    double from, to;    /* pixels */
} Axis;

typedef struct {
    const char *name, *colour;
    double end_x, end_y;
} Line;

void plot_add(Plot *plot, PlotPoint point) {
    if (point.x > 0 && point.y > 0 && isfinite(point.y)) VECTOR_PUSH(&plot->points, point);
}

static double place(Axis axis, double value) {
    return axis.from +
           (axis.to - axis.from) * log(value / axis.least) / log(axis.most / axis.least);
}

static Axis axis_around(const Plot *plot, bool vertical) {
    Axis axis = {INFINITY, 0, vertical ? BOTTOM : LEFT, vertical ? TOP : RIGHT};
    for (uint32_t i = 0; i < plot->points.count; i++) {
        double value = vertical ? plot->points.items[i].y : plot->points.items[i].x;
        axis.least = fmin(axis.least, value);
        axis.most = fmax(axis.most, value);
    }
    double margin = fmax(pow(axis.most / axis.least, 0.04), vertical ? 1.6 : 1.1);
    axis.least /= margin;
    axis.most *= margin;
    return axis;
}

static void add_tick_label(Text *text, double value) {
    if (value >= 1e6)
        text_format(text, "%gM</text>\n", value / 1e6);
    else
        text_format(text, value >= 1e4 ? "%gk</text>\n" : "%g</text>\n",
                    value >= 1e4 ? value / 1e3 : value);
}

static void write_grid(Axis y, Text *text) {
    static const double steps[] = {1, 2, 5};
    size_t step_count = y.most / y.least > 300 ? 1 : COUNT_OF(steps);
    for (int power = (int)floor(log10(y.least)); pow(10, power) <= y.most; power++) {
        for (size_t i = 0; i < step_count; i++) {
            double value = steps[i] * pow(10, power), at = place(y, value);
            if (value < y.least || value > y.most) continue;
            text_format(text,
                        "<path d='M%d %.1fH%d' stroke='#e6e8eb'/>"
                        "<text x='%d' y='%.1f' text-anchor='end'>",
                        LEFT, at, RIGHT, LEFT - 8, at + 4);
            add_tick_label(text, value);
        }
    }
}

/* The ticks are the values that were measured. */
static void write_x_axis(const Plot *plot, Axis x, Text *text) {
    text_format(text, "<path d='M%d %dH%d' stroke='" GREY "'/>\n", LEFT, BOTTOM, RIGHT);
    for (uint32_t i = 0; i < plot->points.count; i++) {
        double at = place(x, plot->points.items[i].x);
        bool crowded = false;
        for (uint32_t j = 0; j < i; j++)
            crowded |= fabs(place(x, plot->points.items[j].x) - at) < 24;
        if (crowded) continue;
        text_format(text,
                    "<path d='M%.1f %dv5' stroke='" GREY "'/>"
                    "<text x='%.1f' y='%d' text-anchor='middle'>",
                    at, BOTTOM, at, BOTTOM + 20);
        add_tick_label(text, plot->points.items[i].x);
    }
}

static void write_line(const Plot *plot, Line *line, Axis x, Axis y, Text *text) {
    bool is_guide = strcmp(line->colour, GREY) == 0;
    Text marks = {0};
    for (uint32_t i = 0; i < plot->points.count; i++) {
        PlotPoint point = plot->points.items[i];
        if (strcmp(point.line, line->name) != 0) continue;
        double at_x = place(x, point.x), at_y = place(y, point.y);
        if (line->end_x > 0)
            text_format(text, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='%d'%s/>\n",
                        line->end_x, line->end_y, at_x, at_y, line->colour, is_guide ? 1 : 2,
                        point.hollow ? " stroke-dasharray='5 4'" : "");
        if (!is_guide)
            text_format(&marks,
                        "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s' stroke='%s' "
                        "stroke-width='1.5'><title>%.3g</title></circle>\n",
                        at_x, at_y, point.hollow ? "white" : line->colour, line->colour, point.y);
        line->end_x = at_x;
        line->end_y = at_y;
    }
    text_add(text, text_string(&marks));
    text_free(&marks);
}

static size_t find_lines(const Plot *plot, Line *lines) {
    size_t count = 0, coloured = 0;
    for (uint32_t i = 0; i < plot->points.count; i++) {
        const char *name = plot->points.items[i].line;
        size_t found = 0;
        while (found < count && strcmp(lines[found].name, name) != 0) found++;
        if (found < count) continue;
        CHECK(count < MOST_LINES);
        bool is_guide = plot->guide && strcmp(name, plot->guide) == 0;
        lines[count++] =
            (Line){name, is_guide ? GREY : colours[coloured++ % COUNT_OF(colours)], 0, 0};
    }
    return count;
}

static int compare_heights(const void *left, const void *right) {
    const Line *a = left, *b = right;
    return a->end_y != b->end_y ? COMPARE(a->end_y, b->end_y) : strcmp(a->name, b->name);
}

/* Each name follows the end of its line, and moves down if that place is taken. */
static void write_names(Line *lines, size_t count, Text *text) {
    qsort(lines, count, sizeof *lines, compare_heights);
    for (size_t i = 0; i < count; i++) {
        for (size_t above = 0; above < i; above++)
            if (lines[above].end_x == lines[i].end_x)
                lines[i].end_y = fmax(lines[i].end_y, lines[above].end_y + LABEL_SPACING);
        text_format(text, "<text x='%.1f' y='%.1f' fill='%s' font-weight='bold'>%s</text>\n",
                    lines[i].end_x + 10, lines[i].end_y + 4, lines[i].colour, lines[i].name);
    }
}

void plot_write(const Plot *plot, Text *text) {
    CHECK(plot->points.count);
    text_format(text,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                "viewBox='0 0 %d %d' font-family='Helvetica, Arial, sans-serif' font-size='12' "
                "fill='#4a5059'>\n<title>%s</title>\n"
                "<rect width='100%%' height='100%%' fill='white'/>\n"
                "<text x='24' y='32' font-size='17' font-weight='bold' fill='#16191d'>%s</text>\n"
                "<text x='24' y='53'>%s</text>\n"
                "<text x='%d' y='%d' text-anchor='middle'>%s</text>\n"
                "<text transform='translate(30 %d) rotate(-90)' text-anchor='middle'>%s</text>\n",
                WIDTH, HEIGHT, WIDTH, HEIGHT, plot->title, plot->title, plot->note,
                (LEFT + RIGHT) / 2, BOTTOM + 42, plot->x_title, (TOP + BOTTOM) / 2, plot->y_title);
    Axis x = axis_around(plot, false), y = axis_around(plot, true);
    write_grid(y, text);
    write_x_axis(plot, x, text);
    Line lines[MOST_LINES];
    size_t count = find_lines(plot, lines);
    for (size_t i = count; i-- > 0;) write_line(plot, &lines[i], x, y, text);
    write_names(lines, count, text);
    text_add(text, "</svg>\n");
}
