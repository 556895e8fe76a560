# The cpu device has no use for composed SPIR-V.
list(REMOVE_ITEM NAM_TEST_DEVICES cpu)

add_library(nam_test_fusion STATIC EXCLUDE_FROM_ALL counts.c)
target_compile_options(nam_test_fusion PRIVATE ${NAM_WARNINGS})
target_include_directories(nam_test_fusion PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)

foreach(part random_flows rules)
  nam_device_test(fusion_${part} SOURCES ${part}.c LIBRARIES fusion_nams nam_test_fusion)
endforeach()
nam_device_test(fusion_failures SOURCES failures.c LIBRARIES nam_test_spy nam_test_fusion)

add_library(fusion_nams STATIC EXCLUDE_FROM_ALL)
target_compile_options(fusion_nams PRIVATE ${NAM_TEST_FLAGS})
nam_add_sources(fusion_nams nams.c)
