cmake_minimum_required(VERSION 3.22)
project(Nam VERSION 0.2.0 DESCRIPTION "Plain C on any GPU" LANGUAGES C)

option(NAM_WERROR "Treat warnings as errors" OFF)
option(NAM_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(NAM_SANITIZE "Build namcc and the runtime of the tests with sanitizers" OFF)
option(NAM_INSTALL "Install Nam" ${PROJECT_IS_TOP_LEVEL})
set(NAM_NAMCC "" CACHE FILEPATH "When cross-compiling: a built namcc, with which only the runtime is then built")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2) # for Nam's own folders alone
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})

set(NAM_WARNINGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
if(NAM_WERROR)
  list(APPEND NAM_WARNINGS -Werror)
endif()

# The build tree has the layout of an installation, so that namcc finds its files in one way.
set(NAM_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(NAM_LIB_DIR ${PROJECT_BINARY_DIR}/lib)

include(cmake/NamSources.cmake)
include(cmake/Fingerprint.cmake)

if(CMAKE_CROSSCOMPILING AND NAM_NAMCC)
  include(cmake/CrossRuntime.cmake)
  return()
endif()

include(cmake/FindToolchain.cmake)

add_subdirectory(src/compiler)
add_subdirectory(src/device)
add_subdirectory(src/runtime)
add_subdirectory(src/algorithms)
add_subdirectory(src/openmp)
add_subdirectory(src/static)
add_subdirectory(src/tools)

# Before 1.0, each minor version may break built programs.
set_target_properties(nam_shared nam_openmp_shared PROPERTIES
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_custom_target(nam_product)
add_dependencies(nam_product namcc nam_device_library nam_cross_libraries nam nam_shared nam_static nam_openmp
                 nam_openmp_shared nam-info)

# A project that fetches Nam uses the same names as one that finds it.
add_executable(Nam::namcc ALIAS namcc)
add_library(Nam::nam ALIAS nam)
add_library(Nam::nam_shared ALIAS nam_shared)
add_library(Nam::nam_openmp ALIAS nam_openmp)
add_library(Nam::nam_openmp_shared ALIAS nam_openmp_shared)

if(SKBUILD OR NAM_BUILD_TESTS)
  include(cmake/ChoosePython.cmake)
  if(Python_FOUND)
    add_subdirectory(python)
  endif()
endif()

if(NAM_INSTALL)
  include(cmake/Install.cmake)
endif()

if(NAM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
