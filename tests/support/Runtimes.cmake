# The runtimes that tests link, ahead of libnam, which then supplies the algorithms alone:
#
#   nam_test_runtime, nam_test_spy        as users get it, and behind the spy of tests/runtime/spy.h
#   nam_test_objects, nam_test_shared     with its internal names visible, and as a shared library
#
# With NAM_SANITIZE these four and namcc run under AddressSanitizer and UBSan, and nam_threads_runtime and
# nam_threads_spy under ThreadSanitizer. nam_plain_runtime, nam_plain_spy and libnam itself stay plain.
find_package(Threads REQUIRED)

foreach(function malloc calloc realloc free mmap munmap pthread_create dlopen dlsym)
  list(APPEND spy_renames --redefine-sym ${function}=spy_${function})
endforeach()

function(add_instrumented_objects name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL $<TARGET_PROPERTY:nam_objects,SOURCES>)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                           EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${name} PRIVATE -w ${ARGN})
  target_compile_definitions(${name} PUBLIC $<TARGET_PROPERTY:nam_objects,COMPILE_DEFINITIONS>)
  target_include_directories(${name} PUBLIC $<TARGET_PROPERTY:nam_objects,INCLUDE_DIRECTORIES>)
  target_link_libraries(${name} PUBLIC ${CMAKE_DL_LIBS} Threads::Threads m)
  target_link_options(${name} INTERFACE ${ARGN})
  add_dependencies(${name} nam_objects) # for the files that it generates
endfunction()

# <prefix>_runtime and <prefix>_spy, from these objects and their flags.
function(add_test_runtimes prefix objects)
  set(plain ${CMAKE_CURRENT_BINARY_DIR}/${prefix}.o)
  set(spied ${CMAKE_CURRENT_BINARY_DIR}/${prefix}_spied.o)
  add_custom_command(OUTPUT ${plain} ${spied} DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
                     COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:${objects}> -o ${plain}
                     COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${plain}
                     COMMAND ${CMAKE_OBJCOPY} ${spy_renames} ${plain} ${spied}
                     COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${prefix}_merged DEPENDS ${plain} ${spied})
  add_library(${prefix}_runtime INTERFACE)
  add_library(${prefix}_spy OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/runtime/spy.c)
  target_compile_options(${prefix}_spy PRIVATE ${NAM_WARNINGS} ${ARGN})
  target_sources(${prefix}_runtime INTERFACE ${plain})
  target_sources(${prefix}_spy INTERFACE ${spied})
  foreach(library ${prefix}_runtime ${prefix}_spy)
    target_link_options(${library} INTERFACE ${ARGN})
    add_dependencies(${library} ${prefix}_merged)
  endforeach()
endfunction()

add_test_runtimes(nam_plain nam_objects)
if(NOT NAM_SANITIZE)
  add_library(nam_test_runtime ALIAS nam_plain_runtime)
  add_library(nam_test_spy ALIAS nam_plain_spy)
  add_library(nam_test_objects ALIAS nam_objects)
  add_library(nam_test_shared ALIAS nam_shared)
  return()
endif()

set(address -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all)
add_instrumented_objects(nam_test_objects ${address})
add_test_runtimes(nam_test nam_test_objects ${address})

# It has the name of libnam.so, so that libraries which need that take this.
add_library(nam_test_shared SHARED EXCLUDE_FROM_ALL)
get_target_property(version nam_shared SOVERSION)
set_target_properties(nam_test_shared PROPERTIES OUTPUT_NAME nam SOVERSION ${version})
target_link_libraries(nam_test_shared PUBLIC nam_test_objects)

set(threads -O1 -g1 -fsanitize=thread)
add_instrumented_objects(nam_threads_objects ${threads})
add_test_runtimes(nam_threads nam_threads_objects ${threads})
set_target_properties(nam_test_spy nam_threads_spy PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

target_compile_options(nam_driver PUBLIC ${address} -Wno-error)
target_link_options(nam_driver PUBLIC ${address})
target_sources(nam_compiler PRIVATE ${CMAKE_CURRENT_LIST_DIR}/namcc_sanitized.c)
target_sources(namcc PRIVATE ${CMAKE_CURRENT_LIST_DIR}/namcc_sanitized.c)
