/* A topological order of the groups, by a depth-first walk with its own stack. */
#include "memo/memo.h"

enum { UNSEEN, OPEN, DONE };

typedef struct {
    GroupId group;
    CandidateId candidate;
    uint32_t position; /* the candidate's next input */
} Frame;

void memo_sort(Memo *memo) {
    uint8_t *state = ALLOCATE(uint8_t, memo->groups.count);
    VECTOR(Frame) stack = {0};
    memo->order.count = 0;
    VECTOR_RESERVE(&memo->order, memo->groups.count);
    FOR_EACH_ID (GroupId, start, memo->groups.count) {
        if (state[start.index] == DONE) continue;
        state[start.index] = OPEN;
        VECTOR_PUSH(&stack, (Frame){start, memo->groups.first_candidate[start.index], 0});
        while (stack.count) {
            Frame *top = &VECTOR_LAST(&stack);
            if (!HAS_ID(top->candidate)) {
                state[top->group.index] = DONE;
                VECTOR_PUSH(&memo->order, top->group);
                stack.count--;
            } else if (top->position == memo->candidates.input_count[top->candidate.index]) {
                *top = (Frame){top->group, memo->candidates.next[top->candidate.index], 0};
            } else {
                GroupId input = candidate_input(memo, top->candidate, top->position++);
                CHECK(state[input.index] != OPEN);
                if (state[input.index] == DONE) continue;
                state[input.index] = OPEN;
                VECTOR_PUSH(&stack, (Frame){input, memo->groups.first_candidate[input.index], 0});
            }
        }
    }
    VECTOR_FREE(&stack);
    free(state);
}
