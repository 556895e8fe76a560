# device.bc: the C library that namcc links into device code, as one bitcode module for each target.

# __NO_INLINE__ and __NO_CTYPE keep glibc's headers from defining what is defined here.
set(flags -std=gnu11 -O2 -Xclang -disable-llvm-passes -g0 -fno-builtin -fno-math-errno -ffp-contract=off
          -fno-stack-protector -fno-jump-tables -U_FORTIFY_SOURCE -D_GNU_SOURCE -D__NO_INLINE__ -D__NO_CTYPE
          -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include ${NAM_WARNINGS})

add_executable(nam_write_messages write_messages.c)
target_compile_options(nam_write_messages PRIVATE ${NAM_WARNINGS})
set(messages ${CMAKE_CURRENT_BINARY_DIR}/messages.c)
add_custom_command(OUTPUT ${messages} COMMAND nam_write_messages ${messages} DEPENDS nam_write_messages VERBATIM)
add_custom_target(nam_messages DEPENDS ${messages})

file(GLOB plain_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} libc/*.c support/*.c)
# Each of these is compiled for float and for double (see math/real.h), so what only floats have lies in libc/.
file(GLOB math_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} math/*.c)

# Compiles `source` into `folder` with any further flags, and appends the bitcode file to `modules`.
function(compile_bitcode folder source suffix)
  string(REPLACE ${CMAKE_CURRENT_BINARY_DIR}/ "" name ${source}${suffix})
  string(MAKE_C_IDENTIFIER ${name} name)
  set(output ${folder}/${name}.bc)
  cmake_path(ABSOLUTE_PATH source)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${NAM_CLANG} ${flags} ${ARGN} -MD -MF ${output}.d -emit-llvm -c ${source} -o ${output}
    DEPENDS ${source}
    DEPFILE ${output}.d
    VERBATIM)
  set(modules ${modules} ${output} PARENT_SCOPE)
endfunction()

# The target `name` builds `library` for `triple`, with any further flags.
function(add_device_library name library triple)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${triple})
  cmake_path(GET library PARENT_PATH home)
  file(MAKE_DIRECTORY ${folder})
  list(APPEND flags --target=${triple} ${ARGN})
  set(modules "")
  foreach(source ${plain_sources} ${messages})
    compile_bitcode(${folder} ${source} "")
  endforeach()
  foreach(source ${math_sources})
    foreach(bits 32 64)
      compile_bitcode(${folder} ${source} ${bits} -DREAL_BITS=${bits})
    endforeach()
  endforeach()
  add_custom_command(
    OUTPUT ${library}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${home}
    COMMAND ${NAM_LLVM_LINK} ${modules} -o own.bc
    COMMAND ${NAM_LLVM_LINK} --only-needed --internalize --suppress-warnings own.bc ${NAM_LIBCLC} -S -o linked.ll
    COMMAND ${CMAKE_COMMAND} -DFILE=linked.ll -P ${CMAKE_CURRENT_SOURCE_DIR}/Retarget.cmake
    COMMAND ${NAM_LLVM_OPT} "-passes=default<O2>,function(scalarizer,early-cse,adce)" -disable-loop-unrolling
            -vectorize-loops=false -vectorize-slp=false -disable-vector-combine -replexitval=never linked.ll
            -o ${library}
    DEPENDS ${modules} ${NAM_LIBCLC} Retarget.cmake
    BYPRODUCTS ${folder}/own.bc ${folder}/linked.ll
    WORKING_DIRECTORY ${folder}
    COMMENT "Linking the device library for ${triple}"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${library})
  add_dependencies(${name} nam_messages)
endfunction()

add_device_library(nam_device_library ${NAM_LIB_DIR}/nam/device.bc ${NAM_TRIPLE})

# Another target needs only the headers of its C library. It numbers its errors as the host does.
add_custom_target(nam_cross_libraries)
foreach(processor aarch64 x86_64)
  set(triple ${processor}-linux-gnu)
  file(GLOB found CONFIGURE_DEPENDS /usr/${triple}/include/stdio.h)
  if(found AND NOT NAM_TRIPLE MATCHES "^${processor}-")
    add_device_library(nam_device_library_${processor} ${NAM_LIB_DIR}/nam/${triple}/device.bc ${triple}
                       -nostdlibinc -idirafter /usr/${triple}/include)
    add_dependencies(nam_cross_libraries nam_device_library_${processor})
  endif()
endforeach()

# openmp.bc: what `target` regions need beside that. Only they link it.
function(add_openmp_library)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/openmp)
  file(MAKE_DIRECTORY ${folder})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} openmp/*.c)
  set(modules "")
  foreach(source ${sources})
    compile_bitcode(${folder} ${source} "")
  endforeach()
  add_custom_command(
    OUTPUT ${NAM_LIB_DIR}/nam/openmp.bc
    COMMAND ${NAM_LLVM_LINK} ${modules} -o ${folder}/linked.bc
    COMMAND ${NAM_LLVM_OPT} "-passes=always-inline,function(sroa,early-cse,simplifycfg)" ${folder}/linked.bc
            -o ${NAM_LIB_DIR}/nam/openmp.bc
    DEPENDS ${modules}
    BYPRODUCTS ${folder}/linked.bc
    COMMENT "Linking the device library for OpenMP"
    VERBATIM)
endfunction()
add_openmp_library()
add_custom_target(nam_openmp_device_library DEPENDS ${NAM_LIB_DIR}/nam/openmp.bc)
add_dependencies(nam_device_library nam_openmp_device_library)

# What namcc adds to its own readings of a source.
foreach(file features.h unsanitized.txt)
  configure_file(overlay/${file} ${NAM_LIB_DIR}/nam/overlay/${file} COPYONLY)
endforeach()
