#include "input/dashboard/reference.h"

#include <ctype.h>

/* Keeps a text full of unclosed braces from taking quadratic time. */
enum { LONGEST_SUFFIX = 100 };

bool slice_is(Slice slice, const char *string) {
    return slice_length(slice) == strlen(string) && slice_starts_with(slice, string);
}

bool slice_starts_with(Slice slice, const char *prefix) {
    size_t length = strlen(prefix);
    return slice_length(slice) >= length && memcmp(slice.start, prefix, length) == 0;
}

Slice slice_trim(Slice slice, const char *characters) {
    while (slice.start < slice.end && strchr(characters, *slice.start)) slice.start++;
    while (slice.start < slice.end && strchr(characters, slice.end[-1])) slice.end--;
    return slice;
}

bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* What follows `mark`, if the rest starts with it, up to one of `stops`. */
static Slice take_suffix(Slice *rest, const char *mark, const char *stops) {
    if (!slice_starts_with(*rest, mark)) return (Slice){rest->start, rest->start};
    Slice suffix = {rest->start + 1, rest->start + 1};
    while (suffix.end < rest->end && slice_length(suffix) < LONGEST_SUFFIX &&
           !strchr(stops, *suffix.end))
        suffix.end++;
    rest->start = suffix.end;
    return suffix;
}

bool reference_read(Slice text, Reference *reference) {
    const char *closer = slice_starts_with(text, "${")   ? "}"
                         : slice_starts_with(text, "[[") ? "]]"
                         : slice_starts_with(text, "$")  ? ""
                                                         : NULL;
    if (!closer) return false;
    Slice name;
    name.start = name.end = text.start + (*closer ? 2 : 1);
    while (name.end < text.end && is_name_character(*name.end)) name.end++;
    if (!slice_length(name) || isdigit((unsigned char)*name.start)) return false;

    Slice rest = {name.end, *closer ? text.end : name.end};
    reference->name = name;
    reference->field = take_suffix(&rest, ".", ":}");
    reference->format = take_suffix(&rest, ":", closer);
    if (!slice_starts_with(rest, closer)) return false;
    reference->whole = (Slice){text.start, rest.start + strlen(closer)};
    return true;
}
