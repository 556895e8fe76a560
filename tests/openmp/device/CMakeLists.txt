# What runs within target regions. Vectorising the host's copy of a `simd` loop may fail, which is no fault.
foreach(name loops teams reductions tasks)
  openmp_test(openmp_${name} SOURCES ${name}.c OPTIONS -Wno-pass-failed)
endforeach()
openmp_test(openmp_variables SOURCES variables.c library.c)
target_link_libraries(openmp_loops PRIVATE -l:libatomic.a) # for the host's copy of a complex atomic
