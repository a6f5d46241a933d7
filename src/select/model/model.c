/* The bottom-up half of the model: each site's results, and the ways to them. */
#include "select/model/model.h"

/* A result that one input of a candidate may read. */
typedef struct {
    uint32_t result, guarantee;
} Choice;

typedef struct {
    Model *model;
    const AlternativeSet *usable;   /* per candidate */
    VECTOR(CandidateId) candidates; /* the usable ones of the current group */
    Drafts drafts;
    const Site *input_sites[MAX_INPUTS]; /* of the current candidate */
    VECTOR(Choice) choices[MAX_INPUTS];
    Map readouts; /* those drafted for the current site */
    VECTOR(Site *) sites;
} Builder;

static void add_way(Model *model, double cost, const uint32_t *inputs, uint32_t count, Way way) {
    choice_graph_add_way(&model->graph, cost, inputs, count);
    VECTOR_PUSH(&model->ways, way);
}

static uint32_t end_result(Model *model, Result result) {
    VECTOR_PUSH(&model->results, result);
    return choice_graph_end_result(&model->graph);
}

static const Way not_an_execution = {{NO_INDEX}, NO_INDEX};

static const Ladder *ladder_of(const Model *model, Result rung) {
    return &model->ladders
                .items[rung.kind == RESULT_RAW_RUNG ? rung.owner
                                                    : model->sites.items[rung.owner].ladder];
}

RetentionPrice model_rung_price(const Model *model, Result rung) {
    if (rung.kind == RESULT_RAW_RUNG)
        return price_of_raw_data(model->costs, (SourceId){rung.owner});
    const Site *site = &model->sites.items[rung.owner];
    return price_of_keeping(
        model->costs, site->group, model->memo->offers.summary[rung.offer.index],
        ladder_of(model, rung)->period_ms, alternative_is_at_ingestion(site->alternative));
}

int64_t model_rung_need_ms(const Model *model, Result rung) {
    return ladder_of(model, rung)->needs_ms.items[rung.detail];
}

/* `below` is the result that is kept, or NO_INDEX for raw data. */
static void add_rungs(Model *model, Result rung, uint32_t below) {
    RetentionPrice price = model_rung_price(model, rung);
    double paid = 0;
    for (rung.detail = 0; rung.detail < ladder_of(model, rung)->needs_ms.count; rung.detail++) {
        double cost = retention_cost(price, model_rung_need_ms(model, rung));
        add_way(model, cost - paid, &below, below != NO_INDEX, not_an_execution);
        below = end_result(model, rung);
        paid = cost;
    }
}

