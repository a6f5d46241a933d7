/* Memory that takes one page fault for each 2 MiB, and not 512, where the system allows that. */
#pragma once

#include <stddef.h>

/* Starts the calling thread's heap on huge pages. A second call does nothing. */
void huge_pages_start_heap(void);

/* For the whole huge pages within a block that is yet to be touched. */
void huge_pages_use_for(char *block, size_t size);
