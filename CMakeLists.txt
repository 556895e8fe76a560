cmake_minimum_required(VERSION 3.22)
project(Nam VERSION 0.1.0 DESCRIPTION "Plain C on any GPU" LANGUAGES C)

option(NAM_WERROR "Treat warnings as errors" OFF)
option(NAM_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(NAM_WARNINGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
if(NAM_WERROR)
  list(APPEND NAM_WARNINGS -Werror)
endif()

# The build tree has the layout of an installation, so that namcc finds its files in one way.
set(NAM_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(NAM_LIB_DIR ${PROJECT_BINARY_DIR}/lib)

include(cmake/FindToolchain.cmake)
include(cmake/NamSources.cmake OPTIONAL)

set(parts src/compiler src/device src/runtime)
if(NAM_BUILD_TESTS)
  enable_testing()
  list(APPEND parts examples bench tests)
endif()
foreach(part ${parts})
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
