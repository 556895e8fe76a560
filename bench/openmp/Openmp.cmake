# The programs openmp-nam, openmp-gcc and openmp-clang, from every file of programs/, and openmp-nams from nams/. They
# take long to build, so `all` leaves them out. The target `openmp` builds the first two. `openmp_peers` adds the last
# and, given NAM_CLANG_CUDA, clang's.
file(GLOB openmp_programs CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/openmp/programs/*.c)
list(TRANSFORM openmp_programs REPLACE "^.*/(.*)\\.c$" "X(\\1)\n" OUTPUT_VARIABLE lines)
string(CONCAT text ${lines})
file(CONFIGURE OUTPUT openmp.inc CONTENT "${text}")

set(openmp_harness ${CMAKE_CURRENT_SOURCE_DIR}/openmp/main.c ${CMAKE_CURRENT_SOURCE_DIR}/support.c)
set(openmp_paths ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/openmp ${CMAKE_CURRENT_BINARY_DIR})

# Builds bin/`name` from `sources` with namcc, which gets the other arguments as flags.
function(add_openmp_program target name sources)
  add_executable(${target} EXCLUDE_FROM_ALL)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${bin} OUTPUT_NAME ${name} BUILD_RPATH $ORIGIN)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE ${NAM_WARNINGS})
  target_include_directories(${target} PRIVATE ${openmp_paths})
  nam_add_sources(${target} ${openmp_harness} ${sources} OPTIONS -fopenmp ${ARGN} ${NAM_BENCH_OPTIONS})
endfunction()

add_openmp_program(openmp openmp-nam "${openmp_programs}" -fopenmp-targets=nam)
add_custom_command(TARGET openmp POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy ${NAM_LIBOMP} ${bin}/libomp.so.5 VERBATIM)

# Builds bin/openmp-`peer` from `sources` with a command, as a part of the target `group`.
function(add_openmp_peer group peer sources)
  list(TRANSFORM openmp_paths PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(
    OUTPUT ${bin}/openmp-${peer}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${bin}
    COMMAND ${ARGN} -std=gnu11 -D_GNU_SOURCE -O3 -fopenmp -ffp-contract=off -fno-math-errno -fno-trapping-math
            ${includes} ${openmp_harness} ${sources} -lm -o ${bin}/openmp-${peer}
    DEPENDS ${openmp_harness} ${sources} openmp/program.h
    VERBATIM)
  add_custom_target(openmp_${peer} DEPENDS ${bin}/openmp-${peer})
  add_dependencies(${group} openmp_${peer})
endfunction()

if(NAM_GCC)
  set(twins "")
  foreach(program ${openmp_programs})
    cmake_path(GET program STEM name)
    set(twin ${CMAKE_CURRENT_BINARY_DIR}/openmp_${name}.c)
    add_custom_command(OUTPUT ${twin} DEPENDS ${program} openmp/twin.sed
                       COMMAND sed -f ${CMAKE_CURRENT_SOURCE_DIR}/openmp/twin.sed ${program} > ${twin} VERBATIM)
    list(APPEND twins ${twin})
  endforeach()
  add_openmp_peer(openmp gcc "${twins}" ${NAM_GCC} -march=native -foffload=disable)
endif()

list(TRANSFORM openmp_programs REPLACE "/programs/([^/]*)$" "/nams/\\1" OUTPUT_VARIABLE openmp_twins)
add_openmp_program(openmp_nams openmp-nams "${openmp_twins}")
target_link_libraries(openmp_nams PRIVATE ${NAM_LIBOMP})

add_custom_target(openmp_peers)
add_dependencies(openmp_peers openmp_nams)
set(NAM_CLANG_CUDA "" CACHE PATH "A CUDA toolkit that clang can offload with; clang 19 needs 12.x")
if(NAM_CLANG_CUDA)
  set(architecture ${NAM_CUDA_ARCH})
  if(NOT architecture)
    set(architecture sm_90)
  endif()
  add_openmp_peer(openmp_peers clang "${openmp_programs}" ${NAM_CLANG} --offload-arch=${architecture}
                  --cuda-path=${NAM_CLANG_CUDA} -w -foffload-lto -fopenmp-offload-mandatory
                  -fopenmp-assume-no-thread-state -fopenmp-assume-no-nested-parallelism -Wl,-rpath,${NAM_LLVM_LIBDIR})
endif()
