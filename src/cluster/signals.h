/* The signals that ask a run to stop, and those that end it with a crash. */
#pragma once

/* From now on SIGTERM, SIGINT and SIGUSR1 end the process with this status, even if it is waiting
 * for an input. After signals_defer, or under MPI, where ranks must end together, they are only
 * noted. */
void signals_catch(int exit_status);
void signals_defer(void);

/* For a process that its parent will end. */
void signals_ignore(void);

/* The one that was caught, or 0. */
int signals_caught(void);
const char *signals_name(int number);

/* If this thread crashes, standard error gets the id of the workload that it was at. NULL for
 * none. The id must stay valid. */
void signals_blame(const char *id);
