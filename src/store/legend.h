/* The names behind the numbers in stored tables, so that a reader needs no header file. */
#pragma once

#include "store/hdf5_writer.h"

/* Adds an attribute for each enumeration, with one name on each line. */
void legend_add(Hdf5Writer *writer);
