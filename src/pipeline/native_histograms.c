#include "pipeline/native_histograms.h"

/* That some values are native histograms. */
typedef enum {
    EVIDENCE_NONE,
    EVIDENCE_WEAK,   /* their reader also takes classic buckets */
    EVIDENCE_STRONG, /* it takes nothing else */
    EVIDENCE_NEVER_ENOUGH,
} Evidence;

/* The histogram_ functions are two outlets, which no metric's name hashes to. */
static Hash function_outlet(Evidence evidence) { return (Hash){evidence, 0}; }

static bool gives_only_floats(Function function) {
    switch (function) {
    case FUNCTION_ABSENT:
    case FUNCTION_ABSENT_OVER_TIME:
    case FUNCTION_CHANGES:
    case FUNCTION_COUNT:
    case FUNCTION_COUNT_VALUES:
    case FUNCTION_GROUP:
    case FUNCTION_PRESENT:
    case FUNCTION_RESETS:
    case FUNCTION_SCALAR:
    case FUNCTION_TIMESTAMP: return true;
    default: return function_reads_histograms(function);
    }
}

/* Other second operands choose rows, or are numbers. */
static bool passes_on(Function function, uint32_t position) {
    return position == 0 || function == FUNCTION_OR || function == FUNCTION_ADD ||
           function == FUNCTION_SUBTRACT || function == FUNCTION_MULTIPLY;
}

/* ---- The flows of one query ---- */

typedef struct {
    const Ir *ir;
    const DataFacts *facts;
    Flows *flows;
} Tracer;

/* What becomes of a node's values. */
typedef struct {
    Hash outlet;
    Evidence needed, most; /* `most` is what the outlet can come to have; none if there is none */
} Course;

static bool is_named_as_buckets(const char *name) {
    return string_ends_with(name, "_bucket") || strstr(name, "_bucket:");
}

static void note_scan(const Tracer *tracer, Symbol source, Course course) {
    const char *name = symbol_text(&tracer->ir->symbols, source);
    SourceType type = facts_resolve(tracer->facts, name).stated.type;
    if (type == SOURCE_COUNTER || type == SOURCE_GAUGE || type == SOURCE_SUMMARY) return;
    if (is_named_as_buckets(name)) course.needed = MAX(course.needed, EVIDENCE_STRONG);
    if (course.needed <= course.most)
        VECTOR_PUSH(tracer->flows, (Flow){symbol_hash(&tracer->ir->symbols, source), course.outlet,
                                          course.needed});
}

static Course course_of_input(const Ir *ir, const Operation *operation, uint32_t position,
                              Course course) {
    Function function = operation->function;
    if (!passes_on(function, position)) return (Course){0};
    if (function_reads_histograms(function)) {
        bool takes_buckets =
            function == FUNCTION_HISTOGRAM_QUANTILE || function == FUNCTION_HISTOGRAM_FRACTION;
        Evidence evidence = takes_buckets ? EVIDENCE_WEAK : EVIDENCE_STRONG;
        return (Course){function_outlet(evidence), EVIDENCE_WEAK, evidence};
    }
    if (!course.most || gives_only_floats(function)) return (Course){0};
    if (operation->kind == OPERATOR_AGGREGATE && operation->grouping == GROUPING_BY &&
        labels_include(ir, operation->keys, "le"))
        course.needed = MAX(course.needed, EVIDENCE_STRONG);
    /* The "one" side of a product, such as an info metric, is there for its labels. */
    if (function == FUNCTION_MULTIPLY &&
        operation->flags & (position ? FLAG_GROUP_LEFT : FLAG_GROUP_RIGHT))
        course.needed = EVIDENCE_NEVER_ENOUGH;
    return course;
}

static void trace(const Tracer *tracer, const Node *node, Course course) {
    const Operation *operation = operation_of(tracer->ir, node->operation);
    if (operation->kind == OPERATOR_SCAN && course.most)
        note_scan(tracer, operation->source, course);
    for (uint32_t i = 0; i < node->input_count; i++)
        trace(tracer, node->inputs[i], course_of_input(tracer->ir, operation, i, course));
}

void note_flows(const Ir *ir, const Workload *workload, const Query *query, const Node *tree,
                Flows *flows) {
    if (!tree || query->language != LANGUAGE_PROMQL) return;
    Course course = {0};
    /* Every flow into a recorded metric counts on the way forward. */
    if (query->recorded_as)
        course = (Course){hash_string(query->recorded_as), EVIDENCE_WEAK, EVIDENCE_NEVER_ENOUGH};
    trace(&(Tracer){ir, &workload->facts, flows}, tree, course);
}

/* ---- The flows of all queries, as a graph ---- */

typedef struct {
    Hash name;
    uint32_t first_in, first_out; /* arcs */
    Evidence evidence;
    bool is_recorded;
} Vertex;

typedef struct {
    uint32_t from, to, next_in, next_out;
} Arc;

typedef struct {
    const Flows *flows; /* one for each arc */
    Map vertex_by_name;
    VECTOR(Vertex) vertices;
    VECTOR(Arc) arcs;
    IndexVector pending;
} FlowGraph;

static uint32_t vertex_of(FlowGraph *graph, Hash name) {
    uint32_t vertex = map_intern(&graph->vertex_by_name, name, graph->vertices.count);
    if (vertex == graph->vertices.count)
        VECTOR_PUSH(&graph->vertices, (Vertex){name, NO_INDEX, .first_out = NO_INDEX});
    return vertex;
}

