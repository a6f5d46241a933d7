/* Keeps a command's outputs off the files that it reads. */
#pragma once

#include "input/names.h"

/* Fails if writing one of the outputs would replace one of the inputs, a file in an input folder,
 * or a file that a link in such a folder leads to. */
bool outputs_spare_inputs(Names outputs, Names inputs, Error *error);
