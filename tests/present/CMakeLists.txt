nam_device_test(present_headless SOURCES headless.c)

find_package(X11 QUIET)
find_program(NAM_XVFB_RUN xvfb-run)
find_program(NAM_XDOTOOL xdotool)
if(NOT X11_FOUND OR NOT NAM_XVFB_RUN)
  message(STATUS "Leaving out the tests of windows, which need Xlib and xvfb-run")
  return()
endif()

set(xvfb ${NAM_XVFB_RUN} --auto-servernum "--server-args=-screen 0 320x240x24 -nolisten tcp -noreset")

foreach(name pictures swapchains faults)
  add_executable(present_${name})
  target_compile_options(present_${name} PRIVATE ${NAM_TEST_FLAGS})
  target_link_libraries(present_${name} PRIVATE nam_test_harness X11::X11 ${CMAKE_DL_LIBS})
  nam_add_sources(present_${name} ${name}.c)
endforeach()
target_link_libraries(present_pictures PRIVATE nam_test_runtime)
target_link_libraries(present_faults PRIVATE nam_test_spy)
target_link_libraries(present_swapchains PRIVATE nam_test_runtime)
target_link_options(present_swapchains PRIVATE LINKER:--wrap=dlsym)

# The same pictures, drawn on one queue family and shown on another.
add_executable(present_families)
target_compile_options(present_families PRIVATE ${NAM_TEST_FLAGS})
target_link_libraries(present_families PRIVATE nam_test_spy nam_test_harness X11::X11 ${CMAKE_DL_LIBS})
nam_add_sources(present_families pictures.c compute_family.c)

# Showing a window takes a Vulkan driver, whichever device draws.
set(NAM_TEST_ENV_cpu ${NAM_TEST_ENV_lavapipe} NAM_DEVICE=cpu)
nam_test_on_devices(present_pictures ${xvfb} $<TARGET_FILE:present_pictures>)

list(REMOVE_ITEM NAM_TEST_DEVICES extra)
nam_test_on_devices(present_faults ${xvfb} $<TARGET_FILE:present_faults>)

list(GET NAM_TEST_DEVICES 0 NAM_TEST_DEVICES) # the rest do not depend on the device
nam_test_on_devices(present_families ${xvfb} $<TARGET_FILE:present_families>)
pkg_check_modules(TOOLKITS QUIET glfw3 sdl2)
if(TOOLKITS_FOUND)
  nam_test_on_devices(present_listings ${xvfb} ${PROJECT_SOURCE_DIR}/tests/docs/listings.sh $<TARGET_FILE:namcc>
                      ${PROJECT_SOURCE_DIR}/docs/windows.md)
endif()

if(TARGET example_orbit AND NAM_XDOTOOL)
  nam_test_on_devices(present_orbit ${xvfb} ${CMAKE_CURRENT_SOURCE_DIR}/orbit.sh $<TARGET_FILE:example_orbit>
                      ${PROJECT_SOURCE_DIR}/examples/raymarch)
endif()

# The validation layer knows that the surface does not really offer these formats.
list(FILTER NAM_TEST_ENV_lavapipe EXCLUDE REGEX ^VK_INSTANCE_LAYERS=)
nam_test_on_devices(present_swapchains ${xvfb} $<TARGET_FILE:present_swapchains>)

# Two servers that start at once may pick the same number.
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES RESOURCE_LOCK xvfb)
