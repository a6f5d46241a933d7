/* Window functions. Their columns come before the input's, whose number may not be known yet. */
#include "replay/sql/relation.h"

#include "frontend/sql/names.h"

#include <strings.h>

enum {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
    CUME_DIST,
    NTILE,
    LAG,
    LEAD,
    FIRST_VALUE, /* those from here on read the frame */
    LAST_VALUE,
    NTH_VALUE,
    AN_AGGREGATE
};

enum { MOST_ARGUMENTS = 3 };

static const struct {
    const char *name;
    uint32_t least_arguments, most_arguments;
} functions[AN_AGGREGATE] = {{"row_number", 0, 0},   {"rank", 0, 0},      {"dense_rank", 0, 0},
                             {"percent_rank", 0, 0}, {"cume_dist", 0, 0}, {"ntile", 1, 1},
                             {"lag", 1, 3},          {"lead", 1, 3},      {"first_value", 1, 1},
                             {"last_value", 1, 1},   {"nth_value", 2, 2}};

/* One call over one sorted partition. */
typedef struct {
    Run *run;
    const Window *window;
    const Measure *measure;
    Entries rows;
    uint32_t *peer_group;  /* of each row */
    uint32_t *group_start; /* of each group of peers, and then the end */
    uint32_t group_count;
    Entry *frame;
    double rows_framed;
} Partition;

static void find_peers(Partition *partition) {
    const Entry *rows = partition->rows.items;
    partition->group_count = 0;
    for (uint32_t i = 0; i < partition->rows.count; i++) {
        if (!i || entries_compare(&partition->window->order, &rows[i - 1], &rows[i]))
            partition->group_start[partition->group_count++] = i;
        partition->peer_group[i] = partition->group_count - 1;
    }
    partition->group_start[partition->group_count] = partition->rows.count;
}

static uint32_t clamped(double position, uint32_t most) {
    return (uint32_t)MIN(MAX(position, 0), most);
}

/* The first row that is past the key so far from this row's; for a start, at it or past it. */
static bool find_by_value(const Partition *partition, uint32_t row, Datum offset, uint32_t which,
                          uint32_t *position) {
    const Window *window = partition->window;
    const Evaluation *evaluation = &partition->run->evaluation;
    ScalarCall call = evaluation_call(evaluation);
    bool adds = window->ends[which].follows != window->order.directions->is_descending;
    Datum key = partition->rows.items[row].keys[0];
    if (key.kind)
        key = scalar_arithmetic(&call, adds ? FUNCTION_ADD : FUNCTION_SUBTRACT, key, offset);
    TRY(evaluation_accepts(evaluation, key));
    *position = 0;
    for (uint32_t high = partition->rows.count; *position < high;) {
        uint32_t middle = *position + (high - *position) / 2;
        int order =
            entries_compare(&window->order, &partition->rows.items[middle], &(Entry){.keys = &key});
        if (order < 0 || (which && !order))
            *position = middle + 1;
        else
            high = middle;
    }
    return true;
}

/* `which` is 0 for the frame's first row, and 1 for the one after its last. */
static bool find_end(const Partition *partition, uint32_t row, uint32_t which, uint32_t *position) {
    const Window *window = partition->window;
    struct FrameEnd end = window->ends[which];
    Datum offset =
        end.offset ? evaluate(&partition->run->evaluation, end.offset, NULL) : datum_integer(0);
    TRY(evaluation_accepts(&partition->run->evaluation, offset.kind ? offset : OUT_OF_RANGE));
    if (end.offset && window->unit == FRAME_RANGE)
        return find_by_value(partition, row, offset, which, position);
    double moved = which + (end.follows ? 1 : -1) * datum_as_number(offset);
    if (end.is_unbounded)
        *position = end.follows ? partition->rows.count : 0;
    else if (window->unit == FRAME_ROWS)
        *position = clamped(row + moved, partition->rows.count);
    else
        *position =
            partition
                ->group_start[clamped(partition->peer_group[row] + moved, partition->group_count)];
    return true;
}

static bool find_frame(Partition *partition, uint32_t row, Entries *frame) {
    const Window *window = partition->window;
    uint32_t first, end;
    TRY(find_end(partition, row, 0, &first) && find_end(partition, row, 1, &end));
    *frame = (Entries){partition->rows.items + first, end > first ? end - first : 0};
    if (!window->excludes_row && !window->excludes_peers) return true;
    *frame = (Entries){partition->frame, 0};
    for (uint32_t i = first; i < end; i++) {
        bool is_peer = partition->peer_group[i] == partition->peer_group[row];
        if (!(i == row ? window->excludes_row : is_peer && window->excludes_peers))
            frame->items[frame->count++] = partition->rows.items[i];
    }
    return true;
}

