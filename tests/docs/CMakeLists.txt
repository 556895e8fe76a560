# The pages on windows and MPI need more packages, so their listings are among the tests of those parts.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
list(FILTER pages EXCLUDE REGEX "/(windows|mpi)\\.md$")

list(GET NAM_TEST_DEVICES 0 NAM_TEST_DEVICES)
list(APPEND NAM_TEST_DEVICES cpu)
nam_test_on_devices(docs_listings ${CMAKE_CURRENT_SOURCE_DIR}/listings.sh $<TARGET_FILE:namcc> ${pages})
nam_test_on_devices(docs_porting ${CMAKE_CURRENT_SOURCE_DIR}/porting.sh $<TARGET_FILE:namcc> ${NAM_CLANG}
                    ${PROJECT_SOURCE_DIR}/docs/porting.md)

add_test(NAME docs_links COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/links.sh ${PROJECT_SOURCE_DIR})
set_tests_properties(docs_links PROPERTIES LABELS host TIMEOUT 60)
