# The program `suite`, from every FIELD/NAME.c in this folder. It takes long to build, so `all` leaves it out.
file(GLOB suite_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} suite/*/*.c)

list(TRANSFORM suite_sources REPLACE "^.*/(.*)\\.c$" "X(\\1)\n" OUTPUT_VARIABLE lines)
string(CONCAT text ${lines})
file(CONFIGURE OUTPUT suite.inc CONTENT "${text}")

list(TRANSFORM suite_sources REPLACE "^.*/(.*)\\.c$" "namespace \\1_file {\n#include \"\\0\"\n}\n" OUTPUT_VARIABLE lines)
string(CONCAT text ${lines})
file(CONFIGURE OUTPUT suite_twins.inc CONTENT "${text}")

add_library(suite_fast STATIC EXCLUDE_FROM_ALL)
target_compile_definitions(suite_fast PRIVATE BENCH_FAST)

add_executable(suite EXCLUDE_FROM_ALL suite/main.c ${harness})
set_target_properties(suite PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${bin})
target_compile_definitions(suite PRIVATE _GNU_SOURCE)
target_link_libraries(suite PRIVATE suite_fast ${CMAKE_DL_LIBS})

foreach(target suite suite_fast)
  target_compile_options(${target} PRIVATE ${NAM_WARNINGS})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
  nam_add_sources(${target} ${suite_sources} OPTIONS ${NAM_BENCH_OPTIONS})
endforeach()
