# example(<source> [<library>...]) builds the target example_<the source's stem>.
function(example source)
  cmake_path(GET source STEM name)
  add_executable(example_${name})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_options(example_${name} PRIVATE ${NAM_WARNINGS} -Wno-missing-prototypes -Wno-unused-parameter)
  target_link_libraries(example_${name} PRIVATE ${ARGN})
  nam_add_sources(example_${name} ${source})
endfunction()

foreach(source hello.c block_hashes.c clouds.c filter.c nbody.c cg/cg.c pathtrace/pathtrace.c raymarch/raymarch.c)
  example(${source})
endforeach()

add_executable(example_poisson)
set_target_properties(example_poisson PROPERTIES OUTPUT_NAME poisson)
target_compile_options(example_poisson PRIVATE ${NAM_WARNINGS})
nam_add_sources(example_poisson poisson.c OPTIONS -fopenmp -fopenmp-targets=nam)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CHAT REQUIRED IMPORTED_TARGET GLOBAL glib-2.0 jansson)
example(chat/chat.c PkgConfig::CHAT)
nam_add_sources(example_chat chat/model.c chat/tokenizer.c chat/transformer.c)

find_package(glfw3 QUIET)
if(glfw3_FOUND)
  example(raymarch/orbit.c glfw)
  nam_add_sources(example_orbit raymarch/view.c) # orbit loads its own copy; this one shows any error at build time
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  example(heat.c MPI::MPI_C)
endif()
