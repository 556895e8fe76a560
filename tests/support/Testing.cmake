# The kinds of test:
#
#   nam_device_test(<name> SOURCES ... [OPTIONS <namcc flag>...] [LIBRARIES ...] [THREADED])
#   nam_host_test(<name> SOURCES ... [LIBRARIES ...])
#   nam_refusal_tests(<folder>)
#
# <name> is the target too. Device tests land in tests/bin, a folder that runs as it is on another machine.
#
# With NAM_SANITIZE, a device test runs under AddressSanitizer and UBSan on cpu, and on Debian's lavapipe too if it is a
# test of the runtime: the others would only make the driver's compiler three times slower. A THREADED test also runs
# under ThreadSanitizer.
set(NAM_TEST_SUPPORT ${CMAKE_CURRENT_LIST_DIR})
set(NAM_TEST_BIN ${PROJECT_BINARY_DIR}/tests/bin)
set(NAM_TEST_FLAGS -UNDEBUG -Wall -Wextra -Wshadow -Wno-unused-parameter $<$<BOOL:${NAM_WERROR}>:-Werror>)

if(NOT CMAKE_CROSSCOMPILING)
  find_file(NAM_LAVAPIPE_ICD NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATHS /usr/share/vulkan/icd.d
            REQUIRED)
endif()
set(NAM_EXTRA_ICD "" CACHE FILEPATH "The manifest of a second Vulkan driver for the device tests")

# Each device test runs once in each of these configurations, with the environment NAM_TEST_ENV_<configuration>.
set(validated_vulkan NAM_DEVICE=vulkan VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
                     LSAN_OPTIONS=suppressions=${NAM_TEST_SUPPORT}/leaks.supp:print_suppressions=0)
set(NAM_TEST_DEVICES lavapipe cpu)
set(NAM_TEST_ENV_cpu NAM_DEVICE=cpu)
set(NAM_TEST_ENV_lavapipe ${validated_vulkan} VK_ICD_FILENAMES=${NAM_LAVAPIPE_ICD})
if(NAM_EXTRA_ICD)
  list(APPEND NAM_TEST_DEVICES extra)
  set(NAM_TEST_ENV_extra ${validated_vulkan} VK_ICD_FILENAMES=${NAM_EXTRA_ICD})
endif()

# cmocka has no static library, so its shared one travels with the programs.
file(REAL_PATH ${CMOCKA_LINK_LIBRARIES} cmocka_file)
file(MAKE_DIRECTORY ${NAM_TEST_BIN})
file(COPY_FILE ${cmocka_file} ${NAM_TEST_BIN}/libcmocka.so.0 ONLY_IF_DIFFERENT)
configure_file(${NAM_TEST_SUPPORT}/run-prebuilt.sh ${NAM_TEST_BIN}/run-prebuilt.sh COPYONLY)

include(${NAM_TEST_SUPPORT}/Runtimes.cmake)

