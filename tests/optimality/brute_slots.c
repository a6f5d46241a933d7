/* Where the brute force lets each group run, and who may then read it. */
#include "tests/optimality/brute_force.h"

#include "base/duration.h"

static bool is_chain(const BruteForce *all, GroupId group) {
    return group_operation(all->memo, group)->kind == OPERATOR_WINDOW_CHAIN;
}

static bool falls_on(const Context *context, int64_t period_ms) {
    return context->grid_ms && context->grid_ms % period_ms == 0;
}

bool slot_serves(const BruteForce *all, GroupId group, const Slot *slot, Place wanted,
                 Alternative reader, int64_t *need_ms) {
    *need_ms = 0;
    if (!(alternatives_readable_by(reader) & ALTERNATIVE_BIT(slot->alternative))) return false;
    bool chain = is_chain(all, group);
    if (alternative_is_at_ingestion(reader)) {
        *need_ms = slot->period_ms;
        return SAME_ID(slot->place.context, wanted.context) &&
               chain == alternative_is_kept(slot->alternative);
    }
    const Context *context = context_of(&all->contexts, wanted.context);
    if (chain && !wanted.window.any_phase &&
        !falls_on(context, group_operation(all->memo, group)->step_ms))
        return false;
    if (!alternative_is_kept(slot->alternative)) {
        Window has = slot->place.window, wants = wanted.window;
        if (!SAME_ID(slot->place.context, wanted.context) || (chain && has.any_phase)) return false;
        if (has.latest_only) return wants.latest_only && has.newest_ms == wants.newest_ms;
        return has.oldest_ms >= wants.oldest_ms && has.newest_ms <= wants.newest_ms;
    }
    *need_ms = context->oldest_ms + (chain ? wanted.window.oldest_ms : slot->period_ms);
    bool known_in_time = context->notice_ms >=
                         (chain ? notice_for_windows_ms(all->memo, group, *need_ms) : INT64_MAX);
    bool in_the_past = context->newest_ms + wanted.window.newest_ms >= 0;
    return (wanted.window.any_phase || falls_on(context, slot->period_ms)) && known_in_time &&
           in_the_past;
}

static void add_slot(Slots *slots, Slot slot) {
    for (uint32_t i = 0; i < slots->count; i++)
        if (slots->items[i].alternative == slot.alternative &&
            compare_places(&slots->items[i].place, &slot.place) == 0)
            return;
    VECTOR_PUSH(slots, slot);
}

static void add_if_read(BruteForce *all, GroupId group, uint32_t readers, Slot kept) {
    Slots *slots = &all->slots[group.index];
    int64_t need_ms;
    for (uint32_t i = 0; i < readers; i++)
        if (slot_serves(all, group, &kept, slots->items[i].place, slots->items[i].alternative,
                        &need_ms))
            add_slot(slots, kept);
}

static Slot refreshed_every(BruteForce *all, int64_t period_ms, GroupId group) {
    return (Slot){place_of_refresh(&all->contexts, period_ms, group_operation(all->memo, group)),
                  AT_QUERY_KEPT, period_ms, 0, 0};
}

/* A chain is renewed with each window, and any other result on a grid that some of its recurring
 * readers have in common. */
static void add_kept_slots(BruteForce *all, GroupId group) {
    const Slots *slots = &all->slots[group.index];
    uint32_t readers = slots->count;
    if (is_chain(all, group)) {
        int64_t width = group_operation(all->memo, group)->step_ms;
        add_if_read(all, group, readers, refreshed_every(all, width, group));
        add_if_read(all, group, readers,
                    (Slot){{INGESTION_CONTEXT, {0}}, AT_INGESTION_KEPT, width, 0, 0});
        return;
    }
    IntegerVector periods = {0};
    for (uint32_t i = 0; i < readers; i++) {
        Context context = *context_of(&all->contexts, slots->items[i].place.context);
        if (!context.periodic || !context.grid_ms || context.notice_ms < INT64_MAX ||
            context.newest_ms < 0)
            continue;
        for (uint32_t j = periods.count; j-- > 0;) {
            int64_t common = greatest_common_divisor(periods.items[j], context.grid_ms);
            VECTOR_PUSH(&periods, common);
        }
        VECTOR_PUSH(&periods, context.grid_ms);
        integers_make_set(&periods);
    }
    for (uint32_t i = 0; i < periods.count; i++)
        add_if_read(all, group, readers, refreshed_every(all, periods.items[i], group));
    VECTOR_FREE(&periods);
}

static void add_input_slots(BruteForce *all, GroupId group, Slot slot) {
    const Memo *memo = all->memo;
    if (is_chain(all, group) && (slot.place.window.any_phase || slot.alternative == AT_INGESTION))
        return;
    Alternative timing = alternative_is_at_ingestion(slot.alternative) ? AT_INGESTION : AT_QUERY;
    FOR_EACH_CANDIDATE (candidate, memo, group) {
        if (!(all->physical->usable[candidate.index] & ALTERNATIVE_BIT(slot.alternative))) continue;
        Place below =
            place_of_inputs(&all->contexts, candidate_operation(memo, candidate), slot.place);
        FOR_EACH_INPUT (input, memo, candidate)
            add_slot(&all->slots[memo->inputs.group[input.index].index],
                     (Slot){.place = below, .alternative = timing});
    }
}

void list_slots(BruteForce *all) {
    const Memo *memo = all->memo;
    for (uint32_t query = 0; query < memo->roots.count; query++)
        if (HAS_ID(memo->roots.items[query]))
            add_slot(&all->slots[memo->roots.items[query].index],
                     (Slot){.place = place_of_query(&all->contexts,
                                                    &memo->workload->queries.items[query]),
                            .alternative = AT_QUERY});
    for (uint32_t i = memo->order.count; i-- > 0;) {
        GroupId group = memo->order.items[i];
        add_kept_slots(all, group);
        for (uint32_t j = 0; j < all->slots[group.index].count; j++)
            add_input_slots(all, group, all->slots[group.index].items[j]);
    }
}
