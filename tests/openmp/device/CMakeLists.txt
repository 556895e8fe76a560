# What runs within target regions.
foreach(name loops teams reductions tasks)
  openmp_test(openmp_${name} SOURCES ${name}.c)
endforeach()
openmp_test(openmp_variables SOURCES variables.c library.c)
target_link_libraries(openmp_loops PRIVATE -l:libatomic.a) # for the host's copy of a complex atomic
nam_refusal_tests(refusals)

# Debian's lavapipe takes long to compile these.
set_property(TEST openmp_reductions.lavapipe openmp_tasks.lavapipe APPEND PROPERTY LABELS slow)
