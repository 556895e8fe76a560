# The C library of device code; other people's libraries are in ../libraries.
# The numerical tests are built once for float and once for double.
# MPFR is linked statically, so that the programs run on a machine without it.
find_library(NAM_MPFR libmpfr.a REQUIRED)
find_library(NAM_GMP libgmp.a REQUIRED)

foreach(bits 32 64)
  nam_host_test(library_emulated${bits} SOURCES emulated.c ${PROJECT_SOURCE_DIR}/src/device/math/exact.c LIBRARIES m)
  target_compile_options(library_emulated${bits} PRIVATE -ffp-contract=off)
  nam_device_test(library_exact${bits} SOURCES exact.c LIBRARIES m)
  nam_test_on_devices(library_corrected${bits} ${CMAKE_COMMAND} -E env NAM_DISABLE=exact-div
                      $<TARGET_FILE:library_exact${bits}>)
  nam_device_test(library_accuracy${bits} SOURCES accuracy.c LIBRARIES ${NAM_MPFR} ${NAM_GMP} m)
  nam_device_test(library_approximate${bits} SOURCES approximate.c LIBRARIES m)
  foreach(test emulated exact accuracy approximate)
    target_compile_definitions(library_${test}${bits} PRIVATE _GNU_SOURCE REAL_BITS=${bits})
    target_include_directories(library_${test}${bits} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  endforeach()
endforeach()

nam_device_test(library_subnormals SOURCES subnormals.c LIBRARIES m)
nam_device_test(library_bf16 SOURCES bf16.c OPTIONS -I${PROJECT_SOURCE_DIR}/tests)
nam_device_test(library_roots SOURCES roots.c LIBRARIES m)
nam_device_test(library_guards SOURCES guards.c LIBRARIES m)
nam_device_test(library_text SOURCES text.c OPTIONS -D_GNU_SOURCE)
nam_device_test(library_heap SOURCES heap.c OPTIONS -D_GNU_SOURCE)
nam_host_test(library_allocator SOURCES allocator.c LIBRARIES m Threads::Threads)
target_compile_options(library_allocator PRIVATE -O2 -Wno-unknown-pragmas)
nam_device_test(library_printing SOURCES printing.c)
nam_device_test(library_scanning SOURCES scanning.c)
nam_device_test(library_numerals SOURCES numerals.c LIBRARIES m)