add_library(nam_test_harness STATIC EXCLUDE_FROM_ALL ${NAM_TEST_SUPPORT}/harness.c)
target_compile_options(nam_test_harness PRIVATE ${NAM_WARNINGS})
target_include_directories(nam_test_harness PUBLIC ${NAM_TEST_SUPPORT} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(nam_test_harness PUBLIC PkgConfig::CMOCKA)

# nam_test_on_devices(<name> <command>...): registers <name>.<configuration> for each device configuration.
function(nam_test_on_devices name)
  foreach(device ${NAM_TEST_DEVICES})
    add_test(NAME ${name}.${device} COMMAND ${ARGN})
    set_tests_properties(${name}.${device} PROPERTIES
      ENVIRONMENT "${NAM_TEST_ENV_${device}};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache"
      FAIL_REGULAR_EXPRESSION "Validation (Error|Warning|Performance Warning);VUID-;UNASSIGNED-;SYNC-HAZARD"
      LABELS "device;${device}"
      TIMEOUT 600)
  endforeach()
endfunction()

# Links a test's objects with one of the runtimes of Runtimes.cmake.
function(link_test target runtime libraries)
  list(TRANSFORM libraries REPLACE "^nam_test_spy$" ${runtime}_spy)
  if(NOT ${runtime}_spy IN_LIST libraries)
    list(APPEND libraries ${runtime}_runtime)
  endif()
  target_link_libraries(${target} PRIVATE ${libraries} nam_test_harness)
endfunction()

function(add_twin twin name runtime libraries)
  get_target_property(objects ${name} SOURCES)
  add_executable(${twin} ${objects})
  _nam_note_compiler(${twin} namcc) # so that it links through namcc too
  link_test(${twin} ${runtime} "${libraries}")
  target_link_libraries(${twin} PRIVATE nam m)
  add_dependencies(${twin} ${name})
endfunction()

# The sanitizer cannot see the locks of drivers and layers, so it overlooks the first, and runs without the second.
function(add_threads_test name libraries)
  add_twin(${name}_tsan ${name} nam_threads "${libraries}")
  list(REMOVE_ITEM NAM_TEST_DEVICES extra)
  foreach(device ${NAM_TEST_DEVICES})
    list(FILTER NAM_TEST_ENV_${device} EXCLUDE REGEX "^VK_INSTANCE_LAYERS=")
    list(APPEND NAM_TEST_ENV_${device} NAM_THREADS=4 TSAN_OPTIONS=ignore_noninstrumented_modules=1)
  endforeach()
  nam_test_on_devices(${name}_tsan ${name}_tsan)
endfunction()

function(add_sanitized_tests name libraries)
  add_twin(${name}_asan ${name} nam_test "${libraries}")
  set(sanitized cpu)
  if(name MATCHES "^(acceptance|runtime|replay|profiling|fusion|fuzz)")
    list(APPEND sanitized lavapipe)
  endif()
  foreach(device ${NAM_TEST_DEVICES})
    set(NAM_TEST_DEVICES ${device})
    if(device IN_LIST sanitized)
      nam_test_on_devices(${name} ${name}_asan)
    else()
      nam_test_on_devices(${name} ${name})
    endif()
  endforeach()
endfunction()

function(nam_device_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg THREADED "" "SOURCES;OPTIONS;LIBRARIES")
  add_executable(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${NAM_TEST_BIN} BUILD_RPATH $ORIGIN)
  target_compile_options(${name} PRIVATE ${NAM_TEST_FLAGS})
  link_test(${name} nam_plain "${arg_LIBRARIES}")
  nam_add_sources(${name} ${arg_SOURCES} OPTIONS ${arg_OPTIONS})
  if(NOT NAM_SANITIZE)
    nam_test_on_devices(${name} ${name})
    return()
  endif()
  add_sanitized_tests(${name} "${arg_LIBRARIES}")
  if(arg_THREADED)
    add_threads_test(${name} "${arg_LIBRARIES}")
  endif()
endfunction()

function(nam_host_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE ${NAM_TEST_FLAGS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE nam_test_harness ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS host TIMEOUT 300)
endfunction()

# One test for each .c file in the folder; check-refusal.sh says how a file states what namcc must report.
function(nam_refusal_tests folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(GLOB cases CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(case ${cases})
    cmake_path(RELATIVE_PATH case BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/tests OUTPUT_VARIABLE name)
    add_test(NAME ${name} COMMAND ${NAM_TEST_SUPPORT}/check-refusal.sh $<TARGET_FILE:namcc> ${case})
    set_tests_properties(${name} PROPERTIES LABELS refusal TIMEOUT 60)
  endforeach()
endfunction()

# Leaves the runs of these device tests on Debian's lavapipe to SLOW=1, as its compiler takes long over them.
function(nam_slow_on_lavapipe)
  if(lavapipe IN_LIST NAM_TEST_DEVICES)
    list(TRANSFORM ARGN APPEND .lavapipe OUTPUT_VARIABLE tests)
    set_property(TEST ${tests} APPEND PROPERTY LABELS slow)
  endif()
endfunction()
