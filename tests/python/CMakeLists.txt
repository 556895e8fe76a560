if(NOT TARGET nam_python)
  return()
endif()

# It lies with the prebuilt programs, so that most tests run on a machine without clang.
add_library(python_kernels MODULE)
set_target_properties(python_kernels PROPERTIES PREFIX "" OUTPUT_NAME kernels
                                                LIBRARY_OUTPUT_DIRECTORY ${NAM_TEST_BIN}/modules)
nam_add_sources(python_kernels kernels.c OPTIONS -UNDEBUG)
add_dependencies(python_kernels nam_python modules_effects)

set(pytest ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1
           NAM_TEST_LIBRARIES=${NAM_TEST_BIN}/modules ${Python_EXECUTABLE} -m pytest -q -rs --capture=sys)
set(tests ${CMAKE_CURRENT_SOURCE_DIR})
nam_test_on_devices(python_launches ${pytest} ${tests}/test_launches.py)
nam_test_on_devices(python_package ${pytest} ${tests} --ignore=${tests}/test_launches.py -m "not compiles")
nam_slow_on_lavapipe(python_package)

# What these test depends little on the device.
set(NAM_TEST_DEVICES cpu)
nam_test_on_devices(python_compiling ${pytest} ${tests} -m compiles)

nam_test_on_devices(python_install ${tests}/install.sh ${Python_EXECUTABLE} ${NAM_TEST_BIN}/modules)
set_tests_properties(python_install.cpu PROPERTIES LABELS slow TIMEOUT 1800 RUN_SERIAL ON)
