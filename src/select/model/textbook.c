/* The selection MILP as a textbook would state it, in CPLEX LP format:
 *
 *   x_v      execution v runs
 *   y_u_c_i  execution c reads input i from execution u
 *   z_q_v    query q takes its output from v; only executions that meet its target have one
 *   h_u r_s  how long u's results, and source s's raw data, are kept: a share of the longest need
 *   a_q_v    query q, which has a latency limit, reaches v; f_q_u_c_i: by that edge
 *   w_q      the longest compaction that it waits for; this and times are shares of its limit
 *
 *   (A) sum over u of y_u_c_i = x_c    (B) y_u_c_i <= x_u    (R) h_u >= need y_u_c_i
 *   (C) sum over v of z_q_v = 1        (D) z_q_v <= x_v          r_s >= need x_v
 *   (L) sum over v of time_v a_q_v + w_q <= 1, with w_q >= compaction_v a_q_v, a_q_v >= z_q_v,
 *       and unless c is kept, sum over u of f_q_u_c_i = a_q_c, f_q_u_c_i <= y_u_c_i and <= a_q_u
 *
 * The graph has no cycle, so no row has to forbid one. */
#include "select/model/model.h"

#include <math.h>

/* An execution that can supply a result, and what it must keep to do so. */
typedef struct {
    uint32_t result, way;
    uint32_t rung; /* NO_INDEX if nothing */
} Supplier;

typedef struct {
    const Model *model;
    const ChoiceGraph *graph;
    Text *text;
    double scale, cost_cap;
    bool *reachable;       /* per result */
    uint32_t *seen, stamp; /* per result, for one search */
    VECTOR(Supplier) suppliers;
    Text binaries;
    uint32_t terms; /* on the current line */
} Writer;

static uint32_t way_input(const ChoiceGraph *graph, uint32_t way, uint32_t position) {
    return graph->inputs.items[graph->first_input.items[way] + position];
}

static uint32_t way_input_count(const ChoiceGraph *graph, uint32_t way) {
    return graph->first_input.items[way + 1] - graph->first_input.items[way];
}

static bool is_execution(const Writer *writer, uint32_t way) {
    return HAS_ID(writer->model->ways.items[way].candidate);
}

static Result result_at(const Writer *writer, uint32_t result) {
    return writer->model->results.items[result];
}

/* A site's own ladders are met before those of wider sites, so each gets its least need. */
static void find_suppliers(Writer *writer, uint32_t wanted) {
    const ChoiceGraph *graph = writer->graph;
    writer->suppliers.count = 0;
    writer->stamp++;
    IndexVector queue = {0};
    VECTOR_PUSH(&queue, wanted);
    for (uint32_t at = 0; at < queue.count; at++) {
        uint32_t result = queue.items[at], rung = NO_INDEX;
        if (result_at(writer, result).kind == RESULT_KEPT_RUNG) {
            rung = result;
            result = model_kept_result(writer->model, rung);
        }
        if (writer->seen[result] == writer->stamp) continue;
        writer->seen[result] = writer->stamp;
        FOR_EACH_WAY (way, graph, result) {
            if (is_execution(writer, way))
                VECTOR_PUSH(&writer->suppliers, (Supplier){result, way, rung});
            else
                VECTOR_PUSH(&queue, way_input(graph, way, 0));
        }
    }
    VECTOR_FREE(&queue);
}

static double rung_cost(const Writer *writer, Result rung) {
    return fmin(writer->cost_cap, retention_cost(model_rung_price(writer->model, rung),
                                                 model_rung_need_ms(writer->model, rung)));
}

/* What the whole of the ladder with this rung costs. */
static double ladder_cost(const Writer *writer, uint32_t rung) {
    Result top = result_at(writer, rung);
    uint32_t ladder =
        top.kind == RESULT_RAW_RUNG ? top.owner : writer->model->sites.items[top.owner].ladder;
    top.detail = writer->model->ladders.items[ladder].needs_ms.count - 1;
    return rung_cost(writer, top);
}

static double add(double a, double b) { return a + b; }

/* The cost of the queries if every result is had its cheapest way, and parts are joined so. With
 * `add` nothing is shared, which is an upper bound; with fmax it is a lower bound. */
static double bound_cost(const ChoiceGraph *graph, double (*join)(double, double)) {
    double *least = ALLOCATE(double, choice_graph_result_count(graph)), bound = 0;
    for (uint32_t result = 0; result < choice_graph_result_count(graph); result++) {
        least[result] = INFINITY;
        FOR_EACH_WAY (way, graph, result) {
            double inputs = 0;
            for (uint32_t i = 0; i < way_input_count(graph, way); i++)
                inputs = join(inputs, least[way_input(graph, way, i)]);
            least[result] = fmin(least[result], graph->cost.items[way] + inputs);
        }
    }
    for (uint32_t i = 0; i < graph->required.count; i++)
        bound = join(bound, least[graph->required.items[i]]);
    free(least);
    return bound;
}

