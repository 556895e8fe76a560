#!/usr/bin/env bash
# Whole OpenMP programs, as a user builds and runs them: their errors, the environment, clocks, exit and libraries.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../driver/cases.sh"

program=$root/tests/openmp/misuse
offload=(-fopenmp -fopenmp-targets=nam)

# The place of a line of misuse.c that follows a marker.
after() { echo "misuse.c:$(($(grep -n "/\* $1 \*/" "$here/../openmp/misuse.c" | cut -d : -f 1) + 1)):"; }

test_an_unmapped_pointer_is_named() {
    refused "$program" unmapped
    has log "error[E1014]"
    has log "\`forgotten\`"
    has log "map(p[0:n])"
    lacks log survived
}

test_an_unattached_pointer_fails_only_where_it_is_followed() {
    refused "$program" unattached member
    has log "error[E1014]"
    has log "a pointer within \`row\`"
    refused "$program" unattached table
    has log "a pointer within \`rows\`"
    "$program" unattached spare >log
    has log "survived 0"
}

test_a_fault_that_nothing_waits_for_fails_the_program() {
    refused "$program" unobserved
    has log "error[E1014]"
}

test_present_needs_the_data() {
    local construct
    for construct in enter update exit; do
        refused "$program" "absent_$construct"
        has log "$(after "absent $construct") error[E1014]: \`values[0:2]\` is not on the device"
    done
}

test_a_mapping_cannot_grow() {
    refused "$program" overlap
    has log "$(after overlap) error[E1007]: \`values[0:4]\` is only partly on the device"
    has log "\`values[1:2]\` is mapped with 8 bytes from its byte 4"
}

test_bad_sections() {
    refused "$program" section -1
    has log "$(after section) error[E2005]: \`pointer[0:length]\` has a size of -4 bytes"
    refused "$program" section 1
    has log "error[E1011]: \`pointer[0:length]\` has 4 bytes, but its pointer is NULL"
    refused "$program" huge
    has log "error[E3002]"
    refused "$program" hidden_stride
    has log "error[E3005]: \`values[0:2:2]\` has a stride"
}

test_routines_refuse_what_is_not_theirs() {
    prints "-1 -1 -1 0" "$program" routines 2>errors
    has errors "error[E2005]: omp_target_memcpy was given 12 bytes from byte 0 of an allocation of 8"
    has errors "which is not an address on device 0"
    has errors "error[E3000]: omp_target_memcpy was given device 9"
    refused "$program" free_twice
    has log "error[E1011]: omp_target_free"
}

test_the_environment_chooses_the_device() {
    prints "device 0 of 1" "$program" where
    prints "host of 0" env OMP_TARGET_OFFLOAD=disabled "$program" where
    prints "device 0 of 1" env OMP_TARGET_OFFLOAD=mandatory "$program" where
    prints "host of 1" env OMP_DEFAULT_DEVICE=1 "$program" where
    prints "device 1 of 2" env OMP_DEFAULT_DEVICE=1 NAM_OPENMP_DEVICES=cpu,cpu "$program" where
    refused env OMP_DEFAULT_DEVICE=2 "$program" where
    has log "error[E3000]: there is no device 2"
    refused env NAM_DEVICE=nonesuch "$program" where
    has log 'error[E3000]: no device matches "nonesuch"'
    refused env NAM_OPENMP_STACK_BYTES=1k "$program" where
    has log 'NAM_OPENMP_STACK_BYTES is "1k"'
}

test_the_environment_sizes_teams() {
    prints "3 teams of 2" env OMP_NUM_TEAMS=3 OMP_TEAMS_THREAD_LIMIT=2 "$program" teams
}

test_the_lack_of_a_gpu_is_announced() {
    prints "device 0 of 1" env -u NAM_DEVICE VK_ICD_FILENAMES=/dev/null "$program" where 2>errors
    has_once errors "no GPU was found"
    prints "device 0 of 1" env NAM_DEVICE=cpu "$program" where 2>errors
    [[ ! -s errors ]]
}

test_output_keeps_its_order() {
    "$program" output >log
    [[ $(xargs <log) == "host 0 device 0 host 1 device 1" ]]
}

