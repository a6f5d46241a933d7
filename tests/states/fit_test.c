#include "base/random.h"
#include "replay/calibrate/fit.h"
#include "tests/support/test.h"

#include <math.h>

TEST(a_fit_finds_the_figures_behind_noisy_times) {
    Observations observations = {0};
    Random random = {1};
    for (int i = 0; i < 300; i++) {
        double read = pow(1e5, random_fraction(&random)),
               made = read * pow(1e-3, random_fraction(&random));
        double noise = 0.8 + 0.4 * random_fraction(&random);
        VECTOR_PUSH(&observations,
                    (Observation){{.per_run = 1, .per_row_read = read, .per_row_made = made},
                                  (1000 + 7 * read + 300 * made) * noise});
    }
    OperatorTiming timing = fit_timing(&observations);
    EXPECT_NEAR(timing.per_run, 1000, 0.1);
    EXPECT_NEAR(timing.per_row_read, 7, 0.1);
    EXPECT_NEAR(timing.per_row_made, 300, 0.1);
    EXPECT(timing.per_probe == 0);
    VECTOR_FREE(&observations);
}
