/* The top-down half of the model: where each group is wanted, and what could stand in for it. */
#include "select/model/model.h"

#include "base/duration.h"

static Hash site_key(GroupId group, Place place, Alternative alternative) {
    return HASH_WORDS((uint64_t)group.index << 32 | place.context.index, place.window.oldest_ms,
                      place.window.newest_ms,
                      alternative << 3 | place.window.any_phase << 2 |
                          place.window.closed_start << 1 | place.window.latest_only);
}

static bool is_site(const Site *site, Place place, Alternative alternative) {
    return site->alternative == alternative && compare_places(&site->place, &place) == 0;
}

/* Most groups have a site or two. Only those further down a group's list are in the map. */
enum { SITES_SEARCHED = 4 };

SiteId model_find_site(const Model *model, GroupId group, Place place, Alternative alternative) {
    SiteId site = model->first_site[group.index];
    for (int searched = 0; HAS_ID(site); site = model->sites.items[site.index].next) {
        if (searched++ == SITES_SEARCHED)
            return (SiteId){map_find(&model->site_by_key, site_key(group, place, alternative))};
        if (is_site(&model->sites.items[site.index], place, alternative)) break;
    }
    return site;
}

static SiteId want(Model *model, GroupId group, Place place, Alternative alternative) {
    SiteId site = model_find_site(model, group, place, alternative);
    if (HAS_ID(site)) return site;
    site.index = model->sites.count;
    VECTOR_PUSH(&model->sites, (Site){.place = place,
                                      .group = group,
                                      .next = model->first_site[group.index],
                                      .ladder = NO_INDEX,
                                      .alternative = alternative});
    model->first_site[group.index] = site;

    SiteId pushed_out = site;
    for (int i = 0; i < SITES_SEARCHED && HAS_ID(pushed_out); i++)
        pushed_out = model->sites.items[pushed_out.index].next;
    if (HAS_ID(pushed_out)) {
        const Site *old = &model->sites.items[pushed_out.index];
        map_intern(&model->site_by_key, site_key(group, old->place, old->alternative),
                   pushed_out.index);
    }
    return site;
}

typedef struct {
    SiteId id;
    Place place;
    int64_t least_newest_ms; /* among the later readers of the same context */
} Reader;

/* The query-time sites of one group, before any is kept. */
typedef struct {
    Model *model;
    GroupId group;
    AlternativeSet usable; /* by any of the group's candidates */
    VECTOR(Reader) readers;
    IntegerVector periods;
} Readers;

static void link_kept(Readers *all, Place place, Alternative alternative, int64_t period_ms,
                      int64_t need_ms) {
    Model *model = all->model;
    if (!(all->usable & ALTERNATIVE_BIT(alternative))) return;
    SiteId server = want(model, all->group, place, alternative);
    Site *site = &model->sites.items[server.index];
    if (site->ladder == NO_INDEX) {
        site->ladder = model->ladders.count;
        VECTOR_PUSH(&model->ladders, (Ladder){.period_ms = period_ms});
    }
    VECTOR_PUSH(&model->ladders.items[site->ladder].needs_ms, need_ms);
    VECTOR_PUSH(&model->links, (Link){server, need_ms});
}

/* Only windows that have closed, and that the query was known in time for. */
static void link_kept_windows(Readers *all, Place place, int64_t width_ms) {
    Contexts *contexts = &all->model->contexts;
    const Context *context = context_of(contexts, place.context);
    int64_t need = place_reach_ms(contexts, place);
    if (context->newest_ms + place.window.newest_ms < 0 ||
        notice_for_windows_ms(all->model->memo, all->group, need) > context->notice_ms)
        return;
    link_kept(all, (Place){INGESTION_CONTEXT, {0}}, AT_INGESTION_KEPT, width_ms, need);
    if (all->usable & ALTERNATIVE_BIT(AT_QUERY_KEPT) && !context->runs_before_writer)
        link_kept(
            all,
            place_of_refresh(contexts, width_ms, group_operation(all->model->memo, all->group)),
            AT_QUERY_KEPT, width_ms, need);
}

static bool can_read_kept_results(const Context *context) {
    return context->grid_ms > 0 && context->notice_ms == INT64_MAX && context->newest_ms >= 0 &&
           !context->runs_before_writer;
}

