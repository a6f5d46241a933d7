/* Weighs real states. */
#pragma once

#include "summary/family.h"
#include "workload/deployment.h"

StateSize measure_state_size(const Family *family, uint64_t seed);
