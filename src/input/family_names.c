#include "input/family_names.h"

#include "summary/family.h"

#define OLD_COUNTER_NAMES NAMES("Rate", "Increase")

/* The format names more sketches than the planner builds; allowing one of those changes nothing. */
static const char *const other_sketches[] = {"KllDynamic",
                                             "HllHip",
                                             "CmsWithSpaceSaving",
                                             "CmsFold",
                                             "CountSketchWithL2Norm",
                                             "CountSketchWithSpaceSaving",
                                             "CountSketchFold",
                                             "SpaceSaving",
                                             "Elastic",
                                             "Coco",
                                             "Bloom",
                                             "SetAggregator",
                                             "UnivMonTwoTier",
                                             "UnivMonQ",
                                             "HydraKll",
                                             "HydraHll",
                                             "HydraUnivMon"};

static void add_names(FamilyNames *families, Names names) {
    CHECK(families->count + names.count <= MOST_FAMILY_NAMES);
    for (size_t i = 0; i < names.count; i++) families->items[families->count++] = names.items[i];
}

static void add_described(FamilyNames *families, bool sketches) {
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++)
        if (family_is_sketch(family) == sketches) add_names(families, NAMES(family->name));
}

FamilyNames family_names_list(void) {
    FamilyNames families = {0};
    add_described(&families, false);
    add_names(&families, OLD_COUNTER_NAMES);
    families.first_sketch = families.count;
    add_described(&families, true);
    add_names(&families, NAMES_OF(other_sketches));
    return families;
}

bool family_name_read(const FamilyNames *families, const Value *value, size_t *place,
                      Error *error) {
    const char *what = "summary family";
    size_t first = 0, end = families->count;
    if (value->kind == VALUE_OBJECT) {
        Variant kind;
        TRY(value_variant(value, NAMES("exact", "sketch"), 0, &kind, error));
        bool is_exact = kind.index == 0;
        what = is_exact ? "exact family" : "sketch family";
        *(is_exact ? &end : &first) = families->first_sketch;
        value = kind.payload;
    }
    TRY(value_choice_of(value, what, (Names){families->items + first, end - first}, place, error));
    *place += first;
    if (names_find(OLD_COUNTER_NAMES, value->text) != SIZE_MAX)
        *place = names_find(NAMES_OF(families->items), "Counter");
    return true;
}
