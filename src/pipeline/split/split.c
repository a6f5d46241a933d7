#include "pipeline/split/split.h"

#include "base/clock.h"
#include "pipeline/aligned.h"
#include "pipeline/split/pieces.h"
#include "pipeline/split/surroundings.h"

#include <math.h>

/* A part of this size stays in a core's cache. */
enum { PART_QUERIES = 256 };

struct Split {
    Workload *workload;
    PlanOptions options;
    SplitOptions how;
    Team *team;
    Pieces pieces[TIER_COUNT];
    Digest digest;
    PlanningSummary summary;
    double format_seconds;
};

/* One tier under way. */
typedef struct {
    Split *split;
    Part *parts;
    Text *news; /* per part: why it failed, or "" and the supplies that it gives */
    Work clock;
} Round;

bool split_applies(const Workload *workload, const PlanOptions *options, Format format) {
    return workload->queries.count >= SPLIT_FEWEST_QUERIES && options->last_stage == STAGE_SELECT &&
           !options->undivided && format != FORMAT_DOT &&
           !(format == FORMAT_TEXT && options->verbose);
}

static void add_seconds(double *sum, double seconds) {
#pragma omp atomic
    *sum += seconds;
}

static void finish_part(Round *round, Part *part) {
    Split *split = round->split;
    Text *news = &round->news[part->index];
    Error error = {0};
    bool sound = part_finish(part, &error);
    pack_string(news, sound ? "" : error.message);
    if (part->tier == TIER_SOURCES)
        text_add_bytes(news, (const char *)part->supplies.items,
                       part->supplies.count * sizeof(Supply));
    double start = clock_seconds();
    if (sound) pieces_write(&split->pieces[part->tier], part);
    uint32_t below = split->pieces[TIER_SOURCES].count;
    if (sound && split->how.visit)
        split->how.visit(split->how.context, part->index + (part->tier == TIER_JOINS ? below : 0),
                         below + split->pieces[TIER_JOINS].count, part->planning);
    add_seconds(&split->format_seconds, clock_seconds() - start);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        add_seconds(&split->summary.seconds[stage], part->planning->summary.seconds[stage]);
    part_release(part);
}

/* A part whose MILPs go to rank 0 waits, with those as the result. */
static void begin_part(void *context, uint32_t index, Text *milps) {
    Round *round = context;
    Part *part = &round->parts[index];
    PlanOptions options = round->split->options;
    options.search.time_limit_seconds = work_seconds_allowed(&round->clock);
    part_begin(part, &options);
    Search *search = planning_search(part->planning);
    bool solves = round->split->team->rank == 0 || round->split->how.solve_on_owner;
    for (uint32_t i = 0; !solves && i < search_milp_count(search); i++)
        pack_bytes(milps, search_milp(search, i)->bytes, search_milp(search, i)->length);
    if (!milps->length) finish_part(round, part);
}

static void solve_milps(void *context, uint32_t index, Text *answers) {
    Text answer = {0};
    for (Unpacker from = unpacker_of((Text *)context + index); unpacker_has_more(&from);) {
        Unpacker milp = unpack_bytes(&from);
        text_clear(&answer);
        milp_solve(milp.at, (size_t)(milp.end - milp.at), &answer);
        pack_bytes(answers, answer.bytes, answer.length);
    }
    text_free(&answer);
}

static void resume_part(void *context, uint32_t index, Text *answers) {
    Round *round = context;
    Part *part = &round->parts[index];
    if (!part->planning) return;
    Unpacker from = unpacker_of(answers);
    for (uint32_t milp = 0; unpacker_has_more(&from); milp++) {
        Unpacker answer = unpack_bytes(&from);
        search_accept(planning_search(part->planning), milp, answer.at,
                      (size_t)(answer.end - answer.at));
    }
    finish_part(round, part);
}

static void solve_on_rank_0(Round *round, Text *milps, uint32_t count) {
    Team *team = round->split->team;
    Text *answers = ALLOCATE(Text, count);
    team_collect(team, milps, count);
    if (team->rank == 0) team_run(&(Team){0}, count, solve_milps, milps, answers);
    team_end_phase(team, "solve");
    team_hand_back(team, answers, count);
    team_run(team, count, resume_part, round, answers);
    team_end_phase(team, "finish");
    texts_free(answers, count);
}

/* Hands each supply to the part that takes it, if that is this rank's. */
static bool read_news(const Round *round, uint32_t count, const Division *division, Part *joins,
                      Error *error) {
    for (uint32_t i = 0; i < count; i++) {
        Unpacker from = unpacker_of(&round->news[i]);
        const char *failure = unpack_string(&from);
        if (*failure) return fail(error, "%s", failure);
        for (Supply supply; unpacker_has_more(&from);) {
            UNPACK(&from, supply);
            uint32_t taker = division->partition.joined_in[supply.number];
            if (team_owner(round->split->team, taker) != round->split->team->rank) continue;
            supply.order = joins[taker].supplies.count;
            VECTOR_PUSH(&joins[taker].supplies, supply);
        }
    }
    return true;
}

