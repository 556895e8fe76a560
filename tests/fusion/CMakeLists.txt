add_library(nam_test_fusion STATIC EXCLUDE_FROM_ALL counts.c)
target_compile_options(nam_test_fusion PRIVATE ${NAM_WARNINGS})
target_include_directories(nam_test_fusion PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)

nam_device_test(fusion_random_flows SOURCES random_flows.c LIBRARIES fusion_nams nam_test_fusion)

# The cpu device has rules of its own, in tests/cpu/chains.c, and composes no SPIR-V.
list(REMOVE_ITEM NAM_TEST_DEVICES cpu)
nam_device_test(fusion_rules SOURCES rules.c LIBRARIES fusion_nams nam_test_fusion)
nam_device_test(fusion_failures SOURCES failures.c LIBRARIES nam_test_spy nam_test_fusion)

add_library(fusion_nams STATIC EXCLUDE_FROM_ALL)
target_compile_options(fusion_nams PRIVATE ${NAM_TEST_FLAGS})
nam_add_sources(fusion_nams nams.c)
