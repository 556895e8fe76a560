# Other people's hardware, without the hardware.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(tools $<TARGET_FILE:namcc> ${NAM_CLANG} ${CMAKE_COMMAND})

add_test(NAME portability_targets COMMAND ${here}/targets.sh ${tools})
set_tests_properties(portability_targets PROPERTIES LABELS host TIMEOUT 300)

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_test(NAME portability_aarch64 COMMAND ${here}/aarch64.sh ${PROJECT_BINARY_DIR}/aarch64 ${tools})
  set_tests_properties(portability_aarch64 PROPERTIES LABELS slow TIMEOUT 1800 PROCESSORS 2)
endif()

add_library(compile_nams OBJECT compile_nams.c)
target_compile_options(compile_nams PRIVATE ${NAM_WARNINGS})
target_link_libraries(compile_nams PUBLIC nam_objects)
target_link_options(compile_nams INTERFACE LINKER:--wrap=main,--wrap=nam_register_)

# What two of the examples link. Imported targets are known only in the folder that found them.
find_package(glfw3 QUIET)
find_package(MPI QUIET COMPONENTS C)

# The target nams_of_<program> is that program, with compile_nams.c in place of its main.
get_directory_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/examples BUILDSYSTEM_TARGETS)
list(FILTER examples INCLUDE REGEX "^example_[a-z_0-9]+$")
add_custom_target(nam_compilers)
set(programs "")
foreach(program bench ${examples})
  get_target_property(objects ${program} SOURCES)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  list(FILTER objects INCLUDE REGEX "\\.o$")
  add_executable(nams_of_${program} ${objects} $<TARGET_OBJECTS:${program}>)
  target_link_libraries(nams_of_${program} PRIVATE compile_nams nam_objects ${libraries})
  add_dependencies(nams_of_${program} ${program})
  add_dependencies(nam_compilers nams_of_${program})
  list(APPEND programs $<TARGET_FILE:nams_of_${program}>)
endforeach()

add_test(NAME portability_radv COMMAND ${here}/mesa.sh ${PROJECT_BINARY_DIR}/mesa radv ${programs})
set_tests_properties(portability_radv PROPERTIES LABELS slow TIMEOUT 1200)
file(GENERATE OUTPUT programs.txt CONTENT "$<JOIN:${programs},\n>\n") # for make mesa