static void add_common_divisors(IntegerVector *periods) {
    enum { MOST_PERIODS = 64 }; /* the pairs grow with its square */
    for (uint32_t known = 0; known < periods->count && periods->count <= MOST_PERIODS;) {
        known = periods->count;
        for (uint32_t i = 0; i < known; i++) {
            for (uint32_t j = 0; j < i; j++) {
                int64_t common = greatest_common_divisor(periods->items[i], periods->items[j]);
                VECTOR_PUSH(periods, common);
            }
        }
        integers_make_set(periods);
    }
}

/* A result can be kept on any grid that some of its recurring readers have in common. Other readers
 * offer none: the grid of a single moment is decades wide, and would be renewed for nothing. A
 * result that only a recording rule keeps is had on that rule's grid. */
static void find_periods(Readers *all) {
    all->periods.count = 0;
    int64_t recorded = recorded_period_ms(all->model->memo, all->group);
    if (recorded) {
        VECTOR_PUSH(&all->periods, recorded);
        return;
    }
    int64_t common = 0;
    for (uint32_t i = 0; i < all->readers.count; i++) {
        const Context *context =
            context_of(&all->model->contexts, all->readers.items[i].place.context);
        if (!context->periodic || !can_read_kept_results(context)) continue;
        VECTOR_PUSH(&all->periods, context->grid_ms);
        common = greatest_common_divisor(common, context->grid_ms);
    }
    if (common) VECTOR_PUSH(&all->periods, common);
    integers_make_set(&all->periods);
    add_common_divisors(&all->periods);
}

static void link_kept_results(Readers *all, Place place) {
    Context context = *context_of(&all->model->contexts, place.context);
    for (uint32_t i = 0; i < all->periods.count && can_read_kept_results(&context); i++) {
        int64_t period = all->periods.items[i];
        if (context.grid_ms % period == 0)
            link_kept(all,
                      place_of_refresh(&all->model->contexts, period,
                                       group_operation(all->model->memo, all->group)),
                      AT_QUERY_KEPT, period, context.oldest_ms + period);
    }
}

static int compare_readers(const void *left, const void *right) {
    return compare_places(&((const Reader *)left)->place, &((const Reader *)right)->place);
}

static void sort_readers(Readers *all) {
    VECTOR_SORT(&all->readers, compare_readers);
    for (uint32_t i = all->readers.count; i-- > 0;) {
        Reader *reader = &all->readers.items[i];
        bool last =
            i + 1 == all->readers.count || !SAME_ID(reader[1].place.context, reader->place.context);
        reader->least_newest_ms =
            last ? INT64_MAX : MIN(reader[1].place.window.newest_ms, reader[1].least_newest_ms);
    }
}

/* Only the tightest covers are linked: a later one that reaches as near covers those in turn. */
static void link_covers(Readers *all, uint32_t position) {
    const Reader *readers = all->readers.items;
    Window wanted = readers[position].place.window;
    int64_t covered_up_to = INT64_MIN;
    for (uint32_t i = position;
         readers[i].least_newest_ms <= wanted.newest_ms && covered_up_to < wanted.newest_ms;) {
        Window other = readers[++i].place.window;
        if (other.newest_ms <= covered_up_to || !window_covers(other, wanted)) continue;
        VECTOR_PUSH(&all->model->links, (Link){readers[i].id, 0});
        covered_up_to = other.newest_ms;
    }
}

bool site_can_run(const Model *model, const Site *site) {
    const Operation *operation = group_operation(model->memo, site->group);
    if (operation->kind != OPERATOR_WINDOW_CHAIN) return true;
    if (alternative_is_at_ingestion(site->alternative))
        return alternative_is_kept(site->alternative);
    int64_t grid = context_of(&model->contexts, site->place.context)->grid_ms;
    return !site->place.window.any_phase && grid > 0 && grid % operation->step_ms == 0;
}

static void link_readers(Readers *all) {
    Model *model = all->model;
    all->readers.count = 0;
    for (SiteId id = model->first_site[all->group.index]; HAS_ID(id);
         id = model->sites.items[id.index].next) {
        const Site *site = &model->sites.items[id.index];
        if (site->alternative == AT_QUERY &&
            (site->place.window.any_phase || site_can_run(model, site)))
            VECTOR_PUSH(&all->readers, (Reader){id, site->place, 0});
    }
    const Operation *operation = group_operation(model->memo, all->group);
    bool chain = operation->kind == OPERATOR_WINDOW_CHAIN;
    bool covers = chain || operation->kind == OPERATOR_SCAN || operation->kind == OPERATOR_STEPS;
    bool keeps_results = !chain && all->usable & ALTERNATIVE_BIT(AT_QUERY_KEPT);
    if (covers) sort_readers(all);
    if (keeps_results) find_periods(all);
    for (uint32_t i = 0; i < all->readers.count; i++) {
        Reader reader = all->readers.items[i];
        uint32_t first = model->links.count;
        if (covers) link_covers(all, i);
        if (chain) link_kept_windows(all, reader.place, operation->step_ms);
        if (keeps_results) link_kept_results(all, reader.place);
        model->sites.items[reader.id.index].first_link = first;
        model->sites.items[reader.id.index].link_count = model->links.count - first;
    }
}

