/* The options of every command: one table gives both the parser and the help. */
#pragma once

#include "drivers/command.h"

/* `arguments[0]` is the command's name. Stops at --help. The caller always frees the settings. */
bool options_parse(const Command *command, int count, char **arguments, Settings *settings,
                   bool *wants_help, Error *error);

void options_write_help(const Command *command, Text *text);
