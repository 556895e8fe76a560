nam_device_test(matmul SOURCES matmul.c)
nam_device_test(small_types SOURCES small_types.c)
nam_device_test(fragments SOURCES fragments.c)
nam_slow_on_lavapipe(fragments)
if(CMAKE_CROSSCOMPILING)
  return()
endif()
nam_refusal_tests(refusals)

add_test(NAME fragments_warning
         COMMAND namcc -c ${CMAKE_CURRENT_SOURCE_DIR}/warning.c -o ${CMAKE_CURRENT_BINARY_DIR}/warning.o)
set_tests_properties(fragments_warning PROPERTIES LABELS host
                     PASS_REGULAR_EXPRESSION "warning: the fragments of `chooses` cannot run on matrix units")

# Mesa 26's lavapipe has matrix units. Debian 12's validation layer is too old for them, so these run without it.
if(NAM_EXTRA_ICD)
  add_executable(matmul_as_gpu as_gpu.c)
  target_compile_options(matmul_as_gpu PRIVATE ${NAM_TEST_FLAGS})
  target_link_libraries(matmul_as_gpu PRIVATE nam_test_harness nam m)
  target_link_options(matmul_as_gpu PRIVATE LINKER:--wrap=nam_info)
  foreach(test fragments matmul_as_gpu)
    add_test(NAME ${test}.units COMMAND ${test})
    set_tests_properties(${test}.units PROPERTIES LABELS "device;slow" TIMEOUT 1200
      ENVIRONMENT "NAM_DEVICE=vulkan;VK_ICD_FILENAMES=${NAM_EXTRA_ICD};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
  endforeach()

  # conda-forge's lavapipe comes with tools that are new enough too.
  cmake_path(GET NAM_EXTRA_ICD PARENT_PATH manifests)
  if(EXISTS ${manifests}/../../../bin/spirv-val)
    add_test(NAME fragments_spirv
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-units.sh $<TARGET_FILE:namcc> ${manifests}/../../../bin
                     ${CMAKE_CURRENT_SOURCE_DIR}/fragments.c -I${NAM_TEST_SUPPORT})
    set_tests_properties(fragments_spirv PROPERTIES LABELS "host;slow")
  endif()
endif()
