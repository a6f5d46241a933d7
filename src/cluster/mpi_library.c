#include "cluster/mpi_library.h"

#include "base/check.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

void mpi_library_load(void) {
    /* Global, since its plug-ins look for its symbols. */
    if (dlopen(MPI_LIBRARY_NAME, RTLD_LAZY | RTLD_GLOBAL)) return;
    fprintf(stderr, "sketchplan: cannot load MPI: %s\n", dlerror());
    _Exit(2);
}

void *mpi_library_find(const char *name) {
    void *symbol = dlsym(RTLD_DEFAULT, name);
    CHECK(symbol);
    return symbol;
}
