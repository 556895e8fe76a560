# peers/cuda.so, if there is an nvcc: the twins and a static CUDA runtime. Plain commands build it, because enabling
# CMake's CUDA language would slow every configuration down, and fail it on a toolkit that does not suit the compiler.
find_program(NAM_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT NAM_NVCC)
  return()
endif()

set(NAM_CUDA_ARCH "" CACHE STRING "The twins' architecture, as in sm_90; default: the first card's, else sm_90")
set(architecture ${NAM_CUDA_ARCH})
if(NOT architecture)
  set(architecture sm_90)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE card ERROR_QUIET)
  if(card MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture sm_${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  endif()
endif()

# -arch=sm_NN embeds both machine code and PTX.
list(TRANSFORM include_paths PREPEND -I OUTPUT_VARIABLE nvcc_flags)
list(APPEND nvcc_flags -O3 -arch=${architecture} -Xcompiler -fPIC)

# Compiles `source` with any further flags, and appends the object to `cuda_objects`.
function(compile_cuda name source)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${NAM_NVCC} ${nvcc_flags} ${ARGN} -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Building ${name} with nvcc"
    VERBATIM)
  set(cuda_objects ${cuda_objects} ${object} PARENT_SCOPE)
endfunction()

compile_cuda(peer peers/cuda.cu)
foreach(name ${kernels} dispatch library)
  compile_cuda(${name} workloads/${name}.cu -fmad=false)
endforeach()
foreach(name ${fast_kernels})
  compile_cuda(${name}_fast workloads/${name}.cu --use_fast_math -DBENCH_FAST)
endforeach()

add_custom_command(
  OUTPUT ${bin}/peers/cuda.so
  COMMAND ${CMAKE_COMMAND} -E make_directory ${bin}/peers
  COMMAND ${NAM_NVCC} -arch=${architecture} -shared -cudart static -Xlinker -s ${cuda_objects} -o ${bin}/peers/cuda.so
  DEPENDS ${cuda_objects}
  VERBATIM)
add_custom_target(bench_cuda DEPENDS ${bin}/peers/cuda.so)
add_dependencies(bench_peers bench_cuda)
