nam_device_test(algorithms SOURCES algorithms.c OPTIONS -I${PROJECT_SOURCE_DIR}/tests)
nam_device_test(algorithms_fallback SOURCES fallback.c stalled_scan.c
                OPTIONS -I${PROJECT_SOURCE_DIR}/tests -I${PROJECT_SOURCE_DIR}/src)
