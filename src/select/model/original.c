/* A bound on what the original rules could do, from the model of all rules. */
#include "rules/rules.h"
#include "select/model/model.h"
#include "select/search/paths.h"

static Hash expression_key(const Memo *memo, CandidateId candidate) {
    Expression expression = candidate_expression(memo, candidate);
    Hash key =
        map_key(memo->candidates.group[candidate.index].index, expression.operation.index, 0, 0);
    for (uint32_t i = 0; i < expression.input_count; i++)
        key = HASH_WORDS(HASH_PARTS(key), expression.inputs[i].index);
    return key;
}

/* Per candidate, whether the original rules are sure to lack its expression. A further size of one
 * that they have is not marked, as it may have displaced theirs. Nor is a group's definition, which
 * bears the first of the rules that call for it. */
static bool *find_later_expressions(const Memo *memo) {
    bool *is_later = ALLOCATE(bool, memo->candidates.count);
    Map verdicts = {0};
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        CandidateId previous = NO_ID(CandidateId);
        FOR_EACH_CANDIDATE (candidate, memo, group) {
            bool may_be =
                HAS_ID(previous) && !rule_is_original(memo->candidates.rule[candidate.index]);
            is_later[candidate.index] =
                (candidates_are_alike(memo, candidate, previous)
                     ? is_later[previous.index]
                     : map_intern(&verdicts, expression_key(memo, candidate), may_be)) &&
                may_be;
            previous = candidate;
        }
    }
    map_free(&verdicts);
    return is_later;
}

bool original_rules_cost_at_least(const Model *model, double cost) {
    bool *is_later = find_later_expressions(model->memo);
    bool *barred = ALLOCATE(bool, model->ways.count);
    for (uint32_t way = 0; way < model->ways.count; way++) {
        CandidateId candidate = model->ways.items[way].candidate;
        barred[way] = HAS_ID(candidate) && is_later[candidate.index];
    }
    bool is_shown = paths_cost_at_least(&model->graph, barred, cost);
    free(is_later);
    free(barred);
    return is_shown;
}
