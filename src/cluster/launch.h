/* What the environment says about how this process was started. None of it starts MPI. */
#pragma once

#include "base/error.h"

/* Whether mpirun or `srun --mpi=pmix` started it, and SKETCHPLAN_NO_MPI is not set. */
bool launch_uses_mpi(void);

/* Whether this is rank 0 or the only process: the one that speaks to the user. */
bool launch_is_first(void);

/* Fails if a launcher started several copies that cannot reach each other. */
bool launch_check(Error *error);
