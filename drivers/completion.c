#include "drivers/manual.h"

typedef enum { TAKES_NOTHING, TAKES_NAME, TAKES_FILE, TAKES_FOLDER, TAKES_OTHER } Takes;

static Takes kind_of(const Option *option) {
    const char *value = option->value;
    if (!value) return TAKES_NOTHING;
    if (option->list_names || strchr(value, '|')) return TAKES_NAME;
    if (strcmp(value, "DIR") == 0) return TAKES_FOLDER;
    bool is_file = strstr(value, "FILE") || strstr(value, "PATH") || strstr(value, "CORPUS");
    return is_file ? TAKES_FILE : TAKES_OTHER;
}

/* With spaces between them. */
static void add_names(Text *text, const Option *option) {
    Text names = {0};
    if (option->list_names)
        option->list_names(&names);
    else
        text_add(&names, option->value);
    for (const char *at = text_string(&names); *at; at++)
        if (*at != ',') text_add_char(text, *at == '|' ? ' ' : *at);
    text_free(&names);
}

static void add_bash_command(Text *text, const Command *command) {
    Options options = options_of(command);
    text_format(text, "    %s)\n        case $previous in\n", command->name);
    for (int i = 0; i < options.count; i++) {
        const Option *option = options.items[i];
        Takes kind = kind_of(option);
        if (kind == TAKES_NOTHING) continue;
        text_format(text, "        --%s) ", option->name);
        if (kind == TAKES_NAME) {
            text_add(text, "words='");
            add_names(text, option);
            text_add(text, "' ");
        } else if (kind != TAKES_OTHER) {
            text_add(text, kind == TAKES_FILE ? "paths=default " : "paths=dirnames ");
        }
        text_add(text, ";;\n");
    }
    text_add(text, "        *) [[ $word != -* ]] && paths=default || words='");
    for (int i = 0; i < options.count; i++)
        text_format(text, "%s--%s", i ? " " : "", options.items[i]->name);
    text_add(text, "' ;;\n        esac ;;\n");
}

void manual_write_bash_completion(Text *text) {
    text_add(text, "# Written by `sketchplan manual --format bash`.\n"
                   "_sketchplan() {\n"
                   "    local word=$2 previous=$3 words='' paths=''\n"
                   "    # Bash makes three words of --name=value.\n"
                   "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                   "    ((COMP_CWORD > 1)) || words='--help --version");
    for (size_t i = 0; commands[i]; i++) text_format(text, " %s", commands[i]->name);
    text_add(text, "'\n    [[ $words ]] || case ${COMP_WORDS[1]} in\n");
    for (size_t i = 0; commands[i]; i++) add_bash_command(text, commands[i]);
    text_add(text, "    esac\n"
                   "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                   "    [[ ! $paths ]] || compopt -o \"$paths\"\n"
                   "}\n"
                   "complete -F _sketchplan sketchplan\n");
}

/* Its first sentence, for the inside of single quotes and of an _arguments specification. */
static void add_zsh_description(Text *text, const char *words) {
    const char *end = strstr(words, ". ");
    if (!end) end = words + strlen(words);
    while (end > words && strchr(".: ", end[-1])) end--;
    for (; words < end; words++) {
        if (strchr("[]:\\", *words)) text_add_char(text, '\\');
        if (*words == '\'') text_add(text, "'\\'");
        text_add_char(text, *words);
    }
}

static void add_zsh_option(Text *text, const Option *option) {
    Takes kind = kind_of(option);
    text_format(text, " \\\n        '%s--%s%s[", option->repeatable || option->texts ? "*" : "",
                option->name, kind == TAKES_NOTHING ? "" : "=");
    add_zsh_description(text, option->help);
    text_add_char(text, ']');
    if (kind != TAKES_NOTHING) text_format(text, ":%s:", option->value);
    if (kind == TAKES_FILE) text_add(text, "_files");
    if (kind == TAKES_FOLDER) text_add(text, "_files -/");
    if (kind == TAKES_NAME) {
        text_add_char(text, '(');
        add_names(text, option);
        text_add_char(text, ')');
    }
    text_add_char(text, '\'');
}

void manual_write_zsh_completion(Text *text) {
    text_add(text, "#compdef sketchplan\n"
                   "# Written by `sketchplan manual --format zsh`.\n"
                   "local -a known=(\n");
    for (size_t i = 0; commands[i]; i++) {
        text_format(text, "    '%s:", commands[i]->name);
        add_zsh_description(text, commands[i]->purpose);
        text_add(text, "'\n");
    }
    text_add(text, ")\n"
                   "if ((CURRENT == 2)); then\n    _describe command known\n    return\nfi\n"
                   "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (size_t i = 0; commands[i]; i++) {
        Options options = options_of(commands[i]);
        text_format(text, "%s)\n    _arguments '*:input:_files'", commands[i]->name);
        for (int j = 0; j < options.count; j++) add_zsh_option(text, options.items[j]);
        text_add(text, " ;;\n");
    }
    text_add(text, "esac\n");
}
