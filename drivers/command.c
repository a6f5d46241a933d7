#include "drivers/command.h"

#include "base/output_file.h"
#include "cluster/outcome.h"

ExitStatus command_fail(const Error *error) {
    Text text = {.sink = stderr};
    outcome_add_message(NULL, "sketchplan", error->message, &text);
    text_free(&text);
    return STATUS_NOTHING_DONE;
}

ExitStatus command_print(Text *text, ExitStatus status) {
    Error error;
    OutputFile output;
    bool opened = output_file_open(&output, NULL, &error);
    if (opened) text_add(&output.text, text_string(text));
    text_free(text);
    return opened && output_files_commit(&output, 1, &error) ? status : command_fail(&error);
}