static bool is_limited(const Model *model, uint32_t query) {
    return model->result_of_query.items[query] != NO_INDEX &&
           isfinite(latency_limit_ms(model->memo, query));
}

/* Solvers' tolerances are absolute, so the objective is scaled until a plan costs thousands. They
 * also grow with the largest cost, so costs that no optimal plan can pay are capped. */
static void set_scale(Writer *writer) {
    double least = bound_cost(writer->graph, fmax);
    writer->scale = least > 1e-280 ? pow(10, 4 - floor(log10(least))) : 1;
    writer->cost_cap = fmax(2 * bound_cost(writer->graph, add), 1 / writer->scale);
    /* A latency limit may leave only the dearest ways. */
    for (uint32_t query = 0; query < writer->model->result_of_query.count; query++)
        if (is_limited(writer->model, query)) writer->cost_cap = INFINITY;
}

static void mark_reachable(Writer *writer) {
    const ChoiceGraph *graph = writer->graph;
    for (uint32_t i = 0; i < graph->required.count; i++)
        writer->reachable[graph->required.items[i]] = true;
    for (uint32_t result = choice_graph_result_count(graph); result-- > 0;)
        if (writer->reachable[result])
            FOR_EACH_WAY (way, graph, result)
                for (uint32_t i = 0; i < way_input_count(graph, way); i++)
                    writer->reachable[way_input(graph, way, i)] = true;
}

/* Readers of the format limit the length of a line. */
static void begin_term(Writer *writer) {
    text_add(writer->text, ++writer->terms % 4 ? " + " : "\n  + ");
}

static void write_cost(Writer *writer, double cost, char variable, uint32_t number) {
    begin_term(writer);
    text_format(writer->text, "%.17g %c_%u", fmin(cost, writer->cost_cap) * writer->scale, variable,
                number);
}

static void write_objective(Writer *writer) {
    const ChoiceGraph *graph = writer->graph;
    text_format(writer->text, "\\ scale %.17g\nMinimize\n cost:", writer->scale);
    for (uint32_t result = 0; result < choice_graph_result_count(graph); result++) {
        Result about = result_at(writer, result);
        if (!writer->reachable[result]) continue;
        if (about.kind == RESULT_RAW_RUNG && about.detail == 0)
            write_cost(writer, ladder_cost(writer, result), 'r', about.owner);
        if (about.kind == RESULT_KEPT_RUNG && about.detail == 0)
            FOR_EACH_WAY (way, graph, model_kept_result(writer->model, result))
                write_cost(writer, ladder_cost(writer, result), 'h', way);
        FOR_EACH_WAY (way, graph, result)
            if (is_execution(writer, way)) write_cost(writer, graph->cost.items[way], 'x', way);
    }
    if (!graph->required.count) text_add(writer->text, " 0 nothing");
    text_add(writer->text, "\nSubject To\n");
    if (!graph->required.count) text_add(writer->text, " nothing = 0\n");
}

static void write_retention(Writer *writer, char variable, uint32_t number, uint32_t rung,
                            const char *reader) {
    double cost = rung_cost(writer, result_at(writer, rung));
    if (cost > 0)
        text_format(writer->text, " %c_%u - %.17g %s >= 0\n", variable, number,
                    cost / ladder_cost(writer, rung), reader);
}

/* The rows for one thing that is read: `prefix`u`suffix` names its edge from u. */
static void write_reads(Writer *writer, uint32_t result, const char *prefix, const char *suffix,
                        const char *total) {
    find_suppliers(writer, result);
    for (uint32_t i = 0; i < writer->suppliers.count; i++) {
        begin_term(writer);
        text_format(writer->text, "%s%u%s", prefix, writer->suppliers.items[i].way, suffix);
    }
    text_format(writer->text, " %s\n", total);
    for (uint32_t i = 0; i < writer->suppliers.count; i++) {
        Supplier supplier = writer->suppliers.items[i];
        char edge[64];
        snprintf(edge, sizeof edge, "%s%u%s", prefix, supplier.way, suffix);
        text_format(writer->text, " %s - x_%u <= 0\n", edge, supplier.way);
        text_format(&writer->binaries, " %s\n", edge);
        if (supplier.rung != NO_INDEX)
            write_retention(writer, 'h', supplier.way, supplier.rung, edge);
    }
}

static void write_execution(Writer *writer, uint32_t way) {
    char name[16], suffix[32], total[32];
    snprintf(name, sizeof name, "x_%u", way);
    snprintf(total, sizeof total, "- %s = 0", name);
    text_format(&writer->binaries, " %s\n", name);
    for (uint32_t i = 0; i < way_input_count(writer->graph, way); i++) {
        uint32_t input = way_input(writer->graph, way, i);
        snprintf(suffix, sizeof suffix, "_%u_%u", way, i);
        if (result_at(writer, input).kind == RESULT_RAW_RUNG)
            write_retention(writer, 'r', result_at(writer, input).owner, input, name);
        else
            write_reads(writer, input, "y_", suffix, total);
    }
}

