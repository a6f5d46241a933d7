/* States hold floats. A metric that some query reads as a native histogram must not go into one,
 * if no fact gives its type. */
#pragma once

#include "memo/memo.h"

/* Pins every group that reads the samples of such a metric, or histograms made of them. */
void pin_native_histograms(Memo *memo);
