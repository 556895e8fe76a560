find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(tiny_test ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/tiny.py $<TARGET_FILE:example_chat>)

nam_test_on_devices(chat_tiny ${tiny_test} Answers)
nam_slow_on_lavapipe(chat_tiny)

set(NAM_TEST_DEVICES cpu) # the first does not depend on the device, and lavapipe would take minutes over the second
nam_test_on_devices(chat_inputs ${tiny_test} Text Refusals)
nam_test_on_devices(chat_smollm ${CMAKE_CURRENT_SOURCE_DIR}/smollm.sh ${PROJECT_BINARY_DIR} $<TARGET_FILE:example_chat>)
set_tests_properties(chat_smollm.cpu PROPERTIES LABELS slow SKIP_RETURN_CODE 77 TIMEOUT 1800)
