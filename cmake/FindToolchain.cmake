# Finds the LLVM that namcc is built on. -DNAM_LLVM_CONFIG=/path/to/llvm-config chooses another.
find_program(NAM_LLVM_CONFIG NAMES llvm-config-19 llvm-config-22 llvm-config REQUIRED)

foreach(query bindir includedir libdir version)
  string(TOUPPER ${query} name)
  execute_process(COMMAND ${NAM_LLVM_CONFIG} --${query} OUTPUT_VARIABLE NAM_LLVM_${name}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" NAM_LLVM_MAJOR ${NAM_LLVM_VERSION})
if(NAM_LLVM_MAJOR LESS 19)
  message(FATAL_ERROR "Nam needs LLVM 19 or later; ${NAM_LLVM_CONFIG} is ${NAM_LLVM_VERSION}")
endif()

find_program(NAM_CLANG clang HINTS ${NAM_LLVM_BINDIR} NO_DEFAULT_PATH REQUIRED)
find_library(NAM_LIBLLVM NAMES LLVM-${NAM_LLVM_MAJOR} LLVM HINTS ${NAM_LLVM_LIBDIR} REQUIRED)
find_library(NAM_LIBCLANG NAMES clang clang-${NAM_LLVM_MAJOR} HINTS ${NAM_LLVM_LIBDIR} REQUIRED)
