# The algorithms are nams, so namcc builds them. Each object is a member of libnam.a, which a program links only if it
# needs it.
set(objects "")

# Compiles `source` with any further flags, and leaves only nam_* global.
function(compile_algorithm name source)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND namcc --no-source -std=gnu11 -O2 -fPIC -fvisibility=hidden ${NAM_WARNINGS} ${ARGN} -MD -MF ${object}.d -c
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=nam_* --remove-section=.group ${object}
    DEPENDS ${source} namcc nam_device_library ${NAM_LIB_DIR}/nam/device.bc
    DEPFILE ${object}.d
    COMMENT "Building ${name} with namcc"
    VERBATIM)
  set(objects ${objects} ${object} PARENT_SCOPE)
endfunction()

foreach(number u32 u64 f32 f64)
  compile_algorithm(numbers_${number} numbers.c -DNUMBER=${number})
endforeach()
foreach(bits 32 64)
  compile_algorithm(radix_${bits} radix.c -DKEY_BITS=${bits})
  compile_algorithm(extremes_${bits} extremes.c -DBITS=${bits})
  compile_algorithm(single_pass_${bits} single_pass.c -DBITS=${bits})
endforeach()
foreach(name reduce_and_scan compact histogram sort)
  compile_algorithm(${name} ${name}.c)
endforeach()

# The products are blocked by hand, so namcc's other forms of most would only add to their size.
function(compile_product name source)
  set(unwanted plan_coarsening)
  if(NOT source MATCHES "^(plain|dots)$")
    set(unwanted ${unwanted},narrow_addresses)
  endif()
  compile_algorithm(matmul_${name} matmul/${source}.c --disable-passes=${unwanted} -I${PROJECT_SOURCE_DIR}/src ${ARGN})
  set(objects ${objects} PARENT_SCOPE)
endfunction()

foreach(name any_kind describe plan)
  compile_product(${name} ${name})
endforeach()
foreach(kind f32 mixed f64 i8)
  foreach(name kind plain columns dots blocked cpu_columns cpu_dots panels)
    compile_product(${name}_${kind} ${name} -DKIND=${kind})
  endforeach()
endforeach()
foreach(kind f32 mixed f64)
  compile_product(packed_${kind} packed -DKIND=${kind})
endforeach()
foreach(type _Float16 nam_bf16 int8_t)
  foreach(side 64 128)
    compile_product(units_${type}_${side} units -DT=${type} -DSIDE=${side})
  endforeach()
endforeach()
foreach(type uint8_t uint16_t)
  compile_product(copy_${type} copy -DT=${type})
endforeach()

add_custom_target(nam_algorithms DEPENDS ${objects})
foreach(library nam nam_shared)
  target_sources(${library} PRIVATE ${objects})
  add_dependencies(${library} nam_algorithms)
endforeach()
