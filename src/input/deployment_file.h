/* Capabilities and cost inputs, in files of their own or inside a workload file. */
#pragma once

#include "base/arena.h"
#include "input/claims.h"
#include "workload/deployment.h"

typedef struct {
    Deployment deployment; /* what has been read */
    Arena *arena;          /* for its lists */
    Claims *claims;
    Error *error;
} DeploymentReader;

bool capabilities_read(DeploymentReader *reader, const Value *capabilities);
bool measured_guarantees_read(DeploymentReader *reader, const Value *list);
bool cost_inputs_read(DeploymentReader *reader, const Value *cost_inputs);
bool operator_timings_read(DeploymentReader *reader, const Value *object);
bool state_sizes_read(DeploymentReader *reader, const Value *object);

/* Records the setting under its key, so that no other file can contradict it. */
bool deployment_state(DeploymentReader *reader, const Value *setting, double content);
bool deployment_state_list(DeploymentReader *reader, const Value *list, uint64_t hash);
