/* Threads that mostly wait, beside OpenMP's, which plan. */
#pragma once

#include "base/check.h"
#include "base/clock.h"

#include <pthread.h>

static inline pthread_t thread_start(void *(*run)(void *), void *state) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, state) == 0);
    return thread;
}

/* Waits for the condition, but not past this value of clock_seconds. */
static inline void wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds) {
    struct timespec time = {.tv_sec = (time_t)seconds};
    time.tv_nsec = (long)(1e9 * (seconds - (double)time.tv_sec));
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &time);
}
