# CUDA's modules, if there is an nvcc: the twins and a static CUDA runtime. Plain commands build them, because enabling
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

# Links `cuda_objects` as bin/`module`.so, for the target `group`, and empties that list.
function(link_cuda group name module)
  cmake_path(GET module PARENT_PATH folder)
  add_custom_command(
    OUTPUT ${bin}/${module}.so
    COMMAND ${CMAKE_COMMAND} -E make_directory ${bin}/${folder}
    COMMAND ${NAM_NVCC} -arch=${architecture} -shared -cudart static -Xlinker -s ${cuda_objects} -o ${bin}/${module}.so
    DEPENDS ${cuda_objects}
    VERBATIM)
  add_custom_target(${group}_${name} DEPENDS ${bin}/${module}.so)
  add_dependencies(${group}_peers ${group}_${name})
  set(cuda_objects "" PARENT_SCOPE)
endfunction()

compile_cuda(peer peers/cuda.cu)
foreach(name ${kernels} dispatch library memory)
  compile_cuda(${name} workloads/${name}.cu -fmad=false)
endforeach()
foreach(name ${fast_kernels})
  compile_cuda(${name}_fast workloads/${name}.cu --use_fast_math -DBENCH_FAST)
endforeach()
link_cuda(bench cuda peers/cuda)

# Diagnostic 177 is for the functions that only Nam's build of a kernel calls.
set(suite_flags -std=c++17 -I${CMAKE_CURRENT_BINARY_DIR} -diag-suppress=177)
compile_cuda(suite_peer peers/cuda.cu -DPEER_NAME="CUDA" -DPEER_FUSES=true -DSTACK_BYTES=4096)
compile_cuda(suite suite/twins.cu ${suite_flags})
compile_cuda(suite_fast suite/twins.cu ${suite_flags} --use_fast_math -DBENCH_FAST)
link_cuda(suite cuda suite-peers/cuda)

compile_cuda(suite_unfused_peer peers/cuda.cu -DPEER_NAME="-fmad=false" -DPEER_FUSES=false -DSTACK_BYTES=4096)
compile_cuda(suite_unfused suite/twins.cu ${suite_flags} -fmad=false)
link_cuda(suite cuda_unfused suite-peers/cuda_unfused)
