/* MPI, loaded only where a launcher started the process. Its libraries take as long to load as a
 * small workload takes to plan. Include this in place of <mpi.h>, and call through CALL_MPI. */
#pragma once

#include <mpi.h>

/* Ends the process if the library cannot be loaded. For one thread, before any call. */
void mpi_library_load(void);

/* A profiler that was preloaded is still found first. */
void *mpi_library_find(const char *name);

#define CALL_MPI(function, ...)                                                                    \
    ((__typeof__(MPI_##function) *)mpi_library_find("MPI_" #function))(__VA_ARGS__)

/* In Open MPI, handles such as MPI_COMM_WORLD are the addresses of its variables. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)mpi_library_find(#global))
