/* The man page and the shells' completion, written from the commands and their options. */
#pragma once

#include "drivers/command.h"

void manual_write_man_page(Text *text);
void manual_write_bash_completion(Text *text);
void manual_write_zsh_completion(Text *text);
