foreach(topic loops tiles)
  nam_device_test(tuning_${topic} SOURCES ${topic}.c LIBRARIES m)
endforeach()

add_executable(write_readers write_readers.c)
target_include_directories(write_readers PRIVATE ${NAM_TEST_SUPPORT} ${PROJECT_SOURCE_DIR}/include)
add_custom_command(OUTPUT generated.c COMMAND write_readers generated.c DEPENDS write_readers)
nam_device_test(tuning_generated SOURCES ${CMAKE_CURRENT_BINARY_DIR}/generated.c OPTIONS -I${CMAKE_CURRENT_SOURCE_DIR})