/* The first argument in the row at that position, if there is one. */
static Datum value_at(const Partition *partition, Entries rows, double position, Datum otherwise) {
    if (position < 0 || position >= rows.count) return otherwise;
    return evaluate(&partition->run->evaluation, partition->measure->arguments.items[0],
                    rows.items[(uint32_t)position].tuple);
}

static Datum tile_of(uint32_t row, uint32_t count, Datum tiles) {
    if (tiles.kind != DATUM_INTEGER || tiles.integer < 1) return tiles.kind ? OUT_OF_RANGE : tiles;
    int64_t size = count / tiles.integer, longer = count % tiles.integer;
    return datum_integer(1 +
                         (row < longer * (size + 1) ? row / (size + 1) : (row - longer) / size));
}

static Datum own_function(const Partition *partition, uint32_t row, Entries frame,
                          const Datum *arguments) {
    uint32_t count = partition->rows.count, group = partition->peer_group[row];
    uint32_t before = partition->group_start[group], through = partition->group_start[group + 1];
    double distance = datum_as_number(arguments[1]);
    bool is_fractional = datum_is_fractional(arguments[0]);
    Datum otherwise = is_fractional ? datum_widened(arguments[2]) : arguments[2];
    if (!arguments[1].kind) return datum_null(is_fractional);
    switch (partition->window->function) {
    case ROW_NUMBER: return datum_integer(row + 1);
    case RANK: return datum_integer(before + 1);
    case DENSE_RANK: return datum_integer(group + 1);
    case PERCENT_RANK: return datum_number(before ? before / (count - 1.0) : 0);
    case CUME_DIST: return datum_number((double)through / count);
    case NTILE: return tile_of(row, count, arguments[0]);
    case LAG: return value_at(partition, partition->rows, row - distance, otherwise);
    case LEAD: return value_at(partition, partition->rows, row + distance, otherwise);
    case LAST_VALUE: return value_at(partition, frame, frame.count - 1.0, otherwise);
    default: return value_at(partition, frame, distance - 1, otherwise);
    }
}

/* `results` is by position in the input. */
static bool compute(Partition *partition, Datum *results) {
    const Evaluation *evaluation = &partition->run->evaluation;
    uint32_t function = partition->window->function;
    Entries frame = {0};
    Datum result = NULL_DATUM;
    for (uint32_t row = 0; row < partition->rows.count; row++) {
        const Entry *entry = &partition->rows.items[row];
        Entries last = frame;
        if (function >= FIRST_VALUE) TRY(find_frame(partition, row, &frame));
        if (function != AN_AGGREGATE) {
            Datum arguments[MOST_ARGUMENTS] = {[1] = datum_integer(1)};
            TRY(evaluate_all(evaluation, partition->measure->arguments, entry->tuple, arguments));
            result = own_function(partition, row, frame, arguments);
            TRY(evaluation_accepts(evaluation, result));
        } else if (frame.items != last.items || frame.count != last.count ||
                   frame.items == partition->frame) {
            TRY(run_affords(partition->run, partition->rows_framed += frame.count));
            TRY(measure_over(evaluation, partition->measure, frame, &result));
        }
        results[entry->position] = result;
    }
    return true;
}

static bool compute_call(Run *run, uint32_t call, Datum *results) {
    Arena *arena = &run->scratch;
    uint32_t count = run->inputs[0]->count;
    Partition partition = {.run = run,
                           .window = &run->relation->windows[call],
                           .measure = &run->relation->measures[call],
                           .peer_group = ARENA_NEW(arena, uint32_t, count),
                           .group_start = ARENA_NEW(arena, uint32_t, count + 1),
                           .frame = ARENA_NEW(arena, Entry, count)};
    Groups groups;
    TRY(entries_group(&run->evaluation, partition.window->partition,
                      entries_of(run->store, run->inputs[0], arena), arena, &groups));
    for (uint32_t i = 0; i < groups.count; i++) {
        partition.rows = groups.items[i].members;
        TRY(entries_sort(&run->evaluation, &partition.window->order, partition.rows, arena));
        find_peers(&partition);
        TRY(compute(&partition, results));
    }
    return true;
}

