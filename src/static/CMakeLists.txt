# libnam-static.a, which namcc links under -static: libnam.a with no_loader.c in place of dlopen.
add_library(nam_no_loader OBJECT no_loader.c)
set_target_properties(nam_no_loader PROPERTIES POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(nam_no_loader PRIVATE ${NAM_WARNINGS} -fno-lto)
target_include_directories(nam_no_loader PRIVATE ${PROJECT_SOURCE_DIR}/src)

set(archive ${NAM_LIB_DIR}/nam/libnam-static.a)
add_custom_command(
  OUTPUT ${archive}
  COMMAND ${CMAKE_OBJCOPY} --redefine-sym dlopen=nam_no_dlopen_ $<TARGET_FILE:nam> ${archive}
  COMMAND ${CMAKE_AR} rs ${archive} $<TARGET_OBJECTS:nam_no_loader>
  DEPENDS nam nam_no_loader $<TARGET_OBJECTS:nam_no_loader>
  VERBATIM)
add_custom_target(nam_static ALL DEPENDS ${archive})
