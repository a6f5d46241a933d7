/* Folders of generated files. */
#pragma once

#include <stdbool.h>

/* Whether the path names nothing, or an empty folder. */
bool folder_is_unused(const char *path);

/* With all that it holds. Links are not followed. */
void folder_remove(const char *path);
