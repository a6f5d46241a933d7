/* What readers ensure of a workload's values, and planning relies on, for one that was stored. */
#pragma once

#include "workload/workload.h"

bool workload_check(const Workload *workload, Error *error);
bool deployment_check(const Deployment *deployment, Error *error);
