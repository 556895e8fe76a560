# What runs within target regions.
foreach(name loops teams sharing reductions tasks)
  openmp_test(openmp_${name} SOURCES ${name}.c)
endforeach()
openmp_test(openmp_variables SOURCES variables.c library.c)
target_link_libraries(openmp_loops PRIVATE -l:libatomic.a) # for the host's copy of a complex atomic
nam_refusal_tests(refusals)
nam_slow_on_lavapipe(openmp_reductions openmp_tasks)

# On Debian's lavapipe, a cell that waits for a lock which a preempted thread holds would use up the cap on its loops.
if(lavapipe IN_LIST NAM_TEST_DEVICES)
  set_property(TEST openmp_loops.lavapipe openmp_teams.lavapipe openmp_sharing.lavapipe
               APPEND PROPERTY ENVIRONMENT LP_NUM_THREADS=1)
endif()
