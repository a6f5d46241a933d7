/* Typed row numbers: mixing two kinds of id does not compile. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NO_INDEX UINT32_MAX

#define DEFINE_ID(Name)                                                                            \
    typedef struct {                                                                               \
        uint32_t index;                                                                            \
    } Name

#define NO_ID(Name) ((Name){NO_INDEX})
#define HAS_ID(id) ((id).index != NO_INDEX)
#define SAME_ID(a, b) ((a).index == (b).index)
#define FOR_EACH_ID(Name, id, count) for (Name id = {0}; (id).index < (count); (id).index++)
