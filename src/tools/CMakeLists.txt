# It links the runtime's objects, since it shows more of a device than programs need to know.
add_executable(nam-info info.c cards.c)
set_target_properties(nam-info PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${NAM_BIN_DIR})
target_compile_options(nam-info PRIVATE ${NAM_WARNINGS})
target_link_libraries(nam-info PRIVATE nam_objects)
