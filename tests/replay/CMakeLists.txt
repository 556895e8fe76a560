nam_device_test(replay SOURCES replay.c OPTIONS -I${PROJECT_SOURCE_DIR}/tests)
