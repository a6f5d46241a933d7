/* Random text from a grammar. */
#pragma once

#include "base/random.h"
#include "base/text.h"

#include <string.h>

typedef struct {
    /* By capital, each a list of forms that ends in NULL. In a form, a capital after % stands for
     * a form of that rule. */
    const char *const *rules['Z' + 1];
    const char *recursive; /* the capitals whose first form must end the recursion */
} Grammar;

#define FORMS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline void grammar_expand(const Grammar *grammar, Random *random, const char *form,
                                  int depth, Text *text) {
    CHECK(form);
    for (const char *at = form; *at; at++) {
        if (*at != '%' || !at[1]) {
            text_add_char(text, *at);
            continue;
        }
        const char *const *forms = grammar->rules[(size_t) * ++at];
        uint32_t count = 0;
        while (forms[count]) count++;
        bool must_end = depth <= 0 && strchr(grammar->recursive, *at);
        grammar_expand(grammar, random, forms[must_end ? 0 : random_below(random, count)],
                       depth - 1, text);
    }
}
