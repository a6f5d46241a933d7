#include "cluster/launch.h"

#include <stdlib.h>

static long number_in(const char *variable, long otherwise) {
    const char *value = getenv(variable);
    return value && *value ? strtol(value, NULL, 10) : otherwise;
}

static bool switched_off(void) { return number_in("SKETCHPLAN_NO_MPI", 0) != 0; }

/* Not SLURM_PROCID, which a plain batch script has too. */
static long launched_rank(void) {
    return switched_off() ? -1 : number_in("PMIX_RANK", number_in("OMPI_COMM_WORLD_RANK", -1));
}

bool launch_uses_mpi(void) { return launched_rank() >= 0; }

bool launch_is_first(void) { return launched_rank() <= 0; }

bool launch_check(Error *error) {
    if (launch_uses_mpi() || switched_off()) return true;
    /* MPICH's and Intel's launchers set PMI_SIZE, as does `srun --mpi=pmi2`. */
    long tasks = number_in("SLURM_STEP_NUM_TASKS", 1), copies = number_in("PMI_SIZE", 1);
    const char *otherwise = "Set SKETCHPLAN_NO_MPI=1 if each has its own work";
    if (tasks > 1)
        return fail(error,
                    "srun started %ld tasks that cannot reach each other: use --mpi=pmix, as in "
                    "`srun --mpi=pmix -n %ld sketchplan ...`, or mpirun if `srun --mpi=list` shows "
                    "no pmix. %s",
                    tasks, tasks, otherwise);
    return copies <= 1 ||
           fail(error,
                "another MPI's launcher started %ld copies that cannot reach each other: use Open "
                "MPI's, as in `mpirun -n %ld --bind-to none sketchplan ...`. %s",
                copies, copies, otherwise);
}
