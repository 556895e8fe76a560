foreach(topic subgroups subgroup_paths per_tile)
  nam_device_test(collectives_${topic} SOURCES ${topic}.c OPTIONS -I${PROJECT_SOURCE_DIR}/tests)
endforeach()

# Lavapipe's subgroups are as wide as this says, in bits; the default gives 8. Its cache does not tell the widths apart.
foreach(width 4 16)
  math(EXPR bits "32 * ${width}")
  set(NAM_TEST_DEVICES width${width})
  set(NAM_TEST_ENV_width${width} ${NAM_TEST_ENV_lavapipe} LP_NATIVE_VECTOR_WIDTH=${bits} MESA_SHADER_CACHE_DISABLE=true)
  nam_test_on_devices(collectives_subgroups collectives_subgroups)
  nam_test_on_devices(collectives_subgroup_paths collectives_subgroup_paths)
endforeach()

nam_refusal_tests(refusals)
