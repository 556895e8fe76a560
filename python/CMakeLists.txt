# The package `nam`. The build tree gets one in build/python, which uses that tree's namcc and libnam. A wheel holds a
# whole installation inside the package; see pyproject.toml.
set(package ${PROJECT_BINARY_DIR}/python/nam)

file(GLOB sources CONFIGURE_DEPENDS core/*.c)
add_library(nam_python MODULE ${sources})
set_target_properties(nam_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so C_VISIBILITY_PRESET hidden
                                            LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)
target_compile_options(nam_python PRIVATE ${NAM_WARNINGS} -Wno-unused-parameter) # Python fixes the prototypes
target_link_libraries(nam_python PRIVATE nam_shared Python::Module)
add_dependencies(nam_python nam_product)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/nam nam/*.py nam/*.pyi nam/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file ${files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/nam/${file} ${package}/${file} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS nam_python LIBRARY DESTINATION .)
endif()
