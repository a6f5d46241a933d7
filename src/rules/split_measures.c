/* split-measures: each measure of a SQL aggregate becomes an aggregate of its own, which the other
 * rules can then summarise and share.
 *   before: Aggregate[count(*), max(x), median(x)](t)
 *   after:  Zip(Aggregate[count(*)](t), Aggregate[max(x)](t), Aggregate[median(x)](t))
 * The measures that no rule knows stay together. Every part has a row for every group, since a
 * measure's own filter only turns values into NULLs. */
#include "rules/rule.h"

typedef struct {
    GroupId group;
    TermId name; /* of its unnamed column */
} Part;

typedef VECTOR(Part) Parts;

static bool is_known(const Term *measure) {
    return measure->function < FUNCTION_NAMED_TOTAL || measure->function > FUNCTION_NAMED_VOLATILE;
}

static Operation aggregate_of(Ir *ir, const Operation *all, TermId measure) {
    Operation one = operation_grouped_like(all, OPERATOR_AGGREGATE);
    one.function = term_of(ir, measure)->function;
    if (term_count(ir, measure) > 0) one.value = term_child(ir, measure, 0);
    if (term_count(ir, measure) > 1)
        one.arguments = ir_list(ir, (TermId[]){term_child(ir, measure, 1)}, 1);
    return one;
}

static void find_parts(const RuleRun *run, GroupId group, Parts *parts) {
    Memo *memo = run->memo;
    Operation all = *group_operation(memo, group), rest = all;
    GroupId input = group_input(memo, group, 0);
    VECTOR(TermId) unknown = {0};
    for (uint32_t i = 0; i < term_count(&memo->ir, all.arguments); i++) {
        TermId measure = term_child(&memo->ir, all.arguments, i);
        if (is_known(term_of(&memo->ir, measure))) {
            Expression one = expression_over(memo, aggregate_of(&memo->ir, &all, measure), input);
            VECTOR_PUSH(parts, (Part){memo_add_group(memo, one, NULL, run->rule), measure});
        } else {
            VECTOR_PUSH(&unknown, measure);
        }
    }
    if (parts->count && unknown.count) {
        rest.arguments = ir_list(&memo->ir, unknown.items, unknown.count);
        GroupId together =
            memo_add_group(memo, expression_over(memo, rest, input), NULL, run->rule);
        VECTOR_PUSH(parts, (Part){together, EMPTY_LIST});
    }
    VECTOR_FREE(&unknown);
}

/* Zips the next few parts, and queues the result as a part, until one zip takes all that are left.
 */
static void zip_parts(const RuleRun *run, GroupId group, Parts *parts) {
    Memo *memo = run->memo;
    for (uint32_t next = 0; next < parts->count;) {
        Expression zip = {0};
        TermId names[MAX_INPUTS];
        for (; zip.input_count < MAX_INPUTS && next < parts->count; next++) {
            names[zip.input_count] = parts->items[next].name;
            zip.inputs[zip.input_count++] = parts->items[next].group;
        }
        Operation operation = {.kind = OPERATOR_ZIP,
                               .arguments = ir_list(&memo->ir, names, zip.input_count)};
        zip.operation = ir_operation(&memo->ir, operation);
        if (next == parts->count)
            memo_add_candidates(memo, group, zip, NULL, run->rule);
        else
            VECTOR_PUSH(parts, (Part){memo_add_group(memo, zip, NULL, run->rule), EMPTY_LIST});
    }
}

void add_split_measures(const RuleRun *run) {
    Parts parts = {0};
    FOR_EACH_ID (GroupId, group, run->group_count) {
        if (group_operation(run->memo, group)->kind != OPERATOR_MEASURES ||
            !may_be_rewritten(run->memo, group))
            continue;
        parts.count = 0;
        find_parts(run, group, &parts);
        zip_parts(run, group, &parts);
    }
    VECTOR_FREE(&parts);
}