static bool plan_tier(Split *split, const Division *division, Tier tier, Part *parts[TIER_COUNT],
                      Work clock, Error *error) {
    Team *team = split->team;
    uint32_t count = split->pieces[tier].count;
    Round round = {split, parts[tier], ALLOCATE(Text, count), clock};
    Text *milps = ALLOCATE(Text, count);
    team_run(team, count, begin_part, &round, milps);
    team_end_phase(team, tier == TIER_SOURCES ? "sources" : "joins");
    if (team->other_ranks && !split->how.solve_on_owner) solve_on_rank_0(&round, milps, count);
    team_share(team, round.news, count);
    bool sound = read_news(&round, count, division, parts[TIER_JOINS], error);
    texts_free(milps, count);
    texts_free(round.news, count);
    return sound;
}

static bool plan_parts(Split *split, const Division *division, Error *error) {
    Part *parts[TIER_COUNT];
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        split->pieces[tier] = pieces_new(division->partition.parts[tier].count, split->team);
        parts[tier] = ALLOCATE(Part, split->pieces[tier].count);
        for (uint32_t i = 0; i < split->pieces[tier].count; i++)
            parts[tier][i] = (Part){division, tier, .index = i};
    }
    Work clock = work_until(split->options.search.time_limit_seconds);
    bool sound = true;
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        sound = sound && plan_tier(split, division, tier, parts, clock, error);
        for (uint32_t i = 0; i < split->pieces[tier].count; i++) part_release(&parts[tier][i]);
    }
    for (Tier tier = 0; tier < TIER_COUNT; tier++) free(parts[tier]);
    return sound;
}

static void add_up(Split *split) {
    Digest *digest = &split->digest;
    PlanningSummary *summary = &split->summary;
    for (Tier tier = 0; tier < TIER_COUNT; tier++)
        pieces_add_heads(&split->pieces[tier], split->team, split->workload, digest, summary);
    digest_sort(digest);
    digest->optimal = bound_proves(&digest->lower_bound, digest->cost, split->options.search.gap);
    summary->optimal = digest->optimal;
    summary->cost = digest->cost;
    summary->lower_bound = digest->lower_bound;
    summary->baseline_cost = digest->baseline_cost;
    planning_summary_count_queries(summary, split->workload);
}

Split *split_plan(Workload *workload, const PlanOptions *options, SplitOptions how, Team *team,
                  Error *error) {
    Split *split = ALLOCATE(Split, 1);
    *split = (Split){workload, *options, how, .team = team};
    double start = clock_seconds();
    Division division = {workload, how.format, .census = census_take(workload, options, team)};
    division.surroundings = surroundings_find(workload, options, &division.census, team);
    division.partition =
        partition_of(&division.census, how.part_queries ? how.part_queries : PART_QUERIES);
    split->summary.seconds[STAGE_PARSE] = clock_seconds() - start;

    bool sound = plan_parts(split, &division, error);
    partition_free(&division.partition);
    surroundings_free(&division.surroundings);
    census_free(&division.census);
    if (sound) add_up(split);
    if (!sound) split_free(split);
    return sound ? split : NULL;
}

/* Only rank 0 has heard from every part which queries it gave up. */
static void share_statuses(Workload *workload, const Team *team) {
    if (!team->other_ranks) return;
    Text statuses = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++)
        text_add_char(&statuses, (char)workload->queries.items[i].status);
    team->broadcast(team->link, 0, &statuses);
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        Query *query = &workload->queries.items[i];
        query->status = (QueryStatus)statuses.bytes[i];
        if (query->status != QUERY_PLANNED && !query->reason) query->reason = "";
    }
    text_free(&statuses);
}

static double cost_if_split_aligned(const Split *split) {
    share_statuses(split->workload, split->team);
    Workload aligned;
    if (!workload_align(split->workload, &aligned)) return NAN;
    Error error;
    Split *again = split_plan(&aligned, &split->options, split->how, split->team, &error);
    double cost = again ? again->digest.cost : NAN;
    if (again) split_free(again);
    workload_return(&aligned);
    return cost;
}

void split_write(Split *split, Text *text) {
    Team *team = split->team;
    if (split->how.format == FORMAT_TEXT) {
        double aligned_cost = cost_if_split_aligned(split);
        if (team->rank == 0)
            digest_write_page(&split->digest, split->workload, aligned_cost, false, text);
    } else {
        pieces_write_json(split->pieces, team, split->workload, &split->digest,
                          split->how.format == FORMAT_JSON, text);
    }
}

PlanningSummary split_summary(const Split *split) { return split->summary; }

double split_format_seconds(const Split *split) { return split->format_seconds; }

void split_free(Split *split) {
    for (Tier tier = 0; tier < TIER_COUNT; tier++) pieces_free(&split->pieces[tier]);
    digest_free(&split->digest);
    free(split);
}
