#include "replay/rehearsal.h"

#include "replay/memory.h"
#include "replay/times.h"

/* Wide windows hold some dozens of narrow ones, so this many phases fall in each several times. */
enum { MOST_ROUNDS = 256 };

/* Some 20,000 runs of an operator. A subquery soon uses that up, but its steps are phases too. */
#define MOST_EFFORT 2e6

static const char *rehearse_request(Machine *machine, const Requests *requests,
                                    const QueryRequest *request) {
    const char *finding = NULL;
    machine_set_clock(machine, request->clock);
    for (uint32_t i = 0; i < request->time_count && !finding; i++) {
        int64_t time = requests->times.items[request->first_time + i];
        const Rows *rows =
            machine_read(machine, machine->program->outputs.items[0].step, moment_at(time));
        if (rows && rows->loss)
            finding = arena_format(&machine->replay->arena, "at %s, with a row at every moment, %s",
                                   time_name(time).text, rows->loss);
        rows_release(rows);
    }
    return finding;
}

const char *rehearse(Replay *replay, const Program *planned, const Schedule *schedule,
                     Random random) {
    const Dataset nothing = {0};
    const char *finding = NULL;
    double effort = 0;
    for (int round = 0; round < MOST_ROUNDS && effort < MOST_EFFORT && !finding; round++) {
        Requests requests = requests_choose(schedule, ALL_TIME, SAMPLING_FEWEST, &random);
        Machine machine = machine_open(replay, planned, &nothing, 0);
        machine.memory->is_rehearsing = true;
        finding = rehearse_request(&machine, &requests, &requests.list.items[0]);
        effort += machine.memory->effort;
        machine_close(&machine);
        requests_free(&requests);
    }
    return finding;
}
