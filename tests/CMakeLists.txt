find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

include(${CMAKE_CURRENT_SOURCE_DIR}/support/Testing.cmake)

foreach(part acceptance runtime replay profiling collectives algorithms driver compiler fusion tuning
             library libraries cpu checked csmith examples docs install present mpi fuzz)
  add_subdirectory(${part})
endforeach()
