#include "pipeline/split/pieces.h"

#include "base/huge_pages.h"

/* Too large for malloc to take from its heap. */
enum { BLOCK_BYTES = 64 << 20 };

Pieces pieces_new(uint32_t count, const Team *team) {
    return (Pieces){count, ALLOCATE(Text, count), ALLOCATE(Text, count), ALLOCATE(Text, count),
                    .uses_blocks = team->rank == 0};
}

void pieces_free(Pieces *pieces) {
    Text *lists[] = {pieces->heads, pieces->queries, pieces->nodes};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (uint32_t i = 0; i < pieces->count; i++)
            if (lists[list][i].capacity) text_free(&lists[list][i]);
        free(lists[list]);
    }
    for (uint32_t i = 0; i < pieces->blocks.count; i++) free(pieces->blocks.items[i]);
    VECTOR_FREE(&pieces->blocks);
}

static void move_to_block(Pieces *pieces, Text *text) {
    size_t size = text->length + 1;
    if (!pieces->uses_blocks || size > BLOCK_BYTES / 8) return;
    char *place;
#pragma omp critical(pieces_blocks)
    {
        if (size > pieces->room) {
            VECTOR_PUSH(&pieces->blocks, reallocate(NULL, BLOCK_BYTES, 1));
            huge_pages_use_for(VECTOR_LAST(&pieces->blocks), BLOCK_BYTES);
            pieces->room = BLOCK_BYTES;
        }
        place = VECTOR_LAST(&pieces->blocks) + BLOCK_BYTES - pieces->room;
        pieces->room -= size;
    }
    memcpy(place, text_string(text), size);
    text_free(text);
    *text = (Text){.bytes = place, .length = size - 1};
}

static void write_head(const Part *part, Text *head) {
    PlanningSummary summary = planning_summary(part->planning);
    PACK(head, summary);
    Digest digest = digest_of(&part->planning->plan);
    if (part->shares.nodes) digest_add_lists(&digest, &part->planning->plan, &part->shares, false);
    digest_pack(&digest, head);
    digest_free(&digest);

    const Workload *workload = &part->workload;
    PACK(head, workload->warnings.count);
    for (uint32_t i = 0; i < workload->warnings.count; i++)
        pack_string(head, workload->warnings.items[i]);
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const Query *query = &workload->queries.items[i];
        if (query->status == QUERY_PLANNED) continue;
        PACK(head, part->portions.items[i].number);
        PACK(head, query->status);
        pack_string(head, query->reason);
    }
}

static void write_queries(const Part *part, bool indented, Text *queries, Text *scratch) {
    Text item = {0};
    JsonWriter json = json_writer_open_items(&item, indented);
    for (uint32_t i = 0; i < part->portions.count; i++, text_clear(&item)) {
        if (part->portions.items[i].is_supply) continue;
        plan_put_json_query(json, &part->planning->plan, i, scratch);
        PACK(queries, part->portions.items[i].number);
        pack_bytes(queries, item.bytes, item.length);
    }
    json_writer_close(json);
    text_free(&item);
}

void pieces_write(Pieces *pieces, const Part *part) {
    write_head(part, &pieces->heads[part->index]);
    move_to_block(pieces, &pieces->heads[part->index]);
    if (part->division->format == FORMAT_TEXT) return;
    bool indented = part->division->format == FORMAT_JSON;
    Text scratch = {0};
    write_queries(part, indented, &pieces->queries[part->index], &scratch);
    JsonWriter json = json_writer_open_items(&pieces->nodes[part->index], indented);
    plan_put_json_nodes(json, &part->planning->plan, &scratch);
    json_writer_close(json);
    text_free(&scratch);
    move_to_block(pieces, &pieces->queries[part->index]);
    move_to_block(pieces, &pieces->nodes[part->index]);
}

static void add_head(Unpacker from, Workload *workload, Digest *digest, PlanningSummary *sum) {
    PlanningSummary summary;
    UNPACK(&from, summary);
    planning_summary_add_sizes(sum, &summary);
    digest_add(digest, &from);
    uint32_t warnings, number;
    for (UNPACK(&from, warnings); warnings > 0; warnings--)
        VECTOR_PUSH(&workload->warnings, arena_string(&workload->arena, unpack_string(&from)));
    while (unpacker_has_more(&from)) {
        UNPACK(&from, number);
        Query *query = &workload->queries.items[number];
        UNPACK(&from, query->status);
        query->reason = arena_string(&workload->arena, unpack_string(&from));
    }
}

void pieces_add_heads(const Pieces *pieces, const Team *team, Workload *workload, Digest *digest,
                      PlanningSummary *summary) {
    team_collect(team, pieces->heads, pieces->count);
    for (uint32_t i = 0; i < pieces->count && team->rank == 0; i++)
        add_head(unpacker_of(&pieces->heads[i]), workload, digest, summary);
}

static void put_queries(JsonWriter json, Pieces tiers[TIER_COUNT], uint32_t count) {
    Unpacker *items = ALLOCATE(Unpacker, count);
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        for (uint32_t i = 0, number; i < tiers[tier].count; i++) {
            for (Unpacker from = unpacker_of(&tiers[tier].queries[i]); unpacker_has_more(&from);) {
                UNPACK(&from, number);
                items[number] = unpack_bytes(&from);
            }
        }
    }
    json_begin_array(json, "queries");
    for (uint32_t i = 0; i < count; i++)
        json_put_items(json, items[i].at, (size_t)(items[i].end - items[i].at));
    json_end_array(json);
    free(items);
}

/* Most of a plan. Rank 0 holds one other rank's part at a time, always in the same memory. */
static void put_nodes(JsonWriter json, Pieces tiers[TIER_COUNT], const Team *team) {
    Text received = {0};
    json_begin_array(json, "nodes");
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        for (uint32_t i = 0; i < tiers[tier].count; i++) {
            int owner = team_owner(team, i);
            if (owner) team->receive(team->link, owner, &received);
            const Text *nodes = owner ? &received : &tiers[tier].nodes[i];
            json_put_items(json, text_string(nodes), nodes->length);
        }
    }
    json_end_array(json);
    text_free(&received);
}

void pieces_write_json(Pieces tiers[TIER_COUNT], const Team *team, const Workload *workload,
                       const Digest *digest, bool indented, Text *text) {
    for (Tier tier = 0; tier < TIER_COUNT; tier++)
        team_collect(team, tiers[tier].queries, tiers[tier].count);
    if (team->rank != 0) {
        for (Tier tier = 0; tier < TIER_COUNT; tier++)
            team_collect(team, tiers[tier].nodes, tiers[tier].count);
        return;
    }
    JsonWriter json = digest_begin_json(digest, workload, indented, text);
    put_queries(json, tiers, workload->queries.count);
    put_nodes(json, tiers, team);
    plan_end_json(json, indented, text);
}
