/* namcc: a C compiler that also compiles the functions marked NAM for the device. build.c has the outline. */
#include "driver/arguments.h"
#include "driver/build.h"
#include "driver/commands.h"
#include "driver/help.h"
#include "driver/system.h"
#include "support/bug.h"

#include <nam/base.h>
#include <stdio.h>

/* clang's own lines come first: build tools tell which flags a compiler takes from the first version that they see. */
static int print_version(void) {
    StringList command = {0};
    ADD(command, NAM_CLANG, "--version");
    start_child(command, (Streams){0});
    int status = finish_child();
    puts("namcc " NAM_VERSION);
    return status;
}

int main(int argc, char **argv) {
    install_cleanup();
    set_crash_cleanup(clean_up);
    Options o = parse_options(expand_arguments(argc, argv));
    if (o.wants_version) return print_version();
    if (o.wants_help)
        print_usage();
    else if (o.explain)
        explain(o.explain);
    else
        return build(&o);
    return 0;
}
