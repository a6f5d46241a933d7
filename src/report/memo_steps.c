/* Each step's memo is the one that `plan --run-until` writes, which also has the sketches that
 * exact targets rule out. Its ids differ from those of the plan's memo, so candidates match by
 * content. */
#include "report/explain.h"

#include "plan/memo_view.h"
#include "report/document.h"
#include "report/explanation.h"
#include "report/page.h"

static Hash candidate_hash(const Memo *memo, CandidateId candidate) {
    const double *size = summary_parameters(memo, memo->candidates.summary[candidate.index])->value;
    const Level *level = candidate_level(memo, candidate);
    Hash hash =
        HASH_WORDS(HASH_PARTS(memo->groups.hash[memo->candidates.group[candidate.index].index]),
                   HASH_PARTS(candidate_operation(memo, candidate)->hash), level->metric,
                   number_bits(level->error), number_bits(level->failure));
    hash = hash_combine(hash, hash_bytes(size, MAX_PARAMETERS * sizeof *size));
    FOR_EACH_INPUT (input, memo, candidate)
        hash = hash_combine(hash, memo->groups.hash[memo->inputs.group[input.index].index]);
    return hash;
}

static AlternativeSet *find_taken(const Plan *plan, const Memo *shown) {
    AlternativeSet *taken = ALLOCATE(AlternativeSet, shown->candidates.count);
    Map by_hash = {0};
    FOR_EACH_ID (CandidateId, candidate, shown->candidates.count)
        if (candidate_is_alive(shown, candidate))
            map_intern(&by_hash, candidate_hash(shown, candidate), candidate.index);
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        const PlanNode *node = &plan->nodes.items[i];
        uint32_t candidate = map_find(&by_hash, candidate_hash(plan->memo, node->candidate));
        CHECK(candidate != NO_INDEX);
        taken[candidate] |= ALTERNATIVE_BIT(node->alternative);
    }
    map_free(&by_hash);
    return taken;
}

static void write_text(const Planning *planning, Text *text) {
    for (Stage stage = STAGE_PARSE; stage <= STAGE_PHYSICAL; stage++) {
        Planning *step = planning_until(planning, stage);
        planning_write(step, FORMAT_TEXT, text);
        text_add_char(text, '\n');
        if (stage == STAGE_PHYSICAL) {
            AlternativeSet *taken = find_taken(&planning->plan, &step->memo);
            page_add_heading(text, &planning->plan);
            text_add(text, "\nSelected choice\n");
            memo_write_choice(&step->memo, taken, text);
            free(taken);
        }
        planning_free(step);
    }
}

static void write_json(const Planning *planning, Text *text) {
    JsonWriter json = document_begin("sketchplan-memo-steps/1", &planning->plan, text);
    json_begin_array(json, "steps");
    for (Stage stage = STAGE_PARSE; stage <= STAGE_PHYSICAL; stage++) {
        Planning *step = planning_until(planning, stage);
        memo_put_json(json, &(MemoView){&step->memo, stage_name(stage), stage >= STAGE_PASS1,
                                        stage >= STAGE_PASS2,
                                        stage == STAGE_PHYSICAL ? &step->physical : NULL,
                                        step->options.verbose});
        if (stage == STAGE_PHYSICAL) {
            AlternativeSet *taken = find_taken(&planning->plan, &step->memo);
            json_end_array(json);
            memo_put_choice(json, "selected_choice", &step->memo, taken);
            free(taken);
        }
        planning_free(step);
    }
    document_end(json);
}

void explain_memo(Planning *planning, Format format, Text *text) {
    if (format == FORMAT_TEXT)
        write_text(planning, text);
    else
        write_json(planning, text);
}
