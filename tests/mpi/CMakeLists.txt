nam_device_test(mpi_parts SOURCES parts.c) # needs no MPI

find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND OR NOT MPIEXEC_EXECUTABLE)
  message(STATUS "Leaving out the tests that need MPI")
  return()
endif()

add_executable(mpi_halos)
target_compile_options(mpi_halos PRIVATE ${NAM_TEST_FLAGS})
target_link_libraries(mpi_halos PRIVATE nam_test_harness nam_test_runtime MPI::MPI_C)
nam_add_sources(mpi_halos halos.c)

# Open MPI may then run as root and with more ranks than cores, and keeps to shared memory. It leaks at exit.
set(mpiexec ${CMAKE_COMMAND} -E env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
            OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1
            OMPI_MCA_btl=self,vader ASAN_OPTIONS=detect_leaks=0 ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
nam_test_on_devices(mpi_halos ${mpiexec} 3 $<TARGET_FILE:mpi_halos>)
nam_test_on_devices(mpi_heat ${CMAKE_CURRENT_SOURCE_DIR}/heat.sh $<TARGET_FILE:example_heat> ${mpiexec})

set(NAM_TEST_DEVICES cpu)
nam_test_on_devices(mpi_listings ${mpiexec} 1 ${PROJECT_SOURCE_DIR}/tests/docs/listings.sh $<TARGET_FILE:namcc>
                    ${PROJECT_SOURCE_DIR}/docs/mpi.md)

# One mpiexec that exits may remove the temporary folder in which another is starting.
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES RESOURCE_LOCK mpi)
