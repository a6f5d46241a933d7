/* --facts files: a `data_workload`, or what Prometheus or one of its targets serves. */
#pragma once

#include "input/reader.h"

/* What was scraped, held back so that stated facts win in any order of files. The caller keeps one
 * pointer to it, NULL at first, which reading sets and facts_files_finish or facts_files_free
 * releases. */
typedef struct Scraped Scraped;

/* Reads a file or a pipe, before or after the other inputs. After a failure, only free. */
bool facts_file_read(WorkloadReader *reader, Scraped **scraped, const char *path, Error *error);

/* Fills in what no file has stated. Call it after the last input and after mentions_settle, and
 * before facts are derived for recorded series. */
void facts_files_finish(WorkloadReader *reader, Scraped **scraped);

/* Harmless after facts_files_finish. */
void facts_files_free(Scraped **scraped);
