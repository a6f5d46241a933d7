#include "replay/sql/scalar.h"

#include <strings.h>

static bool takes(const char *signature, uint32_t count) {
    size_t least = strcspn(signature, "|*"), most = strlen(signature) - (signature[least] != 0);
    return count >= least && (count <= most || strchr(signature, '*'));
}

const Scalar *scalar_named(const char *name, uint32_t count) {
    static const Scalar *const tables[] = {test_scalars, number_scalars, text_scalars,
                                           time_scalars};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Scalar *scalar = tables[i]; scalar->name; scalar++)
            if (strcasecmp(scalar->name, name) == 0 && takes(scalar->signature, count))
                return scalar;
    return NULL;
}

static char letter_at(const char *signature, uint32_t position) {
    for (;; signature++) {
        if (*signature == '*') return signature[-1];
        if (*signature != '|' && !position--) return *signature;
    }
}

static DatumKind kind_of_letter(char letter) {
    switch (letter) {
    case 'b': return DATUM_BOOLEAN;
    case 'i': return DATUM_INTEGER;
    case 'n': return DATUM_NUMBER;
    case 't': return DATUM_TEXT;
    case 'd': return DATUM_TIME;
    case 'v': return DATUM_INTERVAL;
    default: return DATUM_NULL;
    }
}

DatumKind scalar_wanted_kind(const Scalar *scalar, uint32_t position) {
    return kind_of_letter(letter_at(scalar->signature, position));
}

Datum scalar_call(const ScalarCall *call) {
    bool has_null = false, is_fractional = false;
    for (uint32_t i = 0; i < call->count; i++) {
        char letter = letter_at(call->scalar->signature, i);
        if (letter == '?') continue;
        Datum *argument = &call->arguments[i];
        DatumKind wanted = kind_of_letter(letter);
        bool stays = !wanted || (wanted == DATUM_NUMBER && argument->kind <= DATUM_NUMBER);
        if (!stays) *argument = datum_cast(call->pool, *argument, wanted);
        if (argument->kind == DATUM_ERROR) return *argument;
        has_null |= argument->kind == DATUM_NULL;
        is_fractional |= datum_is_fractional(*argument);
    }
    return has_null ? datum_null(is_fractional) : call->scalar->apply(call);
}
