/* A Team over the ranks of an open network. */
#pragma once

#include "base/team.h"
#include "cluster/network.h"

/* Both are collective. Closing waits until all that was sent has been received. */
Team team_open(Network *network);
void team_close(Team *team);
