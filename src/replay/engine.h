/* What a query language adds to the machine: its own operators, its data, and what its keys mean.
 * Time, arrival, retention, windows and states are the machine's, for every language. */
#pragma once

#include "input/value.h"
#include "replay/machine.h"

/* What one row gives to a state. */
typedef struct {
    uint32_t group; /* a key. Equal groups must have equal numbers */
    uint32_t item;  /* likewise, for a ranking state: the key of the row that it would return */
    double value;
    uint64_t identity; /* equal for equal values, which need not be numbers: for distinct counts */
    bool is_null;      /* its group exists, but it adds nothing */
} Contribution;

/* One number of an answer. Two answers agree if they have the same identities, as often, and the
 * values of each identity agree in ascending order. A row without numbers needs one cell too. */
typedef struct {
    Hash identity; /* of all that must be equal: labels; or the column and the row's exact cells */
    double value;
    uint32_t row; /* its position in the answer */
} AnswerCell;

typedef VECTOR(AnswerCell) AnswerCells;

struct Engine {
    /* Sets and frees replay->store. */
    void (*open)(Replay *replay);
    void (*close)(Replay *replay);

    /* Completes step->operation from a plan's node. Already set are the inputs, the family (on an
     * estimate too), `source`, `grouping`, the times, the anchor, FLAG_LATEST, FLAG_CLOSED_START,
     * FLAG_CORRELATED, the `function` of a summary operator, and the first `kind` of that name.
     * `keys` is a list of strings, or NULL, and wins over the expression. */
    bool (*read_operation)(Replay *replay, const char *expression, const Value *keys, Step *step,
                           Error *error);

    /* Called for every step, inputs first. `run` is already set for shifts, ranges and summary
     * operators. A scan's `run` gets as input 0 the source's rows that have arrived, lie in the
     * span and are retained. Failure makes the queries above the step not verified. */
    bool (*prepare)(Replay *replay, Step *step, Error *error);

    /* One contribution for each row that a build or a chain reads. A merge uses only `group`, of
     * rows whose keys are its input's groups. */
    bool (*contribute)(Machine *machine, const Step *step, Moment moment, const Rows *rows,
                       Contribution *contributions);

    /* Turns an estimate's readouts into its rows. A readout has the key of its group, or for top-k
     * of its item, best first. It is null where the state has too few values for an answer. */
    bool (*finish_estimate)(Machine *machine, const Step *step, const Rows *readouts, Rows *out);

    /* Fills an empty dataset, in any order, for the queries as written. */
    void (*generate)(Replay *replay, const Program *queries, DataRequest *request, Dataset *data);

    /* The same from the user's own file. */
    bool (*read_samples)(Replay *replay, const char *path, Dataset *data, Error *error);

    void (*list_cells)(Replay *replay, const Step *step, const Rows *answer, AnswerCells *cells);
    void (*describe_row)(Replay *replay, const Step *step, const Row *row, Text *text);
};

extern const Engine promql_engine, sql_engine;
