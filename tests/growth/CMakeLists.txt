function(growth_test shape size)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${shape}.c)
  add_custom_command(OUTPUT ${source} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shapes.sh ${shape} ${size} > ${source}
                     COMMAND cat ${CMAKE_CURRENT_SOURCE_DIR}/agrees.h >> ${source} DEPENDS shapes.sh agrees.h)
  list(REMOVE_ITEM NAM_TEST_DEVICES "" ${ARGN})
  nam_device_test(growth_${shape} SOURCES ${source} OPTIONS -O0 -w)
endfunction()

# Each size is just beyond a point at which namcc changes its ways.
growth_test(returning_switch 150)
growth_test(interpreter 300)
growth_test(state_machine 160)
growth_test(else_ifs 700)
growth_test(short_loops 120)
growth_test(locals 1100)
growth_test(big_struct 300)
growth_test(nams 40)
growth_test(matrices 12)
# Lavapipe before Mesa 26 is too slow with these.
growth_test(storing_switch 2100 lavapipe)
growth_test(loops 140 lavapipe)

add_test(NAME growth_sizes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sizes.sh $<TARGET_FILE:namcc>)
set_tests_properties(growth_sizes PROPERTIES LABELS host TIMEOUT 300)
