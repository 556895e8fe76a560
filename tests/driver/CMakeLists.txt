nam_device_test(driver_signatures SOURCES signatures.c inline_twice.c)
nam_refusal_tests(refusals)

# The scripts use namcc as a user would. Those in the second list also run what it built.
set(tools $<TARGET_FILE:namcc> ${NAM_CLANG} ${CMAKE_COMMAND})
foreach(script command_line appending failures)
  add_test(NAME driver_${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${tools})
  set_tests_properties(driver_${script} PROPERTIES LABELS host TIMEOUT 300)
endforeach()

list(GET NAM_TEST_DEVICES 0 NAM_TEST_DEVICES) # what they test does not depend on the device
foreach(script programs build_systems headers)
  nam_test_on_devices(driver_${script} ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${tools})
endforeach()