static void link_flows(FlowGraph *graph, const Workload *workload) {
    for (uint32_t i = 0; i < graph->flows->count; i++) {
        uint32_t from = vertex_of(graph, graph->flows->items[i].metric),
                 to = vertex_of(graph, graph->flows->items[i].outlet);
        Vertex *vertices = graph->vertices.items;
        VECTOR_PUSH(&graph->arcs, (Arc){from, to, vertices[to].first_in, vertices[from].first_out});
        vertices[to].first_in = vertices[from].first_out = i;
    }
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const char *name = workload->queries.items[i].recorded_as;
        if (!name) continue;
        uint32_t vertex = vertex_of(graph, hash_string(name));
        graph->vertices.items[vertex].is_recorded = true;
    }
}

static void give_evidence(FlowGraph *graph, uint32_t vertex, Evidence evidence) {
    if (graph->vertices.items[vertex].evidence >= evidence) return;
    graph->vertices.items[vertex].evidence = evidence;
    VECTOR_PUSH(&graph->pending, vertex);
}

static void pass_evidence_back(FlowGraph *graph) {
    for (Evidence evidence = EVIDENCE_WEAK; evidence <= EVIDENCE_STRONG; evidence++)
        give_evidence(graph, vertex_of(graph, function_outlet(evidence)), evidence);
    while (graph->pending.count) {
        Vertex outlet = graph->vertices.items[graph->pending.items[--graph->pending.count]];
        for (uint32_t arc = outlet.first_in; arc != NO_INDEX; arc = graph->arcs.items[arc].next_in)
            if (graph->flows->items[arc].evidence_needed <= outlet.evidence)
                give_evidence(graph, graph->arcs.items[arc].from, outlet.evidence);
    }
}

/* With all that is recorded from it. */
static void add_native(FlowGraph *graph, Hash name, Map *natives) {
    uint32_t start = vertex_of(graph, name);
    VECTOR_PUSH(&graph->pending, start);
    while (graph->pending.count) {
        Vertex metric = graph->vertices.items[graph->pending.items[--graph->pending.count]];
        if (map_find(natives, metric.name) != NO_INDEX) continue;
        map_intern(natives, metric.name, 0);
        for (uint32_t arc = metric.first_out; arc != NO_INDEX;
             arc = graph->arcs.items[arc].next_out)
            if (graph->vertices.items[graph->arcs.items[arc].to].is_recorded)
                VECTOR_PUSH(&graph->pending, graph->arcs.items[arc].to);
    }
}

static bool is_function_outlet(Hash name) {
    return hash_equal(name, function_outlet(EVIDENCE_WEAK)) ||
           hash_equal(name, function_outlet(EVIDENCE_STRONG));
}

static bool has_any_evidence(const DataFacts *facts, const Flows *flows) {
    for (uint32_t i = 0; i < flows->count; i++)
        if (is_function_outlet(flows->items[i].outlet)) return true;
    for (uint32_t i = 0; i < facts->sources.count; i++)
        if (facts->sources.items[i].type == SOURCE_NATIVE_HISTOGRAM) return true;
    return false;
}

Map find_native_metrics(const Workload *workload, const Flows *flows) {
    const DataFacts *facts = &workload->facts;
    Map natives = {0};
    if (!has_any_evidence(facts, flows)) return natives;
    FlowGraph graph = {.flows = flows};
    link_flows(&graph, workload);
    pass_evidence_back(&graph);
    for (uint32_t i = 0; i < graph.vertices.count; i++) {
        Vertex vertex = graph.vertices.items[i];
        /* A recorded metric's own rules say more about it than weak evidence does. */
        if (vertex.evidence >= (vertex.is_recorded ? EVIDENCE_STRONG : EVIDENCE_WEAK) &&
            !is_function_outlet(vertex.name))
            add_native(&graph, vertex.name, &natives);
    }
    for (uint32_t i = 0; i < facts->sources.count; i++)
        if (facts->sources.items[i].type == SOURCE_NATIVE_HISTOGRAM)
            add_native(&graph, hash_string(facts->sources.items[i].name), &natives);
    /* A selector without a name may select any of them. */
    if (natives.count) add_native(&graph, hash_string(""), &natives);
    map_free(&graph.vertex_by_name);
    VECTOR_FREE(&graph.vertices);
    VECTOR_FREE(&graph.arcs);
    VECTOR_FREE(&graph.pending);
    return natives;
}

void pin_native_histograms(Memo *memo, const Map *native_metrics) {
    if (!native_metrics->count) return;
    bool *holds = ALLOCATE(bool, memo->groups.count);
    /* A group's defining inputs are older than it is. */
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        const Operation *operation = group_operation(memo, group);
        Expression defining = candidate_expression(memo, memo->groups.first_candidate[group.index]);
        bool reads =
            operation->kind == OPERATOR_SCAN && !group_is_relational(memo, group) &&
            map_find(native_metrics, symbol_hash(&memo->ir.symbols, operation->source)) != NO_INDEX;
        for (uint32_t i = 0; i < defining.input_count && passes_on(operation->function, i); i++)
            reads |= holds[defining.inputs[i].index];
        if (reads) pin_group(memo, group);
        holds[group.index] = reads && !gives_only_floats(operation->function);
    }
    free(holds);
}