# The program makes a fault that is found only by a wait, and then reads a clock.
test_clocks_wait_for_the_device() {
    local clock
    for clock in omp_get_wtime clock_gettime gettimeofday timespec_get clock time MPI_Wtime; do
        refused "$program" unobserved $clock
        lacks log survived
    done
    refused env NAM_OPENMP_WAIT=1 "$program" unobserved
    lacks log survived
}

test_profile_and_trace_need_no_call() {
    NAM_PROFILE=1 NAM_TRACE=trace.json "$program" where >log 2>&1
    has log "nam: profile of"
    has log "where:"
    has trace.json "where:"
    [[ $(tail -c 3 trace.json) == *"]"* ]]
}

test_early_exit_handlers() {
    prints "0, absent" "$program" at_exit
    prints "2, absent" env NAM_DEVICE=cpu "$program" at_exit offloads
}

# With no cache, a software driver compiles the last region only as the program exits.
test_a_last_region_that_nothing_awaits() {
    cat >last.c <<'EOF'
#include <stdio.h>
int main(void) {
    int x = 1;
#pragma omp target map(x)
    x = 2;
#pragma omp target
    x = 3;
    printf("%d\n", x);
}
EOF
    "$namcc" "${offload[@]}" last.c -o last
    prints 2 env MESA_SHADER_CACHE_DISABLE=true NAM_DISABLE=disk-cache ./last
}

test_a_child_leaves_its_parents_work_alone() { prints "child 0, value 2" "$program" fork; }

test_checked_knows_the_sections() {
    [[ $NAM_DEVICE == cpu ]] || return 0
    cat >overrun.c <<'EOF'
int main(int argc, char **argv) {
    int a[20] = {0}, *p = a;
    struct { int *p; } s = {a};
#pragma omp target map(p[5 : 10])
    *(argc == 1 ? p + 15 : argc == 2 ? p + 4 : argc == 3 ? s.p : p + 14) = 1;
}
EOF
    "$namcc" "${offload[@]}" --checked overrun.c -o overrun
    refused ./overrun
    has log "overrun.c:5: error[E4002]: a write of 4 bytes is out of bounds at byte 40"
    refused ./overrun before
    has log "error[E4002]"
    refused ./overrun not attached
    has log "error[E4002]"
    ./overrun the last element
}

test_a_library_brings_its_regions_and_variables() {
    [[ $NAM_DEVICE == cpu ]] || return 0
    cat >counter.c <<'EOF'
#pragma omp declare target
static int counter = 40;
#pragma omp end declare target
int count(int reads) {
#pragma omp target
    counter++;
#pragma omp target update from(counter) if (reads)
    return counter;
}
EOF
    cat >main.c <<'EOF'
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
    for (int round = 0; round < 2; round++) {
        void *library = dlopen("./counter.so", RTLD_NOW);
        if (!library) return puts(dlerror());
        int (*count)(int) = (int (*)(int))dlsym(library, "count");
        count(0);
        printf("%d.", count(1));
        count(0);
        dlclose(library);
    }
}
EOF
    "$namcc" "${offload[@]}" -shared -fPIC counter.c -o counter.so
    "$clang" main.c -o main
    prints 42.42. ./main
}

test_directives_are_rewritten_in_a_file_from_windows() {
    sed 's/$/\r/' >a.c <<'END'
int main(void) {
    int last = 0, m[2][3] = {0}, width = 3;
#pragma omp target data map(to : m)
    {
        m[1][2] = 5;
#pragma omp target update to(m[0 : 2][0 : width])
#pragma omp target parallel for \
    lastprivate(last)
        for (int i = 0; i < 3; i++) last = m[1][i];
    }
    return last != 5 || __LINE__ != 11;
}
END
    quietly "$namcc" "${offload[@]}" a.c
    ./a.out
}

test_before_openmp_5_a_last_value_stays_on_the_device() {
    cat >a.c <<'END'
int main(void) {
    int last = 0;
#pragma omp target parallel for lastprivate(last)
    for (int i = 0; i < 9; i++) last = i;
    return last;
}
END
    quietly "$namcc" "${offload[@]}" -fopenmp-version=45 a.c
    ./a.out
}

test_regions_on_standard_input_are_refused() {
    printf 'int main(void) {\n#pragma omp target\n;\n}\n' >main.c
    refused "$namcc" "${offload[@]}" -x c - <main.c
    has log "error[E0015]"
}

run_cases
