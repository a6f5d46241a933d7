/* The folder that an export is written to. */
#pragma once

#include "base/text.h"
#include "report/export/rule_set.h"

typedef struct {
    const char *name;
    IndexVector groups;
    Text text;
} ExportedFile;

typedef VECTOR(ExportedFile) ExportedFiles;

/* Fails if the folder and the inputs overlap. It need not exist. */
bool export_check_folder(const char *folder, const StringVector *inputs, Error *error);

/* Writes all the files or none. It replaces only what an earlier export wrote and nobody has edited
 * since, and with `removes_stale` removes the rest of that. What it says goes to `messages`. */
bool export_write_folder(const char *folder, const ExportedFiles *files, const RuleSet *rules,
                         bool removes_stale, Text *messages, Error *error);