/* A chain passes each window on to other chains as it closes, and so keeps that one at least. */
static void link_onward_windows(Readers *all) {
    Model *model = all->model;
    Place place = {INGESTION_CONTEXT, {0}};
    SiteId passed = model_find_site(model, all->group, place, AT_INGESTION);
    if (!HAS_ID(passed)) return;
    uint32_t first = model->links.count;
    int64_t width = group_operation(model->memo, all->group)->step_ms;
    link_kept(all, place, AT_INGESTION_KEPT, width, width);
    model->sites.items[passed.index].first_link = first;
    model->sites.items[passed.index].link_count = model->links.count - first;
}

/* Candidates in a row that differ only in size, and so want the same inputs. */
typedef struct {
    CandidateId candidate;
    AlternativeSet usable; /* by any of them */
} Expressed;

typedef VECTOR(Expressed) Expressions;

/* Returns the alternatives that some candidate can use. */
static AlternativeSet list_expressions(const Model *model, GroupId group, Expressions *all) {
    AlternativeSet by_any = 0;
    all->count = 0;
    FOR_EACH_CANDIDATE (candidate, model->memo, group) {
        AlternativeSet usable = model->physical->usable[candidate.index];
        if (!usable) continue;
        if (!all->count ||
            !candidates_are_alike(model->memo, candidate, VECTOR_LAST(all).candidate))
            VECTOR_PUSH(all, (Expressed){candidate, 0});
        VECTOR_LAST(all).usable |= usable;
        by_any |= usable;
    }
    return by_any;
}

static void want_inputs(Model *model, SiteId id, const Expressions *all) {
    const Memo *memo = model->memo;
    Site site = model->sites.items[id.index];
    if (!site_can_run(model, &site) || group_is_foreign(memo, site.group)) return;
    Alternative inputs_at = alternative_is_at_ingestion(site.alternative) ? AT_INGESTION : AT_QUERY;
    for (const Expressed *next = all->items; next < all->items + all->count; next++) {
        if (!(next->usable & ALTERNATIVE_BIT(site.alternative))) continue;
        CandidateId candidate = next->candidate;
        const Operation *operation = candidate_operation(memo, candidate);
        Place place = place_of_inputs(&model->contexts, operation, site.place);
        FOR_EACH_INPUT (input, memo, candidate)
            want(model, memo->inputs.group[input.index], place, inputs_at);
        int64_t reach = place_reach_ms(&model->contexts, place);
        if (operation->kind == OPERATOR_SCAN && inputs_at == AT_QUERY && reach > 0)
            VECTOR_PUSH(&model->ladders.items[memo->groups.source[site.group.index].index].needs_ms,
                        reach);
    }
}

void find_sites(Model *model) {
    const Memo *memo = model->memo;
    for (uint32_t source = 0; source < memo->sources.count; source++)
        VECTOR_PUSH(&model->ladders, (Ladder){0});
    for (uint32_t query = 0; query < memo->roots.count; query++)
        if (HAS_ID(memo->roots.items[query]))
            want(model, memo->roots.items[query],
                 place_of_query(&model->contexts, &memo->workload->queries.items[query]), AT_QUERY);

    /* Readers come first in this order, so a group's sites are all known when its turn comes. */
    Readers all = {.model = model};
    Expressions expressions = {0};
    for (uint32_t i = memo->order.count; i-- > 0;) {
        all.group = memo->order.items[i];
        all.usable = list_expressions(model, all.group, &expressions);
        link_readers(&all);
        if (all.usable & ALTERNATIVE_BIT(AT_INGESTION_KEPT)) link_onward_windows(&all);
        for (SiteId site = model->first_site[all.group.index]; HAS_ID(site);
             site = model->sites.items[site.index].next)
            want_inputs(model, site, &expressions);
    }
    VECTOR_FREE(&expressions);
    VECTOR_FREE(&all.readers);
    VECTOR_FREE(&all.periods);
    for (uint32_t i = 0; i < model->ladders.count; i++)
        integers_make_set(&model->ladders.items[i].needs_ms);
}
