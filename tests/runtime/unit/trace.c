/* Whatever a name holds, the trace is JSON. */
#include "runtime/reports/trace.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static void assert_written_as(const char *name, const char *expected) {
    char *text, member[128];
    size_t size;
    FILE *trace = open_memstream(&text, &size);
    trace_instant(trace, TRACK_HOST, name, 0);
    fclose(trace);
    snprintf(member, sizeof member, "\"name\":\"%s\",", expected);
    if (!strstr(text, member)) fail_msg("%s", text);
    free(text);
}

static void names_stay_text(void **state) {
    assert_written_as("a\"},\\\n%s", "a\\u0022},\\u005c\\u000a%s");
    assert_written_as("größe + 長さ + 𝛼", "größe + 長さ + 𝛼");
}

/* As when a long name is cut. */
static void part_of_a_character_is_replaced(void **state) {
    assert_written_as("a\xE9\x95", "a\\ufffd\\ufffd");
    assert_written_as("\xC3 z", "\\ufffd z");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_stay_text),
                                       cmocka_unit_test(part_of_a_character_is_replaced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
