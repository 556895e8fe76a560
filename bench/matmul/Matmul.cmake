# The programs matmul-nam, and matmul-openblas and matmul-cublas where those libraries are, for matmul/run.sh. The
# target is `matmul_bench`, which `all` leaves out.
function(add_matmul_program name)
  add_executable(matmul-${name} EXCLUDE_FROM_ALL matmul/main.c matmul/${name}.c)
  set_target_properties(matmul-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${bin})
  target_compile_options(matmul-${name} PRIVATE ${NAM_WARNINGS})
  target_link_libraries(matmul-${name} PRIVATE ${ARGN} m)
  add_dependencies(matmul_bench matmul-${name})
endfunction()

add_custom_target(matmul_bench)
add_matmul_program(nam nam)

find_package(PkgConfig REQUIRED)
pkg_check_modules(OPENBLAS QUIET IMPORTED_TARGET openblas)
if(OPENBLAS_FOUND)
  add_matmul_program(openblas PkgConfig::OPENBLAS)
endif()

if(NAM_NVCC)
  set(sources ${CMAKE_CURRENT_SOURCE_DIR}/matmul/main.c ${CMAKE_CURRENT_SOURCE_DIR}/matmul/cublas.cu)
  add_custom_command(OUTPUT ${bin}/matmul-cublas DEPENDS ${sources} matmul/contender.h
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${bin}
                     COMMAND ${NAM_NVCC} -O2 ${sources} -lcublas -o ${bin}/matmul-cublas VERBATIM)
  add_custom_target(matmul_cublas DEPENDS ${bin}/matmul-cublas)
  add_dependencies(matmul_bench matmul_cublas)
endif()
