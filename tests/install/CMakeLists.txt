nam_host_test(info_cards SOURCES cards.c ${PROJECT_SOURCE_DIR}/src/tools/cards.c)
target_compile_definitions(info_cards PRIVATE _GNU_SOURCE)

list(GET NAM_TEST_DEVICES 0 NAM_TEST_DEVICES) # what they test does not depend on the device
set(tools $<TARGET_FILE:namcc> ${NAM_CLANG} ${CMAKE_COMMAND})
foreach(script info consumers shipping)
  nam_test_on_devices(install_${script} ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${tools})
endforeach()
set_tests_properties(install_shipping.${NAM_TEST_DEVICES} PROPERTIES LABELS slow TIMEOUT 1200)
