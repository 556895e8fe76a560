# Each target is built twice: for the suite with seeded.c, and for `make fuzz` with libFuzzer.
set(calls_sources calls.c views.c work.c)
set(cache_sources cache.c)

nam_device_test(fuzz_calls SOURCES ${calls_sources} seeded.c)
nam_slow_on_lavapipe(fuzz_calls)
set(NAM_TEST_DEVICES lavapipe) # cpu caches nothing
nam_device_test(fuzz_cache SOURCES ${cache_sources} seeded.c)

# libFuzzer is clang's, whichever compiler builds the rest.
set(flags -std=gnu11 -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all -fsanitize=fuzzer,address,undefined
          -fno-sanitize-coverage=trace-cmp,stack-depth) # these slow it more than they guide it
set(folder ${CMAKE_CURRENT_BINARY_DIR}/objects)
file(MAKE_DIRECTORY ${folder})

get_target_property(sources nam_objects SOURCES)
set(objects "")
foreach(source ${sources})
  string(MAKE_C_IDENTIFIER ${source} name)
  add_custom_command(
    OUTPUT ${folder}/${name}.o
    COMMAND ${NAM_CLANG} ${flags} -w "-I$<JOIN:$<TARGET_PROPERTY:nam_objects,INCLUDE_DIRECTORIES>,;-I>"
            "-D$<JOIN:$<TARGET_PROPERTY:nam_objects,COMPILE_DEFINITIONS>,;-D>"
            -MD -MF ${folder}/${name}.d -c ${source} -o ${folder}/${name}.o
    DEPENDS ${source}
    DEPFILE ${folder}/${name}.d
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND objects ${folder}/${name}.o)
endforeach()

# The objects stand in for all of libnam.a but the algorithms.
file(GLOB headers *.h)
foreach(target calls cache)
  list(TRANSFORM ${target}_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_custom_command(OUTPUT ${target} DEPENDS ${${target}_sources} ${headers} ${objects} namcc nam
                     COMMAND namcc ${flags} -fsanitize-link-c++-runtime ${${target}_sources} ${objects} -o ${target}
                     VERBATIM)
endforeach()
add_custom_target(fuzzers DEPENDS calls cache)
add_dependencies(fuzzers nam_objects)
