# libnam-openmp, which namcc links under -fopenmp-targets=nam, ahead of libnam and libomp. Building it needs no libomp.
find_package(Threads REQUIRED)
find_library(NAM_LIBOMP omp HINTS ${NAM_LLVM_LIBDIR} PATH_SUFFIXES ${NAM_TRIPLE})

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/clocks\\.c$")
add_library(nam_openmp_objects OBJECT ${sources} ${NAM_FINGERPRINT_SOURCE})
add_library(nam_openmp_clocks OBJECT clocks.c)
foreach(objects nam_openmp_objects nam_openmp_clocks)
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                              INTERPROCEDURAL_OPTIMIZATION OFF)
  target_compile_options(${objects} PRIVATE ${NAM_WARNINGS} -fno-lto -fno-semantic-interposition)
  target_compile_definitions(${objects} PRIVATE _GNU_SOURCE)
  target_include_directories(${objects} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
endforeach()

# As in libnam.a, the internal names are made local.
add_custom_command(OUTPUT libnam-openmp.o BYPRODUCTS merged.o DEPENDS nam_openmp_objects $<TARGET_OBJECTS:nam_openmp_objects>
                   COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:nam_openmp_objects> -o merged.o
                   COMMAND ${CMAKE_OBJCOPY} --localize-hidden merged.o libnam-openmp.o
                   COMMAND_EXPAND_LISTS VERBATIM)
add_library(nam_openmp STATIC ${CMAKE_CURRENT_BINARY_DIR}/libnam-openmp.o $<TARGET_OBJECTS:nam_openmp_clocks>)
target_link_libraries(nam_openmp PUBLIC nam)

add_library(nam_openmp_shared SHARED $<TARGET_OBJECTS:nam_openmp_objects> $<TARGET_OBJECTS:nam_openmp_clocks>)
target_link_libraries(nam_openmp_shared PUBLIC nam_shared PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(nam_openmp_shared PRIVATE LINKER:-z,nodelete)
set_target_properties(nam_openmp_shared PROPERTIES INSTALL_RPATH $ORIGIN BUILD_RPATH_USE_ORIGIN ON)

foreach(library nam_openmp nam_openmp_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME nam-openmp LINKER_LANGUAGE C
                        ARCHIVE_OUTPUT_DIRECTORY ${NAM_LIB_DIR} LIBRARY_OUTPUT_DIRECTORY ${NAM_LIB_DIR})
  if(NAM_LIBOMP)
    target_link_libraries(${library} INTERFACE ${NAM_LIBOMP} atomic)
  endif()
  target_link_options(${library} PUBLIC LINKER:-u,__tgt_target_kernel
                      LINKER:--wrap=clock_gettime,--wrap=gettimeofday,--wrap=timespec_get,--wrap=clock,--wrap=time
                      LINKER:--wrap=MPI_Wtime)
endforeach()
