# device.bc: the C library that namcc links into device code, as one bitcode module for the host's triple.

# __NO_INLINE__ and __NO_CTYPE keep glibc's headers from defining what is defined here.
set(flags -std=gnu11 -O2 -Xclang -disable-llvm-passes -g0 -fno-builtin -fno-math-errno -ffp-contract=off
          -fno-stack-protector -fno-jump-tables -U_FORTIFY_SOURCE -D_GNU_SOURCE -D__NO_INLINE__ -D__NO_CTYPE
          -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include ${NAM_WARNINGS})

# Compiles `source` with any further flags, and appends the bitcode file to the list named `list`.
function(compile_bitcode list source suffix)
  string(REPLACE ${CMAKE_CURRENT_BINARY_DIR}/ "" name ${source}${suffix})
  string(MAKE_C_IDENTIFIER ${name} name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  cmake_path(ABSOLUTE_PATH source)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${NAM_CLANG} ${flags} ${ARGN} -MD -MF ${output}.d -emit-llvm -c ${source} -o ${output}
    DEPENDS ${source}
    DEPFILE ${output}.d
    VERBATIM)
  set(${list} ${${list}} ${output} PARENT_SCOPE)
endfunction()

file(GLOB plain_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} libc/*.c support/*.c)
foreach(source ${plain_sources})
  compile_bitcode(modules ${source} "")
endforeach()

add_executable(nam_write_messages write_messages.c)
target_compile_options(nam_write_messages PRIVATE ${NAM_WARNINGS})
set(messages ${CMAKE_CURRENT_BINARY_DIR}/messages.c)
add_custom_command(OUTPUT ${messages} COMMAND nam_write_messages ${messages} DEPENDS nam_write_messages VERBATIM)
compile_bitcode(modules ${messages} "")

# Each of these is compiled for float and for double (see math/real.h), so what only floats have lies in libc/.
file(GLOB math_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} math/*.c)
foreach(source ${math_sources})
  foreach(bits 32 64)
    compile_bitcode(modules ${source} ${bits} -DREAL_BITS=${bits})
  endforeach()
endforeach()

set(library ${NAM_LIB_DIR}/nam/device.bc)
add_custom_command(
  OUTPUT ${library}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${NAM_LIB_DIR}/nam
  COMMAND ${NAM_LLVM_LINK} ${modules} -o own.bc
  COMMAND ${NAM_LLVM_LINK} --only-needed --internalize --suppress-warnings own.bc ${NAM_LIBCLC} -S -o linked.ll
  COMMAND ${CMAKE_COMMAND} -DFILE=linked.ll -P ${CMAKE_CURRENT_SOURCE_DIR}/Retarget.cmake
  COMMAND ${NAM_LLVM_OPT} "-passes=default<O2>,function(scalarizer,early-cse,adce)" -disable-loop-unrolling
          -vectorize-loops=false -vectorize-slp=false -disable-vector-combine -replexitval=never linked.ll -o ${library}
  DEPENDS ${modules} ${NAM_LIBCLC} Retarget.cmake
  BYPRODUCTS own.bc linked.ll
  COMMENT "Linking the device library"
  VERBATIM)
add_custom_target(nam_device_library ALL DEPENDS ${library})
