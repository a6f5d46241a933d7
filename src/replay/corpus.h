/* Plans and verifies each workload of a corpus, on threads. The output is in corpus order. */
#pragma once

#include "input/input.h"
#include "replay/verify.h"

typedef struct {
    const Corpus *corpus;
    size_t first, end; /* the workloads to take */
    const Deployment *deployment;
    PlanOptions plan;
    VerifyOptions verify;
    bool as_json; /* a line for each workload, and not just the problems and a summary */
} CorpusVerification;

/* Returns whether every query of every workload passed. */
bool verify_corpus(const CorpusVerification *job, Text *text);
