#include "report/html/layout.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define PIXELS_PER_INCH 72.0

/* The limits on passes keep dot near linear time, for a few more crossings. */
static void write_graph(const Layout *layout, FILE *stream) {
    fputs("digraph {\nrankdir=BT; ranksep=0.36; nodesep=0.3; nslimit=6; mclimit=0.5\n"
          "node [shape=box, fixedsize=true, label=\"\"]\nedge [arrowhead=none]\n",
          stream);
    for (uint32_t i = 0; i < layout->boxes.count; i++) {
        Point size = layout->boxes.items[i].size;
        fprintf(stream, "%u [width=%.3f, height=%.3f]\n", i, size.x / PIXELS_PER_INCH,
                size.y / PIXELS_PER_INCH);
    }
    for (uint32_t i = 0; i < layout->arrows.count; i++)
        fprintf(stream, "%u -> %u\n", layout->arrows.items[i].from, layout->arrows.items[i].to);
    fputs("}\n", stream);
}

static bool run_dot(FILE *input, FILE *output, Error *error) {
    posix_spawn_file_actions_t actions;
    CHECK(posix_spawn_file_actions_init(&actions) == 0 &&
          posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO) == 0 &&
          posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO) == 0);
    pid_t child;
    int failure =
        posix_spawnp(&child, "dot", &actions, NULL, (char *[]){"dot", "-Tplain", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure == ENOENT)
        return fail(error, "Graphviz's dot is not on the PATH; install the package graphviz");
    if (failure) return fail(error, "cannot run Graphviz's dot: %s", strerror(failure));
    int status;
    return (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0) ||
           fail(error, "Graphviz's dot failed");
}

static Point read_point(const Layout *layout, char **at) {
    double x = strtod(*at, at), y = strtod(*at, at);
    return (Point){x * PIXELS_PER_INCH, layout->size.y - y * PIXELS_PER_INCH};
}

static bool read_box_number(const Layout *layout, char **at, uint32_t *box) {
    *box = (uint32_t)strtoul(*at, at, 10);
    return *box < layout->boxes.count;
}

/* "graph SCALE WIDTH HEIGHT", "node NAME X Y ..." or "edge TAIL HEAD COUNT X Y X Y ..." */
static bool read_line(Layout *layout, char *line) {
    char *at = line + strcspn(line, " ");
    if (string_starts_with(line, "graph ")) {
        at = strchrnul(at + 1, ' ');
        Point corner = read_point(layout, &at);
        layout->size = (Point){corner.x, -corner.y};
    } else if (string_starts_with(line, "node ")) {
        uint32_t number;
        TRY(read_box_number(layout, &at, &number));
        Box *box = &layout->boxes.items[number];
        Point centre = read_point(layout, &at);
        box->corner = (Point){centre.x - box->size.x / 2, centre.y - box->size.y / 2};
    } else if (string_starts_with(line, "edge ")) {
        Arrow arrow = {.first_point = layout->points.count};
        TRY(read_box_number(layout, &at, &arrow.from) && read_box_number(layout, &at, &arrow.to));
        arrow.point_count = (uint32_t)strtoul(at, &at, 10);
        TRY(arrow.point_count > 1 && arrow.point_count < strlen(at));
        for (uint32_t i = 0; i < arrow.point_count; i++)
            VECTOR_PUSH(&layout->points, read_point(layout, &at));
        VECTOR_PUSH(&layout->arrows, arrow);
    }
    return true;
}

static bool read_layout(Layout *layout, FILE *stream, Error *error) {
    uint32_t arrow_count = layout->arrows.count;
    layout->arrows.count = 0;
    char *line = NULL;
    size_t capacity = 0;
    bool sound = fseek(stream, 0, SEEK_SET) == 0;
    while (sound && getline(&line, &capacity, stream) > 0) sound = read_line(layout, line);
    free(line);
    return (sound && layout->arrows.count == arrow_count) ||
           fail(error, "Graphviz's dot gave no usable layout");
}

/* Files, unlike pipes, cannot block either side. */
bool layout_solve(Layout *layout, Error *error) {
    FILE *input = tmpfile(), *output = tmpfile();
    if (input) write_graph(layout, input);
    bool solved = ((input && output && fflush(input) == 0 && fseek(input, 0, SEEK_SET) == 0) ||
                   fail(error, "cannot write a temporary file: %m")) &&
                  run_dot(input, output, error) && read_layout(layout, output, error);
    if (input) fclose(input);
    if (output) fclose(output);
    return solved;
}

void layout_free(Layout *layout) {
    VECTOR_FREE(&layout->boxes);
    VECTOR_FREE(&layout->arrows);
    VECTOR_FREE(&layout->points);
}
