#include "base/team.h"

#include "base/huge_pages.h"
#include "base/pack.h"

#include <time.h>

void team_run(const Team *team, uint32_t count, TeamTask *task, void *context, Text *results) {
    uint32_t first = (uint32_t)team->rank, step = (uint32_t)team_size(team);
    /* A single task keeps the threads for its kernels. */
#pragma omp parallel for schedule(dynamic) if (count > first + step)
    for (uint32_t i = first; i < count; i += step) {
        huge_pages_start_heap();
        task(context, i, &results[i]);
    }
}

static void move_texts(const Team *team, Text *texts, uint32_t count, bool to_owners) {
    for (uint32_t i = 0; i < count; i++) {
        int owner = team_owner(team, i), from = to_owners ? 0 : owner, to = owner - from;
        if (from == to) continue;
        if (team->rank == to) team->receive(team->link, from, &texts[i]);
        if (team->rank != from) continue;
        team->send(team->link, to, texts[i]);
        texts[i] = (Text){0};
    }
}

void team_collect(const Team *team, Text *texts, uint32_t count) {
    move_texts(team, texts, count, false);
}

void team_hand_back(const Team *team, Text *texts, uint32_t count) {
    move_texts(team, texts, count, true);
}

void team_share(const Team *team, Text *texts, uint32_t count) {
    if (!team->other_ranks) return;
    team_collect(team, texts, count);
    Text all = {0};
    for (uint32_t i = 0; i < count && team->rank == 0; i++)
        pack_bytes(&all, texts[i].bytes, texts[i].length);
    team->broadcast(team->link, 0, &all);
    Unpacker from = unpacker_of(&all);
    for (uint32_t i = 0; i < count && team->rank != 0; i++) {
        Unpacker text = unpack_bytes(&from);
        text_clear(&texts[i]);
        text_add_bytes(&texts[i], text.at, (size_t)(text.end - text.at));
    }
    text_free(&all);
}

void team_copy(const Team *team, int from_rank, void *bytes, size_t size) {
    if (!team->other_ranks) return;
    Text text = {0};
    text_add_bytes(&text, bytes, size);
    team->broadcast(team->link, from_rank, &text);
    memcpy(bytes, text.bytes, size);
    text_free(&text);
}

/* The team's size if there is none. */
static int first_rank_without(const Team *team, bool holds) {
    int own = holds ? team_size(team) : team->rank;
    return team->other_ranks ? team->least(team->link, own) : own;
}

bool team_succeeds(const Team *team, bool succeeded, Error *error) {
    int failed = first_rank_without(team, succeeded);
    if (failed == team_size(team)) return true;
    if (failed == team->rank && failed != 0) fail(error, "rank %d: %s", failed, error->message);
    team_copy(team, failed, error, sizeof *error);
    return false;
}

bool team_agrees(const Team *team, Hash value) {
    Hash first = value;
    team_copy(team, 0, &first, sizeof first);
    return first_rank_without(team, hash_equal(value, first)) == team_size(team);
}

void team_end_phase(Team *team, const char *name) {
    double now = (double)clock() / CLOCKS_PER_SEC;
    VECTOR_PUSH(&team->phases, (Phase){name, now - team->phases_end});
    team->phases_end = now;
}

void texts_free(Text *texts, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) text_free(&texts[i]);
    free(texts);
}