/* The rung for `need_ms` on the ladder of a site's result number `position`. */
static uint32_t find_rung(const Ladder *ladder, uint32_t position, int64_t need_ms) {
    uint32_t low = 0;
    for (uint32_t high = ladder->needs_ms.count - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (ladder->needs_ms.items[middle] < need_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return ladder->first_rung + position * ladder->needs_ms.count + low;
}

static uint32_t first_result_from(const Model *model, const Site *site, OfferId offer) {
    uint32_t low = site->first_result;
    for (uint32_t high = low + site->result_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (model->results.items[middle].offer.index < offer.index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void find_input_sites(Builder *builder, const Site *site, CandidateId candidate) {
    Model *model = builder->model;
    const Memo *memo = model->memo;
    Place place =
        place_of_inputs(&model->contexts, candidate_operation(memo, candidate), site->place);
    Alternative inputs_at =
        alternative_is_at_ingestion(site->alternative) ? AT_INGESTION : AT_QUERY;
    for (uint32_t i = 0; i < memo->candidates.input_count[candidate.index]; i++) {
        SiteId found =
            model_find_site(model, candidate_input(memo, candidate, i), place, inputs_at);
        builder->input_sites[i] = &model->sites.items[found.index];
    }
}

static bool find_choices(Builder *builder, CandidateId candidate) {
    const Model *model = builder->model;
    const Memo *memo = model->memo;
    uint32_t position = 0;
    FOR_EACH_INPUT (input, memo, candidate) {
        const Site *from = builder->input_sites[position];
        builder->choices[position].count = 0;
        FOR_EACH_EDGE (edge, memo, input) {
            if (memo->edges.verdict[edge.index]) continue;
            OfferId offer = memo->edges.offer[edge.index];
            for (uint32_t result = first_result_from(model, from, offer);
                 result < from->first_result + from->result_count &&
                 SAME_ID(model->results.items[result].offer, offer);
                 result++)
                VECTOR_PUSH(&builder->choices[position],
                            (Choice){result, memo->edges.guarantee[edge.index]});
        }
        if (!builder->choices[position++].count) return false;
    }
    return true;
}

static inline void add_draft(Builder *builder, Draft draft) {
    VECTOR_PUSH(&builder->drafts, draft);
    VECTOR_LAST(&builder->drafts).order = builder->drafts.count - 1;
}

/* A readout is charged what its sketch achieves, which may be better than its level asks. Several
 * levels can so come to the same thing. */
static void draft_readouts(Builder *builder, const Site *site, CandidateId candidate, Run run) {
    Model *model = builder->model;
    const Memo *memo = model->memo;
    for (uint32_t i = 0; i < builder->choices[0].count; i++) {
        Choice choice = builder->choices[0].items[i];
        Accuracy accuracy = {0}, basis = {0};
        if (choice.guarantee != NO_INDEX) {
            Guarantee claim = {memo->guarantees.error[choice.guarantee],
                               memo->guarantees.failure[choice.guarantee]};
            accuracy = accuracy_of_readout(memo, candidate, claim);
            basis = (Accuracy){claim.error, claim.failure_probability, 0, accuracy.metric};
        }
        if (!accuracy_is_wanted(memo, site->group, accuracy)) continue;
        uint32_t label = intern_accuracy(model, accuracy), fresh = builder->readouts.count;
        if (map_intern(&builder->readouts, map_key(choice.result, label, 0, 0), fresh) != fresh)
            continue;
        SummaryId summary = memo->offers.summary[model->results.items[choice.result].offer.index];
        add_draft(builder, (Draft){memo->candidates.offer[candidate.index],
                                   label,
                                   0,
                                   1,
                                   {choice.result},
                                   cost_of_run(model->costs, candidate, summary, run),
                                   {candidate, choice.guarantee},
                                   intern_accuracy(model, basis)});
    }
}

/* An input that can only be exact has no say. */
static uint32_t common_basis(const Builder *builder, const uint32_t *inputs, uint32_t count) {
    uint32_t basis = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Result *input = &builder->model->results.items[inputs[i]];
        if (!input->detail && builder->choices[i].count == 1) continue;
        if (!input->basis || (basis && basis != input->basis)) return 0;
        basis = input->basis;
    }
    return basis;
}

/* One execution for each combination of input results whose errors it can carry. */
static void draft_combinations(Builder *builder, const Site *site, CandidateId candidate, Run run) {
    Model *model = builder->model;
    const Memo *memo = model->memo;
    uint32_t count = memo->candidates.input_count[candidate.index], picked[MAX_INPUTS] = {0};
    Draft draft = {.offer = memo->candidates.offer[candidate.index],
                   .input_count = count,
                   .cost = cost_of_run(model->costs, candidate,
                                       memo->candidates.summary[candidate.index], run),
                   .way = {candidate, NO_INDEX}};
    int64_t reach = place_reach_ms(&model->contexts, site->place);
    if (candidate_operation(memo, candidate)->kind == OPERATOR_SCAN && !run.at_ingestion &&
        reach > 0)
        draft.inputs[draft.input_count++] = find_rung(
            &model->ladders.items[memo->groups.source[site->group.index].index], 0, reach);
    for (;;) {
        Accuracy inputs[MAX_INPUTS], output;
        for (uint32_t i = 0; i < count; i++) {
            draft.inputs[i] = builder->choices[i].items[picked[i]].result;
            inputs[i] = model->accuracies.items[model->results.items[draft.inputs[i]].detail];
        }
        if (accuracy_through(memo, candidate, inputs, &output) &&
            accuracy_is_wanted(memo, site->group, output)) {
            draft.accuracy = intern_accuracy(model, output);
            draft.basis = common_basis(builder, draft.inputs, count);
            add_draft(builder, draft);
        }
        uint32_t turning = 0;
        while (turning < count && ++picked[turning] == builder->choices[turning].count)
            picked[turning++] = 0;
        if (turning == count) return;
    }
}

static void draft_executions(Builder *builder, const Site *site) {
    Model *model = builder->model;
    const Memo *memo = model->memo;
    Run run = run_at(&model->contexts, &model->costs->model, site->place, site->alternative);
    map_clear(&builder->readouts);
    CandidateId previous = NO_ID(CandidateId);
    for (uint32_t i = 0; i < builder->candidates.count; i++) {
        CandidateId candidate = builder->candidates.items[i];
        if (!(builder->usable[candidate.index] & ALTERNATIVE_BIT(site->alternative))) continue;
        if (!candidates_are_alike(memo, candidate, previous))
            find_input_sites(builder, site, candidate);
        previous = candidate;
        if (!find_choices(builder, candidate)) continue;
        if (candidate_reads_sketch(memo, candidate))
            draft_readouts(builder, site, candidate, run);
        else
            draft_combinations(builder, site, candidate, run);
    }
}

/* Another part pays for it. */
static void draft_foreign_result(Builder *builder, const Site *site) {
    const Memo *memo = builder->model->memo;
    CandidateId written = memo->groups.first_candidate[site->group.index];
    add_draft(builder, (Draft){memo->candidates.offer[written.index], .way = {written, NO_INDEX}});
}

static void draft_aliases(Builder *builder, const Site *site) {
    const Model *model = builder->model;
    for (uint32_t i = 0; i < site->link_count; i++) {
        Link link = model->links.items[site->first_link + i];
        const Site *server = &model->sites.items[link.server.index];
        for (uint32_t position = 0; position < server->result_count; position++) {
            uint32_t input = server->first_result + position;
            Result result = model->results.items[input];
            if (server->ladder != NO_INDEX)
                input = find_rung(&model->ladders.items[server->ladder], position, link.need_ms);
            add_draft(
                builder,
                (Draft){
                    result.offer, result.detail, 0, 1, {input}, 0, not_an_execution, result.basis});
        }
    }
}

static int compare_results(const Draft *a, const Draft *b) {
    int order = COMPARE(a->offer.index, b->offer.index);
    return order ? order : COMPARE(a->accuracy, b->accuracy);
}

static int compare_drafts(const void *left, const void *right) {
    const Draft *a = left, *b = right;
    int order = compare_results(a, b);
    return order ? order : COMPARE(a->order, b->order);
}

/* Most sites have few drafts, in a few runs that are in order. */
static void sort_drafts(Drafts *drafts) {
    enum { MOST_INSERTED = 64 };
    for (uint32_t i = 1; i < drafts->count; i++) {
        if (compare_results(&drafts->items[i - 1], &drafts->items[i]) <= 0) continue;
        if (drafts->count > MOST_INSERTED) {
            VECTOR_SORT(drafts, compare_drafts);
            return;
        }
        Draft moved = drafts->items[i], *place = &drafts->items[i];
        for (; place > drafts->items && compare_drafts(place - 1, &moved) > 0; place--)
            *place = place[-1];
        *place = moved;
    }
}

static void build_site(Builder *builder, Site *site) {
    Model *model = builder->model;
    Drafts *drafts = &builder->drafts;
    uint32_t owner = (uint32_t)(site - model->sites.items);
    drafts->count = 0;
    if (group_is_foreign(model->memo, site->group))
        draft_foreign_result(builder, site);
    else if (site_can_run(model, site))
        draft_executions(builder, site);
    draft_aliases(builder, site);
    limit_accuracies(model, drafts);
    sort_drafts(drafts);

    site->first_result = model->results.count;
    for (uint32_t i = 0, basis = 0; i < drafts->count; i++) {
        const Draft *draft = &drafts->items[i];
        add_way(model, draft->cost, draft->inputs, draft->input_count, draft->way);
        if (!basis) basis = draft->basis;
        if (i + 1 < drafts->count && compare_results(draft, draft + 1) == 0) continue;
        end_result(model, (Result){owner, draft->offer, draft->accuracy, basis, RESULT_OF_SITE});
        basis = 0;
    }
    site->result_count = model->results.count - site->first_result;

    if (site->ladder == NO_INDEX) return;
    model->ladders.items[site->ladder].first_rung = model->results.count;
    for (uint32_t kept = site->first_result; kept < site->first_result + site->result_count; kept++)
        add_rungs(model, (Result){owner, model->results.items[kept].offer, 0, 0, RESULT_KEPT_RUNG},
                  kept);
}

/* Servers first: what is kept, then wide windows before the ones that they cover. */
static int compare_sites(const void *left, const void *right) {
    const Site *a = *(Site *const *)left, *b = *(Site *const *)right;
    int order = COMPARE(b->alternative, a->alternative);
    return order ? order : compare_places(&b->place, &a->place);
}

static void build_group(Builder *builder, GroupId group) {
    Model *model = builder->model;
    builder->sites.count = builder->candidates.count = 0;
    FOR_EACH_CANDIDATE (candidate, model->memo, group)
        if (builder->usable[candidate.index]) VECTOR_PUSH(&builder->candidates, candidate);
    for (SiteId site = model->first_site[group.index]; HAS_ID(site);
         site = model->sites.items[site.index].next)
        VECTOR_PUSH(&builder->sites, &model->sites.items[site.index]);
    VECTOR_SORT(&builder->sites, compare_sites);
    for (uint32_t i = 0; i < builder->sites.count; i++)
        build_site(builder, builder->sites.items[i]);
}

static uint32_t add_query_result(Model *model, uint32_t number) {
    const Memo *memo = model->memo;
    const Query *query = &memo->workload->queries.items[number];
    GroupId root = memo->roots.items[number];
    if (!HAS_ID(root)) return NO_INDEX;
    SiteId id = model_find_site(model, root, place_of_query(&model->contexts, query), AT_QUERY);
    const Site *site = &model->sites.items[id.index];
    uint32_t ways = model->ways.count;
    for (uint32_t result = site->first_result; result < site->first_result + site->result_count;
         result++) {
        if (!accuracy_meets(memo, model->accuracies.items[model->results.items[result].detail],
                            &query->target, root))
            continue;
        if (site->result_count == 1) return result;
        add_way(model, 0, &result, 1, not_an_execution);
    }
    return model->ways.count > ways
               ? end_result(model, (Result){.owner = id.index, .kind = RESULT_OF_QUERY})
               : NO_INDEX;
}

void model_list_required(Model *model) {
    model->graph.required.count = 0;
    for (uint32_t query = 0; query < model->result_of_query.count; query++)
        if (model->result_of_query.items[query] != NO_INDEX)
            VECTOR_PUSH(&model->graph.required, model->result_of_query.items[query]);
}

static void build_graph(Model *model, const AlternativeSet *usable) {
    const Memo *memo = model->memo;
    choice_graph_init(&model->graph);
    for (uint32_t source = 0; source < memo->sources.count; source++) {
        model->ladders.items[source].first_rung = model->results.count;
        add_rungs(model, (Result){.owner = source, .kind = RESULT_RAW_RUNG}, NO_INDEX);
    }
    Builder builder = {.model = model, .usable = usable};
    for (uint32_t i = 0; i < memo->order.count; i++) build_group(&builder, memo->order.items[i]);
    VECTOR_FREE(&builder.drafts);
    VECTOR_FREE(&builder.candidates);
    VECTOR_FREE(&builder.sites);
    for (uint32_t i = 0; i < MAX_INPUTS; i++) VECTOR_FREE(&builder.choices[i]);
    map_free(&builder.readouts);
}

void model_build(Model *model, const Memo *memo, const PhysicalTable *physical, const Costs *costs,
                 bool lean) {
    *model = (Model){.memo = memo,
                     .physical = physical,
                     .costs = costs,
                     .first_site = ALLOCATE(SiteId, memo->groups.count)};
    memset(model->first_site, 0xFF, memo->groups.count * sizeof(SiteId));
    contexts_init(&model->contexts, costs->model.horizon_seconds);
    VECTOR_PUSH(&model->accuracies, (Accuracy){0});
    find_sites(model);

    AlternativeSet *usable = ALLOCATE(AlternativeSet, physical->count);
    memcpy(usable, physical->usable, physical->count * sizeof *usable);
    model->lacks_sizes = lean && drop_oversized_sketches(memo, usable);
    build_graph(model, usable);
    free(usable);

    for (uint32_t query = 0; query < memo->roots.count; query++) {
        uint32_t result = add_query_result(model, query);
        VECTOR_PUSH(&model->result_of_query, result);
    }
    model_list_required(model);
}

void model_widen(Model *model) {
    if (!model->lacks_sizes) return;
    model->lacks_sizes = false;
    choice_graph_free(&model->graph);
    model->results.count = model->ways.count = 0;
    build_graph(model, model->physical->usable);
    for (uint32_t query = 0; query < model->result_of_query.count; query++)
        if (model->result_of_query.items[query] != NO_INDEX)
            model->result_of_query.items[query] = add_query_result(model, query);
    model_list_required(model);
}

void model_free(Model *model) {
    contexts_free(&model->contexts);
    VECTOR_FREE(&model->sites);
    free(model->first_site);
    map_free(&model->site_by_key);
    VECTOR_FREE(&model->links);
    for (uint32_t i = 0; i < model->ladders.count; i++)
        VECTOR_FREE(&model->ladders.items[i].needs_ms);
    VECTOR_FREE(&model->ladders);
    VECTOR_FREE(&model->accuracies);
    map_free(&model->accuracy_by_hash);
    choice_graph_free(&model->graph);
    VECTOR_FREE(&model->results);
    VECTOR_FREE(&model->ways);
    VECTOR_FREE(&model->result_of_query);
}