static bool run_window(Run *run) {
    const Rows *input = run->inputs[0];
    uint32_t calls = run->relation->measure_count;
    Datum *results = ARENA_NEW(&run->scratch, Datum, (size_t)calls * input->count);
    for (uint32_t call = 0; call < calls; call++)
        TRY(compute_call(run, call, results + (size_t)call * input->count));
    for (uint32_t i = 0; i < input->count; i++) {
        const Tuple *row = tuple_of(run->store, input->items[i].key);
        Tuple *draft = store_draft(run->store, calls + (uint32_t)row->width, row->identity);
        for (uint32_t call = 0; call < calls; call++)
            draft->cells[call] = results[(size_t)call * input->count + i];
        memcpy(draft->cells + calls, row->cells, row->width * sizeof(Datum));
        TRY(run_add(run, draft));
    }
    return true;
}

/* `which` is the end of the frame that is being read. */
static bool resolve_clause(const Resolver *resolver, TermId clause, Window *window,
                           uint32_t *which) {
    const Ir *ir = &resolver->store->replay->ir;
    if (term_is_named(ir, clause, SQL_PARTITION_BY))
        return resolve_terms(resolver, clause, &window->partition);
    if (term_is_named(ir, clause, SQL_ORDER_BY))
        return resolve_ordering(resolver, clause, &window->order);
    struct FrameEnd *end = &window->ends[*which];
    bool is_word = function_is_named(term_of(ir, clause)->function) && !term_count(ir, clause);
    const char *word = term_text(ir, clause);
    if (!is_word) {
        TRY(end->offset =
                resolve_term(&(Resolver){resolver->store, &(Heading){0}, resolver->error}, clause));
    } else if (strstr(word, "BETWEEN")) {
        window->unit = *word == 'G' ? FRAME_GROUPS : word[1] == 'O' ? FRAME_ROWS : FRAME_RANGE;
    } else if (strstr(word, "EXCLUDE")) {
        window->excludes_row = !strstr(word, "TIES");
        window->excludes_peers = !strstr(word, "ROW");
    } else if (strcmp(word, "AND") == 0) {
        *which = 1;
    } else {
        *end = (struct FrameEnd){strstr(word, "UNBOUNDED"), strstr(word, "FOLLOWING"), end->offset};
    }
    return true;
}

static bool resolve_window(const Resolver *resolver, const Measure *measure, Window *window) {
    const Ir *ir = &resolver->store->replay->ir;
    *window = (Window){.ends[0].is_unbounded = true, .function = AN_AGGREGATE};
    for (uint32_t i = 0; i < COUNT_OF(functions); i++)
        if (strcasecmp(measure->name, functions[i].name) == 0 &&
            measure->arguments.count >= functions[i].least_arguments &&
            measure->arguments.count <= functions[i].most_arguments)
            window->function = i;
    if (window->function == AN_AGGREGATE && !measure->reduction)
        return fail(resolver->error, "there is no implementation of the window function %s",
                    measure->name);
    for (uint32_t i = 0, which = 0; i < term_count(ir, measure->over); i++)
        TRY(resolve_clause(resolver, term_child(ir, measure->over, i), window, &which));
    bool goes_by_value =
        window->unit == FRAME_RANGE && (window->ends[0].offset || window->ends[1].offset);
    return !goes_by_value || window->order.keys.count == 1 ||
           fail(resolver->error, "a RANGE with an offset needs one sort key");
}

bool prepare_window(const Preparation *preparation) {
    Relation *relation = preparation->relation;
    const Heading *input = preparation->resolver.heading;
    Arena *arena = &preparation->store->replay->arena;
    uint32_t count = term_count(preparation->ir, preparation->operation->arguments);
    relation->heading = heading_new(preparation->store, count + input->count);
    relation->measures = ARENA_NEW(arena, Measure, count);
    relation->windows = ARENA_NEW(arena, Window, count);
    relation->measure_count = count;
    for (uint32_t i = 0; i < count; i++) {
        TermId call = term_child(preparation->ir, preparation->operation->arguments, i);
        TRY(resolve_measure(&preparation->resolver, call, &relation->measures[i]));
        TRY(resolve_window(&preparation->resolver, &relation->measures[i], &relation->windows[i]));
        relation->heading.columns[relation->heading.count++] =
            measure_column(&relation->measures[i], call);
    }
    heading_add_all(&relation->heading, input);
    relation->heading.open_table = input->open_table;
    relation->run = run_window;
    return true;
}
