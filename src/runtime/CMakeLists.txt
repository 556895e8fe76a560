find_package(Threads REQUIRED)
find_path(NAM_VOLK_DIR volk.c REQUIRED)
find_path(NAM_SPIRV_HEADERS spirv/unified1/spirv.h REQUIRED)
find_program(NAM_SPIRV_AS spirv-as REQUIRED)

# Assembles one form of the probe, and appends its file to `probes`.
function(add_probe name WIDTH CAPABILITY MODE OPERATION)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/${name})
  configure_file(vulkan/probe.spvasm.in ${probe}.spvasm @ONLY)
  add_custom_command(OUTPUT ${probe}.spv DEPENDS ${probe}.spvasm
                     COMMAND ${NAM_SPIRV_AS} --target-env vulkan1.3 ${probe}.spvasm -o ${probe}.spv VERBATIM)
  set(probes ${probes} ${probe}.spv PARENT_SCOPE)
endfunction()

add_probe(probe32 32 "" "" "OpExtInst %real %glsl Fma %a %b %c")
add_probe(probe64 64 "OpCapability Float64" "" "OpExtInst %real %glsl Fma %a %b %c")
add_probe(probe_dot 32 "OpCapability DenormPreserve" "OpExecutionMode %main DenormPreserve 16"
          "OpDot %real %left %right")
set_source_files_properties(vulkan/pipeline.c PROPERTIES OBJECT_DEPENDS "${probes}")

# Unit tests link these objects, whose internal names are still visible.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ${PROJECT_SOURCE_DIR}/src/spirv/*.c ${PROJECT_SOURCE_DIR}/src/cache/*.c)
add_library(nam_objects OBJECT ${sources} ${NAM_FINGERPRINT_SOURCE} ${NAM_VOLK_DIR}/volk.c)
set_target_properties(nam_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                             INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(nam_objects PRIVATE ${NAM_WARNINGS} -fno-lto -fno-semantic-interposition)
set_source_files_properties(${NAM_VOLK_DIR}/volk.c PROPERTIES COMPILE_OPTIONS -w)
target_compile_definitions(nam_objects PUBLIC _GNU_SOURCE PRIVATE PROBE_DIR="${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(nam_objects PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(nam_objects SYSTEM PUBLIC ${NAM_VOLK_DIR} ${NAM_SPIRV_HEADERS})
target_link_libraries(nam_objects PUBLIC ${CMAKE_DL_LIBS} Threads::Threads m)

# The archive holds one object in which only nam_* is global, so that nothing clashes with a program's own names or
# with a Vulkan loader that it links.
add_custom_command(OUTPUT libnam.o BYPRODUCTS merged.o DEPENDS nam_objects $<TARGET_OBJECTS:nam_objects>
                   COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:nam_objects> -o merged.o
                   COMMAND ${CMAKE_OBJCOPY} --localize-hidden merged.o libnam.o
                   COMMAND_EXPAND_LISTS VERBATIM)
add_library(nam STATIC ${CMAKE_CURRENT_BINARY_DIR}/libnam.o)

# Never unloaded: the driver's threads and the open devices outlive a library that used it.
add_library(nam_shared SHARED $<TARGET_OBJECTS:nam_objects>)
target_link_options(nam_shared PRIVATE LINKER:-z,nodelete)

foreach(library nam nam_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME nam LINKER_LANGUAGE C
                        ARCHIVE_OUTPUT_DIRECTORY ${NAM_LIB_DIR} LIBRARY_OUTPUT_DIRECTORY ${NAM_LIB_DIR})
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # For nam/module.h, whose own path does not lead to namcc in a build tree.
  target_compile_definitions(${library} INTERFACE $<BUILD_INTERFACE:NAM_HOME_="${PROJECT_BINARY_DIR}">)
  target_link_libraries(${library} PRIVATE ${CMAKE_DL_LIBS} Threads::Threads m)
endforeach()
