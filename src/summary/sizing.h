/* Sizes that are in no list, but made for one need. */
#pragma once

#include "summary/family.h"

enum { MOST_SIZES_FOR_NEED = 2 };

/* The size of fewest bytes that meets the need. Where updates can be made cheaper for up to four
 * times the bytes, also the size that does so best. Returns how many there are. */
uint32_t sizes_for_need(const Family *family, const Answer *answer, Need need,
                        Parameters sizes[MOST_SIZES_FOR_NEED]);
