nam_device_test(algorithms SOURCES algorithms.c OPTIONS -I${PROJECT_SOURCE_DIR}/tests)
