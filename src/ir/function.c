#include "ir/function.h"

static const struct {
    const char *name;
    SignRule sign_rule;
} functions[] = {
#define DESCRIBE(name, text, sign) {text, SIGN_RULE_##sign},
    FUNCTIONS(DESCRIBE)
#undef DESCRIBE
};

const char *function_name(Function function) { return functions[function].name; }

SignRule function_sign_rule(Function function) { return functions[function].sign_rule; }
