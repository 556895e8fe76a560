# Libraries from Debian's packages, as they come, run as nams and compared with direct calls.
foreach(name deflate dxt jsmn perlin qoi rect_pack sprintf uthash xxhash)
  nam_device_test(library_${name} SOURCES ${name}.c)
endforeach()

# stb_image writes the name of an unknown chunk into a static message.
nam_device_test(library_png SOURCES png.c OPTIONS --private-globals)
nam_slow_on_lavapipe(library_deflate library_png)

# cglm's SSE code adds in another order than its plain C, which is what the device takes.
nam_device_test(library_cglm SOURCES cglm.c OPTIONS -U__SSE__ -U__SSE2__)

if(CMAKE_CROSSCOMPILING)
  return()
endif()

# Libraries of many files, from Debian's source packages. A fixture builds each with its own build system.
set(folder ${PROJECT_BINARY_DIR}/archives)
list(REMOVE_ITEM NAM_TEST_DEVICES lavapipe) # Debian's ends long loops early

function(test_with_archive name library)
  nam_test_on_devices(${name} ${ARGN})
  list(TRANSFORM NAM_TEST_DEVICES PREPEND ${name}. OUTPUT_VARIABLE tests)
  set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED ${library} LABELS slow TIMEOUT 1200)
endfunction()

test_with_archive(archive_example_gzip zlib ${CMAKE_CURRENT_SOURCE_DIR}/archives/gzip.sh ${folder}/zlib/gzip)
foreach(library zlib cjson libgsm libyaml)
  if(library STREQUAL libyaml)
    set(NAM_TEST_DEVICES cpu) # lavapipe takes too long to compile it
  endif()
  add_test(NAME archive_${library}_build COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/archives/build.sh ${folder} ${library}
                                                 $<TARGET_FILE:namcc> ${CMAKE_COMMAND})
  set_tests_properties(archive_${library}_build PROPERTIES FIXTURES_SETUP ${library} LABELS slow TIMEOUT 1200)
  test_with_archive(archive_${library} ${library} ${folder}/${library}/test)
endforeach()
