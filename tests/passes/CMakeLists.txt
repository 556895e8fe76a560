# A FileCheck test for each pass, in the folder that the pass has under src/compiler.
file(GLOB_RECURSE tests CONFIGURE_DEPENDS *.ll)
foreach(test ${tests})
  cmake_path(GET test STEM name)
  add_test(NAME pass_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${NAM_BIN_DIR} ${NAM_LLVM_BINDIR} ${test})
  set_tests_properties(pass_${name} PROPERTIES LABELS pass TIMEOUT 60)
endforeach()
add_test(NAME passes_coverage COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/coverage.sh $<TARGET_FILE:nam-opt>)