/* The executions that one query may reach. */
typedef struct {
    uint32_t name; /* the query's */
    Steps steps;
    Map listed;
} Reach;

static void list_suppliers(Writer *writer, Reach *reach, uint32_t result) {
    find_suppliers(writer, result);
    for (uint32_t i = 0; i < writer->suppliers.count; i++) {
        Supplier supplier = writer->suppliers.items[i];
        uint32_t fresh = reach->steps.count;
        if (map_intern(&reach->listed, map_key(supplier.way, 0, 0, 0), fresh) == fresh)
            VECTOR_PUSH(&reach->steps, (Step){supplier.result, supplier.way});
    }
}

/* The query follows one edge into an input of an execution that it reaches. */
static void write_follows(Writer *writer, Reach *reach, uint32_t reader, uint32_t position) {
    list_suppliers(writer, reach, way_input(writer->graph, reader, position));
    for (uint32_t i = 0; i < writer->suppliers.count; i++) {
        begin_term(writer);
        text_format(writer->text, "f_%u_%u_%u_%u", reach->name, writer->suppliers.items[i].way,
                    reader, position);
    }
    text_format(writer->text, " - a_%u_%u = 0\n", reach->name, reader);
    for (uint32_t i = 0; i < writer->suppliers.count; i++) {
        uint32_t way = writer->suppliers.items[i].way;
        char edge[48];
        snprintf(edge, sizeof edge, "%u_%u_%u", way, reader, position);
        text_format(writer->text, " f_%u_%s - y_%s <= 0\n f_%u_%s - a_%u_%u <= 0\n", reach->name,
                    edge, edge, reach->name, edge, reach->name, way);
    }
}

/* All times beyond the limit are alike, and large coefficients upset solvers. */
static double share_of(double ms, double limit_ms) { return ms > 0 ? fmin(ms / limit_ms, 2) : 0; }

static void write_latency(Writer *writer, uint32_t query) {
    const Model *model = writer->model;
    double limit_ms = latency_limit_ms(model->memo, query);
    Reach reach = {.name = query + 1};
    list_suppliers(writer, &reach, model->result_of_query.items[query]);
    for (uint32_t at = 0; at < reach.steps.count; at++)
        text_format(writer->text, " z_%u_%u - a_%u_%u <= 0\n", reach.name,
                    reach.steps.items[at].way, reach.name, reach.steps.items[at].way);
    for (uint32_t at = 0; at < reach.steps.count; at++) {
        Step step = reach.steps.items[at];
        double wait_ms = model_execution_delay(model, step).wait_ms;
        if (wait_ms > 0)
            text_format(writer->text, " w_%u - %.17g a_%u_%u >= 0\n", reach.name,
                        share_of(wait_ms, limit_ms), reach.name, step.way);
        if (model_is_prepared(model, step.result)) continue;
        for (uint32_t i = 0; i < way_input_count(writer->graph, step.way); i++) {
            uint32_t input = way_input(writer->graph, step.way, i);
            if (result_at(writer, input).kind != RESULT_RAW_RUNG)
                write_follows(writer, &reach, step.way, i);
        }
    }
    text_format(writer->text, " latency_%u: w_%u", reach.name, reach.name);
    for (uint32_t at = 0; at < reach.steps.count; at++) {
        Step step = reach.steps.items[at];
        double run_ms = model_execution_delay(model, step).run_ms;
        if (run_ms == 0) continue;
        begin_term(writer);
        text_format(writer->text, "%.17g a_%u_%u", share_of(run_ms, limit_ms), reach.name,
                    step.way);
    }
    text_add(writer->text, " <= 1\n");
    VECTOR_FREE(&reach.steps);
    map_free(&reach.listed);
}

void model_write_textbook(const Model *model, Text *text) {
    const ChoiceGraph *graph = &model->graph;
    uint32_t result_count = choice_graph_result_count(graph);
    Writer writer = {.model = model,
                     .graph = graph,
                     .text = text,
                     .reachable = ALLOCATE(bool, result_count),
                     .seen = ALLOCATE(uint32_t, result_count)};
    set_scale(&writer);
    mark_reachable(&writer);
    write_objective(&writer);
    for (uint32_t result = 0; result < result_count; result++)
        FOR_EACH_WAY (way, graph, result)
            if (writer.reachable[result] && is_execution(&writer, way))
                write_execution(&writer, way);
    for (uint32_t query = 0; query < model->result_of_query.count; query++) {
        char prefix[16];
        snprintf(prefix, sizeof prefix, "z_%u_", query + 1);
        if (model->result_of_query.items[query] != NO_INDEX)
            write_reads(&writer, model->result_of_query.items[query], prefix, "", "= 1");
        if (is_limited(model, query)) write_latency(&writer, query);
    }
    if (writer.binaries.length) text_add(text, "Binary\n");
    text_add(text, text_string(&writer.binaries));
    text_add(text, "End\n");
    text_free(&writer.binaries);
    VECTOR_FREE(&writer.suppliers);
    free(writer.reachable);
    free(writer.seen);
}
