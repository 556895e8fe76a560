add_library(nam_test_survey STATIC EXCLUDE_FROM_ALL survey.c)
target_compile_options(nam_test_survey PRIVATE ${NAM_WARNINGS})
target_include_directories(nam_test_survey PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
set(libraries nam_test_spy nam_test_survey m)

nam_device_test(forms_nams SOURCES nams.c LIBRARIES ${libraries})
nam_device_test(forms_lifetime SOURCES lifetime.c LIBRARIES ${libraries} THREADED)

set(NAM_FORMS_SEEDS 1 20 CACHE STRING "The first seed and the count of the random nams in forms_generated")
add_executable(write_nams write_nams.c)
target_include_directories(write_nams PRIVATE ${NAM_TEST_SUPPORT} ${PROJECT_SOURCE_DIR}/include)
add_custom_command(OUTPUT generated.c COMMAND write_nams ${NAM_FORMS_SEEDS} generated.c DEPENDS write_nams)
nam_device_test(forms_generated SOURCES ${CMAKE_CURRENT_BINARY_DIR}/generated.c OPTIONS -I${CMAKE_CURRENT_SOURCE_DIR}
                LIBRARIES ${libraries})
nam_slow_on_lavapipe(forms_nams forms_generated)
