# OpenMP's modules, if there is a gcc, and PoCL's, if OpenCL's headers are there too. Plain commands build them, so
# that the twins have gcc and these flags whatever builds the rest.
find_program(NAM_GCC gcc)
if(NOT NAM_GCC)
  return()
endif()

list(TRANSFORM include_paths PREPEND -I OUTPUT_VARIABLE gcc_includes)
set(gcc ${NAM_GCC} -std=gnu11 -D_GNU_SOURCE -fPIC ${NAM_WARNINGS} ${gcc_includes})

# Makes `output` from `source` with any further flags, after the files in `needs`.
function(run_gcc output source)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${gcc} -MD -MF ${output}.d -MT ${CMAKE_CURRENT_BINARY_DIR}/${output} ${ARGN}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
    DEPENDS ${source} ${needs}
    DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${output}.d
    VERBATIM)
endfunction()

# Links bin/`module`.so, for the target `group`.
function(link_peer group module objects)
  cmake_path(GET module PARENT_PATH folder)
  cmake_path(GET module FILENAME name)
  add_custom_command(
    OUTPUT ${bin}/${module}.so
    COMMAND ${CMAKE_COMMAND} -E make_directory ${bin}/${folder}
    COMMAND ${NAM_GCC} -shared ${objects} ${ARGN} -o ${bin}/${module}.so
    DEPENDS ${objects}
    VERBATIM)
  add_custom_target(${group}_${name} DEPENDS ${bin}/${module}.so)
  add_dependencies(${group}_peers ${group}_${name})
endfunction()

set(openmp_flags -O3 -march=native -fopenmp -c)
set(exact_flags -ffp-contract=off -fno-math-errno -fno-trapping-math)
set(fast_flags -ffast-math -DBENCH_FAST)

set(objects suite_openmp.o)
run_gcc(suite_openmp.o peers/openmp.c -O2 -fopenmp -c)
foreach(source ${suite_sources})
  cmake_path(GET source STEM name)
  foreach(mode exact fast)
    run_gcc(suite_${name}.${mode}.o ${source} ${openmp_flags} ${${mode}_flags} -DOPENMP_TWIN -Wno-unused-function
            -I${PROJECT_SOURCE_DIR}/include)
    list(APPEND objects suite_${name}.${mode}.o)
  endforeach()
endforeach()
link_peer(suite suite-peers/openmp "${objects}" -fopenmp -lm)

list(TRANSFORM fast_kernels APPEND _fast OUTPUT_VARIABLE twins)
list(APPEND twins ${kernels} dispatch)

set(objects openmp.o)
run_gcc(openmp.o peers/openmp.c -O2 -fopenmp -c)
foreach(twin ${twins} matvec_fast)
  set(mode ${exact_flags})
  if(twin MATCHES _fast$)
    set(mode ${fast_flags})
  endif()
  string(REGEX REPLACE _fast$ "" name ${twin})
  run_gcc(${twin}.omp.o workloads/${name}.omp.c ${openmp_flags} ${mode})
  list(APPEND objects ${twin}.omp.o)
endforeach()
link_peer(bench peers/openmp "${objects}" -fopenmp -lm)

find_library(NAM_OPENCL OpenCL)
find_path(NAM_OPENCL_HEADERS CL/cl.h)
if(NOT NAM_OPENCL OR NOT NAM_OPENCL_HEADERS)
  return()
endif()

# OpenCL has what these headers declare built in.
set(no_headers ${CMAKE_CURRENT_BINARY_DIR}/no_headers)
foreach(header math stdbool stddef)
  file(CONFIGURE OUTPUT ${no_headers}/${header}.h CONTENT "")
endforeach()

set(objects opencl.o)
run_gcc(opencl.o peers/opencl.c -O2 -c)
foreach(twin ${twins})
  set(mode "")
  if(twin MATCHES _fast$)
    set(mode -DBENCH_FAST)
  endif()
  string(REGEX REPLACE _fast$ "" name ${twin})
  set(needs "")
  run_gcc(${twin}.kernels workloads/${name}.cl ${mode} -DDEVICE_SIDE -E -P -nostdinc -I${no_headers} -x c)
  set(needs ${twin}.kernels)
  run_gcc(${twin}.cl.o workloads/${name}.cl ${mode} -DKERNEL_FILE="${twin}.kernels" -O2 -c -x c)
  list(APPEND objects ${twin}.cl.o)
endforeach()
link_peer(bench peers/pocl "${objects}" ${NAM_OPENCL})
