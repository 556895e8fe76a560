/* cJSON and its utilities: each cell parses a document, looks into it, patches it and prints it. */
#include "harness.h"

#include <cJSON.h>
#include <cJSON_Utils.h>
#include <stdio.h>
#include <string.h>

#define LOOP_ITERATIONS 500000

enum { CELLS = 128, LONGEST = 1500 };

typedef struct {
    int is_broken;
    char text[LONGEST];
} input;

typedef struct {
    double total;
    long error_at;
    char text[2 * LONGEST];
} output;

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    cJSON *document = cJSON_Parse(in->text), *each;
    if (!document) {
        out->error_at = cJSON_GetErrorPtr() - in->text;
        return;
    }
    cJSON_ArrayForEach(each, cJSONUtils_GetPointer(document, "/readings")) out->total +=
        cJSON_GetNumberValue(cJSON_GetObjectItem(each, "value"));
    cJSON *patch = cJSON_CreateObject();
    cJSON_AddNumberToObject(patch, "total", out->total);
    cJSON_AddNullToObject(patch, "secret");
    document = cJSONUtils_MergePatch(document, patch);
    cJSONUtils_SortObject(document);
    char *text = space->x % 2 ? cJSON_Print(document) : cJSON_PrintUnformatted(document);
    if (text) strncpy(out->text, text, sizeof out->text - 1);
    cJSON_free(text);
    cJSON_Delete(patch);
    cJSON_Delete(document);
}

static void make_input(rng *random, size_t cell, input *in) {
    char *end =
        in->text + sprintf(in->text, "{\"secret\": true, \"name\": \"\\u00e9 \\\"%zu\\\"\", \"readings\": [", cell);
    for (uint64_t count = rng_below(random, 16); count--;)
        end += sprintf(end, "{\"value\": %.*g, \"tags\": [[], null]}%s", 1 + (int)rng_below(random, 17),
                       (rng_unit(random) - 0.5) * 1e4, count ? "," : "");
    in->is_broken = cell % 16 == 15;
    strcpy(end, in->is_broken ? "]]" : "]}");
}

static void check_output(const input *in, const output *out) {
    assert_int_equal(out->error_at, in->is_broken ? strlen(in->text) - 1 : 0);
    assert_true(in->is_broken || (strstr(out->text, "\"total\"") && !strstr(out->text, "secret")));
}

#include "../compare.h"
