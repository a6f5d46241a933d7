/* The rows of tables: made up, or from the user's files. */
#pragma once

#include "replay/engine.h"

void generate_tables(Replay *replay, const Program *queries, DataRequest *request, Dataset *data);

/* A CSV file, or a folder of them, each named after its table. */
bool read_tables(Replay *replay, const char *path, Dataset *data, Error *error);
