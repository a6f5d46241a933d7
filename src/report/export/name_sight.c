#include "report/export/name_sight.h"

#include "report/export/metric_names.h"
#include "report/export/semantics.h"

/* From an opening quote or a comment's start to its last character, or else to the text's. */
static const char *end_of_literal(const char *start) {
    bool is_comment = *start == '/';
    const char *at = start + is_comment;
    while (at[1]) {
        at++;
        if (is_comment ? at[0] == '*' && at[1] == '/' : *at == *start) return at + is_comment;
        if (*at == '\\' && at[1] && (*start == '"' || *start == '\'')) at++;
    }
    return at;
}

/* An alert's templates get the labels with the name still among them. They are safe only if they
 * take the labels one by one, and never `.` or `$`, which hold them all. */
static bool template_sees_name(const char *text) {
    if (!(text = strstr(text, "{{"))) return false;
    if (strstr(text, METRIC_NAME_LABEL)) return true;
    for (bool in_action = false; *text; text++) {
        if (text[0] == text[1] && (*text == '{' || *text == '}')) in_action = *text == '{';
        if (in_action && (strchr("\"'`", *text) || (text[0] == '/' && text[1] == '*'))) {
            text = end_of_literal(text);
            continue;
        }
        if (!in_action || (*text != '.' && *text != '$')) continue;
        bool is_all = strncmp(text, "$labels", strlen("$labels")) == 0 ||
                      strncmp(text, ".Labels", strlen(".Labels")) == 0;
        if (is_all ? text[strlen("$labels")] != '.' : !is_name_character(text[1])) return true;
    }
    return false;
}

NameSight sight_of_rule(const Rule *rule) {
    if (rule->record) return NAMES_UNSEEN;
    for (uint32_t i = 0; i < rule->labels.count; i++)
        if (template_sees_name(rule->labels.items[i].value)) return NAMES_SEEN;
    FOR_EACH_CHILD(annotation, value_get(rule->value, "annotations")) {
        if (annotation->text && template_sees_name(annotation->text)) return NAMES_SEEN;
    }
    return NAMES_UNSEEN;
}

NameSight sight_of_input(const Operation *operation, uint32_t input, NameSight of_result) {
    /* What passes names on, and fails if two series end up with the same labels. */
    NameSight checked = MAX(of_result, NAMES_COMPARED);
    switch (operation->function) {
    case FUNCTION_OR: return of_result ? NAMES_SEEN : NAMES_UNSEEN;
    case FUNCTION_AND:
    case FUNCTION_UNLESS: return input ? NAMES_UNSEEN : of_result;
    case FUNCTION_SORT:
    case FUNCTION_SORT_DESC: return of_result;
    case FUNCTION_LABEL_REPLACE:
    case FUNCTION_LABEL_JOIN: return checked;
    case FUNCTION_HISTOGRAM_QUANTILE:
    case FUNCTION_HISTOGRAM_FRACTION: return NAMES_COMPARED;
    default: break;
    }
    if (operation->kind == OPERATOR_FILTER) return of_result;
    if (may_keep_name(operation->function)) return checked;
    return operation->kind == OPERATOR_JOIN && is_filtering_join(operation) &&
                   input == labelling_side(operation)
               ? checked
               : NAMES_UNSEEN;
}
