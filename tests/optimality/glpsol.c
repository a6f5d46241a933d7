#include "tests/optimality/glpsol.h"

#include "tests/support/program.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool run_glpsol(const char *model, const char *solution) {
    /* Its default rule can branch for minutes under a latency row. */
    const char *arguments[] = {"glpsol", "--pcost", "--lp", model, "--write", solution, NULL};
    int status = test_run_program(arguments, "/dev/null");
    return EXPECT_THAT(status == 0, "glpsol (package glpk-utils) is missing, or refused the model");
}

/* The line is "s mip ROWS COLUMNS o OBJECTIVE", or "s bas ROWS COLUMNS f f OBJECTIVE" where no
 * variable is whole. Other letters mean that it is not optimal. */
static double read_objective(const char *solution) {
    const char *line = strstr(solution, "\ns ");
    if (!line) return NAN;
    const char *mark = strncmp(line, "\ns mip", 6) == 0 ? " o " : " f f ";
    const char *found = strstr(line, mark);
    return found ? strtod(found + strlen(mark), NULL) : NAN;
}

double glpsol_optimum(Planning *planning) {
    Text model = {0};
    planning_write_milp(planning, &model);
    double scale = strtod(text_string(&model) + strlen("\\ scale "), NULL);
    const char *solution = test_scratch_path("model.solution");
    bool solved = run_glpsol(test_write_file("model.lp", text_string(&model)), solution);
    text_free(&model);
    return solved ? read_objective(test_read_file(solution)) / scale : NAN;
}
