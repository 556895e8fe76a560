nam_device_test(driver_signatures SOURCES signatures.c inline_twice.c)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# The host's half calls clang's OpenMP runtime. Debian keeps it in LLVM's own folder.
find_library(NAM_LIBOMP NAMES omp HINTS ${NAM_LLVM_LIBDIR} REQUIRED)
nam_device_test(driver_openmp SOURCES openmp.c OPTIONS -fopenmp -fopenmp-version=51 -Wno-pass-failed
                LIBRARIES ${NAM_LIBOMP})
file(REAL_PATH ${NAM_LIBOMP} libomp_file)
file(COPY_FILE ${libomp_file} ${NAM_TEST_BIN}/libomp.so.5 ONLY_IF_DIFFERENT) # it travels with the programs

nam_refusal_tests(refusals)

# The scripts use namcc as a user would. Those in the second list also run what it built.
set(tools $<TARGET_FILE:namcc> ${NAM_CLANG} ${CMAKE_COMMAND})
foreach(script command_line appending failures caches pipeline)
  add_test(NAME driver_${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${tools})
  set_tests_properties(driver_${script} PROPERTIES LABELS host TIMEOUT 300)
endforeach()

list(GET NAM_TEST_DEVICES 0 NAM_TEST_DEVICES) # what they test does not depend on the device
foreach(script programs linking odd_links build_systems headers same_program)
  nam_test_on_devices(driver_${script} ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${tools})
endforeach()
nam_slow_on_lavapipe(driver_build_systems driver_same_program)
list(TRANSFORM NAM_TEST_DEVICES PREPEND driver_odd_links. OUTPUT_VARIABLE odd_links)
set_property(TEST ${odd_links} APPEND PROPERTY LABELS slow)
