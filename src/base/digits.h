#pragma once

#include <stddef.h>

enum { DIGITS_BYTES = 32 };

/* What printf's %.12g gives, several times as fast. Returns the length, and adds no NUL. */
size_t twelve_digits(double value, char text[DIGITS_BYTES]);
