find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

include(${CMAKE_CURRENT_SOURCE_DIR}/support/Testing.cmake)

# A cross build has no examples, and none of the libraries that the other parts need.
set(parts acceptance runtime replay profiling collectives algorithms matrices driver compiler fusion tuning forms library cpu)
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND parts passes libraries checked csmith examples chat docs install present mpi fuzz growth portability
                    modules python openmp)
endif()
foreach(part ${parts})
  add_subdirectory(${part})
endforeach()
