/* Seeded synthetic inputs. The same recipe gives the same bytes everywhere. */
#pragma once

#include "base/error.h"

typedef enum { SHAPE_SMALL, SHAPE_CONNECTED, SHAPE_QUANTILES } Shape;
typedef enum { WRITE_PROMQL, WRITE_SQL, WRITE_MIXED } RecipeLanguage;
typedef enum { FORM_WORKLOAD, FORM_RULES, FORM_DASHBOARD, FORM_SQL, FORM_LOG } Form;

enum { MOST_LABELS = 8 };

typedef struct {
    unsigned shape, language, form;
    uint64_t seed;
    uint64_t workloads, files;
    uint64_t queries, sources, labels; /* of one workload; a small one has up to so many */
    double sharing;     /* the chance that a part of a query is the usual one for its source */
    double approximate; /* the share of queries that have a target */
} Recipe;

/* Everything is left to recipe_complete. */
#define OPEN_RECIPE                                                                                \
    { .language = UINT32_MAX, .sharing = -1, .approximate = -1, .seed = 1 }

/* Gives what is open the shape's default, and refuses what the shape cannot do. */
bool recipe_complete(Recipe *recipe, Error *error);

/* Standard output (NULL) and a .json or .jsonl file get one workload file a line. Any other path
 * is a folder, which must be new or empty. The output appears whole or not at all. */
bool generate(const Recipe *recipe, const char *path, Error *error);
