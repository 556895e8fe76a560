# Finds the LLVM that namcc is built on. -DNAM_LLVM_CONFIG=llvm-config-22, or a path, chooses another.
find_program(NAM_LLVM_CONFIG NAMES llvm-config-19 llvm-config-22 llvm-config REQUIRED)

foreach(query bindir includedir libdir version)
  string(TOUPPER ${query} name)
  execute_process(COMMAND ${NAM_LLVM_CONFIG} --${query} OUTPUT_VARIABLE NAM_LLVM_${name} RESULT_VARIABLE failure
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(failure)
    message(FATAL_ERROR "Cannot run ${NAM_LLVM_CONFIG}. Install that LLVM, or choose another with -DNAM_LLVM_CONFIG.")
  endif()
endforeach()
string(REGEX MATCH "^[0-9]+" NAM_LLVM_MAJOR ${NAM_LLVM_VERSION})
if(NAM_LLVM_MAJOR LESS 19)
  message(FATAL_ERROR "Nam needs LLVM 19 or 22; ${NAM_LLVM_CONFIG} is ${NAM_LLVM_VERSION}")
elseif(NOT NAM_LLVM_MAJOR MATCHES "^(19|22)$")
  message(WARNING "Nam is tested with LLVM 19 and 22; ${NAM_LLVM_CONFIG} is ${NAM_LLVM_VERSION}")
endif()

# A build folder that moves to another LLVM must not keep parts of the last one.
if(NAM_LLVM_FOUND_IN AND NOT NAM_LLVM_FOUND_IN STREQUAL NAM_LLVM_BINDIR)
  foreach(part CLANG LLVM_LINK LLVM_OPT LIBLLVM LIBCLANG LIBCLC LIBOMP)
    unset(NAM_${part} CACHE)
  endforeach()
endif()
set(NAM_LLVM_FOUND_IN ${NAM_LLVM_BINDIR} CACHE INTERNAL "")

find_program(NAM_CLANG clang HINTS ${NAM_LLVM_BINDIR} NO_DEFAULT_PATH REQUIRED)
find_program(NAM_LLVM_LINK llvm-link HINTS ${NAM_LLVM_BINDIR} NO_DEFAULT_PATH REQUIRED)
find_program(NAM_LLVM_OPT opt HINTS ${NAM_LLVM_BINDIR} NO_DEFAULT_PATH REQUIRED)
find_library(NAM_LIBLLVM NAMES LLVM-${NAM_LLVM_MAJOR} LLVM HINTS ${NAM_LLVM_LIBDIR} REQUIRED)
find_library(NAM_LIBCLANG NAMES clang clang-${NAM_LLVM_MAJOR} NAMES_PER_DIR HINTS ${NAM_LLVM_LIBDIR} REQUIRED)

execute_process(COMMAND ${NAM_CLANG} -dumpmachine OUTPUT_VARIABLE NAM_TRIPLE OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)

# LLVM reads the bitcode of its own version and of older ones, so any libclc that is no newer will do.
find_file(NAM_LIBCLC nvptx64--.bc HINTS ${NAM_LLVM_LIBDIR}/clc PATHS /usr/lib/clc /usr/lib64/clc /usr/share/clc REQUIRED)
