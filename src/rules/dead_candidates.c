#include "rules/dead_candidates.h"

static bool can_be_fed(const Memo *memo, const bool *buildable, InputId input) {
    FOR_EACH_EDGE (edge, memo, input)
        if (!memo->edges.verdict[edge.index] && buildable[memo->edges.offer[edge.index].index])
            return true;
    return false;
}

/* Without cycles, one pass up and one pass down reach the fixed point. */
void eliminate_dead_candidates(Memo *memo) {
    CandidateTable *candidates = &memo->candidates;
    bool *buildable = ALLOCATE(bool, memo->offers.count);
    for (uint32_t i = 0; i < memo->order.count; i++) {
        FOR_EACH_CANDIDATE (candidate, memo, memo->order.items[i]) {
            bool fed = true;
            FOR_EACH_INPUT (input, memo, candidate) fed = fed && can_be_fed(memo, buildable, input);
            candidates->fate[candidate.index] = fed ? FATE_UNREAD : FATE_CUT_OFF;
            buildable[candidates->offer[candidate.index].index] |= fed;
        }
    }
    free(buildable);

    bool *read = ALLOCATE(bool, memo->offers.count);
    for (uint32_t query = 0; query < memo->roots.count; query++)
        if (HAS_ID(memo->roots.items[query]))
            FOR_EACH_OFFER (offer, memo, memo->roots.items[query]) read[offer.index] = true;
    for (uint32_t i = memo->order.count; i-- > 0;) {
        FOR_EACH_CANDIDATE (candidate, memo, memo->order.items[i]) {
            if (candidates->fate[candidate.index] == FATE_CUT_OFF ||
                !read[candidates->offer[candidate.index].index])
                continue;
            candidates->fate[candidate.index] = FATE_ALIVE;
            FOR_EACH_INPUT (input, memo, candidate)
                FOR_EACH_EDGE (edge, memo, input)
                    if (!memo->edges.verdict[edge.index])
                        read[memo->edges.offer[edge.index].index] = true;
        }
    }
    free(read);
}
