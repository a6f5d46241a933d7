#include "input/claims.h"

const Claim *claims_find(const Claims *claims, Hash subject) {
    uint32_t index = map_find(&claims->by_subject, subject);
    bool stands = index != NO_INDEX && claims->all.items[index].position.line;
    return stands ? &claims->all.items[index] : NULL;
}

bool claims_state(Claims *claims, Hash subject, double content, const Value *value, Error *error) {
    if (!value) return true;
    uint32_t index = map_intern(&claims->by_subject, subject, claims->all.count);
    if (index == claims->all.count) VECTOR_PUSH(&claims->all, (Claim){0});
    Claim *claim = &claims->all.items[index];
    if (!claim->position.line) {
        *claim = (Claim){content, value->position};
        VECTOR_PUSH(&claims->unsettled, index);
    }
    return claim->content == content ||
           value_fail(value, error, "conflicts with what %s:%u:%u states", claim->position.file,
                      claim->position.line, claim->position.column);
}

void claims_settle(Claims *claims, bool keep) {
    for (uint32_t i = 0; !keep && i < claims->unsettled.count; i++)
        claims->all.items[claims->unsettled.items[i]] = (Claim){0};
    claims->unsettled.count = 0;
}

void claims_free(Claims *claims) {
    VECTOR_FREE(&claims->all);
    VECTOR_FREE(&claims->unsettled);
    map_free(&claims->by_subject);
}
