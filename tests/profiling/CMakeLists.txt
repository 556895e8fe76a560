nam_device_test(profiling SOURCES profiling.c OPTIONS -I${PROJECT_SOURCE_DIR}/tests)
