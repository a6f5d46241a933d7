/* Why a query has no plan: first what stops it from running as written, and where that is the lack
 * of raw data, what stops each state that could have stood in for it. */
#include "plan/plan.h"

#include "plan/describe.h"
#include "plan/obstacles.h"

typedef struct {
    Model *model;
    const Memo *memo;
    const Query *query;
    Text *text;
    MetricSet carried; /* by every operator between the query and the aggregate in question */
} Inquiry;

/* Stage 2 also drops what could be built, if its reader cannot be for lack of another input. */
static bool is_buildable(const Model *model, CandidateId candidate) {
    for (Alternative alternative = 0; alternative < ALTERNATIVE_COUNT; alternative++)
        if (alternatives_readable_by(AT_QUERY) & ALTERNATIVE_BIT(alternative) &&
            (model->physical->usable[candidate.index] & ALTERNATIVE_BIT(alternative) ||
             physical_prune_reason(model->physical, candidate, alternative) ==
                 PRUNED_REACHES_NO_OUTPUT))
            return true;
    return false;
}

static bool has_producer(const Model *model, InputId input) {
    const Memo *memo = model->memo;
    FOR_EACH_CANDIDATE (producer, memo, memo->inputs.group[input.index])
        if (is_buildable(model, producer))
            FOR_EACH_EDGE (edge, memo, input)
                if (!memo->edges.verdict[edge.index] &&
                    SAME_ID(memo->edges.offer[edge.index], memo->candidates.offer[producer.index]))
                    return true;
    return false;
}

/* The surest culprit first. */
typedef enum { HAS_NO_PRODUCER, HAS_NOTHING, HAS_ESTIMATES, HAS_EXACT } Supply;

static Supply supply_at(const Model *model, InputId input, Place place) {
    if (!has_producer(model, input)) return HAS_NO_PRODUCER;
    SiteId id = model_find_site(model, model->memo->inputs.group[input.index], place, AT_QUERY);
    if (!HAS_ID(id)) return HAS_NOTHING;
    const Site *site = &model->sites.items[id.index];
    for (uint32_t i = 0; i < site->result_count; i++)
        if (model->results.items[site->first_result + i].detail == 0) return HAS_EXACT;
    return site->result_count ? HAS_ESTIMATES : HAS_NOTHING;
}

static uint32_t worst_input(const Model *model, CandidateId candidate, Place place) {
    uint32_t worst = NO_INDEX, position = 0;
    Supply least = HAS_EXACT;
    FOR_EACH_INPUT (input, model->memo, candidate) {
        Supply supply = supply_at(model, input, place);
        if (supply < least) {
            least = supply;
            worst = position;
        }
        position++;
    }
    /* With all its inputs exact, a candidate that nothing objects to would be exact too. */
    CHECK(worst != NO_INDEX);
    return worst;
}

static bool has_plain_range(const Memo *memo, GroupId state) {
    return group_operation(memo, group_input(memo, state, 0))->kind == OPERATOR_TIME_RANGE &&
           !(operation_term_traits(&memo->ir, group_operation(memo, state)) & TERM_VARIES);
}

static void add_readout_words(const Inquiry *inquiry, CandidateId readout) {
    const Memo *memo = inquiry->memo;
    PruneReason objection = objection_below(memo, readout);
    if (objection) {
        text_add(inquiry->text, objection_words(objection));
        return;
    }
    GroupId state = candidate_input(memo, readout, 0);
    Shortfall shortfall = candidate_reads_sketch(memo, readout)
                              ? shortfall_of(memo, inquiry->query, readout, inquiry->carried, true)
                              : SHORT_OF_SIZE;
    if (shortfall == SHORT_OF_SIZE &&
        (!candidate_reads_sketch(memo, readout) || !has_plain_range(memo, state)))
        text_format(inquiry->text, "has no chain, as %s", unchained_words(memo, state));
    else
        text_add(inquiry->text, shortfall_words(shortfall));
}

static bool could_be_sketched(Function function) {
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++)
        if (family_answer(family, function) && family_is_sketch(family)) return true;
    return false;
}

static void explain_states(const Inquiry *inquiry, GroupId reader) {
    const Memo *memo = inquiry->memo;
    bool exact = memo->enforces_targets && inquiry->query->target.error == 0;
    uint64_t said = 0; /* a bit for each family */
    FOR_EACH_CANDIDATE (candidate, memo, reader) {
        if (candidate_operation(memo, candidate)->kind != OPERATOR_SUMMARY_ESTIMATE) continue;
        const Family *family = candidate_family(memo, candidate);
        if (said >> family_number(family) & 1 || (exact && family_is_sketch(family))) continue;
        text_format(inquiry->text, "%s%s ",
                    said ? "; " : "no kept state can stand in: ", family->name);
        add_readout_words(inquiry, candidate);
        said |= UINT64_C(1) << family_number(family);
    }
    if (said) return;
    bool needs_target = exact && could_be_sketched(group_operation(memo, reader)->function);
    text_add(inquiry->text, needs_target ? "only a sketch could stand in, which an exact target "
                                           "rules out (requirements.accuracy)"
                                         : "no mergeable state can stand in for it");
}

static void add_quoted_group(const Inquiry *inquiry, GroupId group) {
    Text words = {0};
    describe_group(inquiry->memo, group, &words);
    text_add_char(inquiry->text, '`');
    text_add(inquiry->text, text_string(&words));
    text_add_char(inquiry->text, '`');
    text_free(&words);
}

void explain_infeasible(Model *model, uint32_t query, Text *text) {
    const Memo *memo = model->memo;
    Inquiry inquiry = {model, memo, &memo->workload->queries.items[query], text, ALL_METRICS};
    MetricSet carried = ALL_METRICS;
    GroupId group = memo->roots.items[query], reader = group;
    Place place = place_of_query(&model->contexts, inquiry.query);
    PruneReason objection;
    for (;;) {
        CandidateId written = memo->groups.first_candidate[group.index],
                    split = memo->groups.last_candidate[group.index];
        /* Of several measures, blame the one that is in the way. */
        if (candidate_operation(memo, split)->kind == OPERATOR_ZIP &&
            !physical_objection(memo, split, AT_QUERY))
            written = split;
        objection = physical_objection(memo, written, AT_QUERY);
        if (objection) break;
        place = place_of_inputs(&model->contexts, candidate_operation(memo, written), place);
        if (memo->groups.shape[group.index] == SHAPE_VECTOR ||
            candidate_operation(memo, written)->grouping) {
            reader = group;
            inquiry.carried = carried;
        }
        uint32_t worst = worst_input(model, written, place);
        carried &= metrics_carried(memo, written, worst);
        group = candidate_input(memo, written, worst);
    }
    if (objection != PRUNED_RAW_DATA_NOT_RETAINED &&
        group_operation(memo, group)->kind != OPERATOR_SCAN) {
        add_quoted_group(&inquiry, group);
        text_format(text, " %s", objection_words(objection));
        return;
    }
    add_quoted_group(&inquiry, reader);
    text_format(text, " needs raw data, but %s, and ",
                objection == PRUNED_EXCLUDED ? "excluded_candidates rules out its scan"
                                             : "raw_data_retained is false");
    const char *obstacle = chain_obstacle(model, inquiry.query, group, place);
    if (obstacle)
        text_add(text, obstacle);
    else
        explain_states(&inquiry, reader);
}
