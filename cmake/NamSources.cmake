# nam_add_sources(<target> <file>... [OPTIONS <flag>...])
#
# Builds the files with namcc, with the target's include paths, definitions and compile options, and links the runtime.
# The target's other sources keep the project's own compiler. Shared libraries and modules get libnam.so, and so does a
# program with -shared-libnam among its OPTIONS. Whatever links the target does so through namcc, which finishes the nams
# that need other objects.
include_guard(GLOBAL)
cmake_policy(VERSION 3.22) # whatever the project asks for

set(_NAM_HEADER_PATTERN "\\.(h|inc|inl|def)$" CACHE INTERNAL "")

# A cross gcc has its target built in, and namcc must be told.
function(_nam_cross_flags language result)
  set(triple "${CMAKE_${language}_COMPILER_TARGET}")
  if(CMAKE_CROSSCOMPILING AND NOT triple)
    execute_process(COMMAND ${CMAKE_${language}_COMPILER} -dumpmachine OUTPUT_VARIABLE triple
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  set(text "")
  if(triple)
    string(APPEND text "--target=${triple}\n")
  endif()
  if(CMAKE_SYSROOT)
    string(APPEND text "--sysroot=${CMAKE_SYSROOT}\n")
  endif()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Writes the target's C flags one to a line, which spares them a shell's quoting, and lets $<COMPILE_LANGUAGE> work.
function(_nam_write_flags target language file)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
  list(JOIN flags "\n" text)
  foreach(config ${CMAKE_CONFIGURATION_TYPES} ${CMAKE_BUILD_TYPE})
    string(TOUPPER ${config} name)
    string(APPEND text "\n$<$<CONFIG:${config}>:SHELL:${CMAKE_C_FLAGS_${name}}>")
  endforeach()
  foreach(pair "-I;INCLUDE_DIRECTORIES" "-isystem;SYSTEM_INCLUDE_DIRECTORIES" "-D;COMPILE_DEFINITIONS"
               ";COMPILE_OPTIONS")
    string(REGEX MATCH "^(.*);(.*)$" pair "${pair}")
    set(values "$<TARGET_PROPERTY:${target},${CMAKE_MATCH_2}>")
    string(APPEND text "\n$<$<NOT:$<STREQUAL:${values},>>:${CMAKE_MATCH_1}$<JOIN:${values},\n${CMAKE_MATCH_1}>>")
  endforeach()
  set(standard "$<TARGET_PROPERTY:${target},C_STANDARD>")
  set(extensions "$<TARGET_PROPERTY:${target},C_EXTENSIONS>")
  set(dialect "$<IF:$<OR:$<STREQUAL:${extensions},>,$<BOOL:${extensions}>>,gnu,c>")
  set(visibility "$<TARGET_PROPERTY:${target},C_VISIBILITY_PRESET>")
  _nam_cross_flags(${language} cross)
  string(PREPEND text
         "-Wno-unknown-warning-option\n"
         "${cross}"
         "$<$<BOOL:${standard}>:-std=${dialect}${standard}>\n"
         "$<$<BOOL:${visibility}>:-fvisibility=${visibility}>\n"
         "$<$<BOOL:$<TARGET_PROPERTY:${target},POSITION_INDEPENDENT_CODE>>:-fPIC>\n")
  file(GENERATE OUTPUT ${file} CONTENT "${text}\n" CONDITION $<COMPILE_LANGUAGE:${language}> TARGET ${target})
endfunction()

# Sets properties, because target_link_libraries refuses to mix its two signatures on one target.
function(_nam_link_runtime target options)
  get_target_property(type ${target} TYPE)
  set(runtime nam)
  if(type MATCHES "^(SHARED|MODULE)_LIBRARY$" OR "-shared-libnam" IN_LIST options)
    set(runtime nam_shared)
  endif()
  if(NOT TARGET namcc)
    set(runtime Nam::${runtime})
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${runtime} m)
  if(type STREQUAL "STATIC_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:${runtime}> $<LINK_ONLY:m>)
  endif()
endfunction()

# The path of namcc, if a target has files from nam_add_sources or links a library that has. `visited` is in the caller's scope.
function(_nam_compiler_of target result)
  list(APPEND visited ${target})
  get_target_property(found ${target} _NAM_COMPILER)
  get_property(own TARGET ${target} PROPERTY LINK_LIBRARIES)
  get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*" names "${own};${passed_on}") # also within $<...>
  foreach(name ${names})
    if(NOT found AND TARGET ${name} AND NOT name IN_LIST visited)
      _nam_compiler_of(${name} found)
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
  set(visited ${visited} PARENT_SCOPE)
endfunction()

# No property of a library can change how its users link. So this goes through all targets, once they are complete.
function(_nam_link_through_namcc folder)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    set(visited "")
    set(compiler "")
    if(type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
      _nam_compiler_of(${target} compiler)
    endif()
    if(compiler)
      foreach(language C CXX)
        get_property(launcher TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER)
        set_property(TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER ${compiler} --link-with ${launcher})
      endforeach()
    endif()
  endforeach()
  get_property(folders DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(inner ${folders})
    _nam_link_through_namcc(${inner})
  endforeach()
endfunction()

# A launcher cannot be a generator expression before CMake 3.27.
function(_nam_note_compiler target compiler)
  get_target_property(is_imported ${compiler} IMPORTED)
  if(is_imported)
    get_target_property(path ${compiler} LOCATION)
  else()
    get_target_property(path ${compiler} RUNTIME_OUTPUT_DIRECTORY)
    string(APPEND path /namcc)
  endif()
  set_property(TARGET ${target} PROPERTY _NAM_COMPILER ${path})
  cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CANCEL_CALL _nam_link)
  cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} ID _nam_link CALL _nam_link_through_namcc ${CMAKE_SOURCE_DIR})
endfunction()

# compile_commands.json lists no custom commands, so the files also go into a library that is never built.
function(_nam_list_for_editors target files options)
  get_target_property(wanted ${target} EXPORT_COMPILE_COMMANDS)
  if(NOT wanted OR NOT CMAKE_C_COMPILER_LOADED OR NOT files)
    return()
  endif()
  string(MD5 hash "${files}")
  string(SUBSTRING ${hash} 0 8 hash)
  set(listed ${target}.listed-${hash})
  add_library(${listed} OBJECT EXCLUDE_FROM_ALL ${files})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET ${listed} PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
  endforeach()
  list(FILTER options INCLUDE REGEX "^-([DIUW].|std=|fopenmp)") # the rest may be namcc's own
  target_compile_options(${listed} PRIVATE ${options})
  set_target_properties(${listed} PROPERTIES LINKER_LANGUAGE C EXPORT_COMPILE_COMMANDS ON)
endfunction()

# CMake makes these before it compiles a target's own sources, but does not order its custom commands.
function(_nam_generated_headers target result)
  get_target_property(headers ${target} SOURCES)
  list(FILTER headers INCLUDE REGEX ${_NAM_HEADER_PATTERN})
  set(found "")
  foreach(header ${headers})
    get_source_file_property(is_generated ${header} GENERATED)
    if(is_generated)
      get_source_file_property(path ${header} LOCATION)
      list(APPEND found ${path})
    endif()
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# A custom command has a rule only for the targets of its own folder.
function(_nam_add_objects target objects)
  if(NOT objects)
    return()
  endif()
  target_sources(${target} PRIVATE ${objects})
  get_target_property(home ${target} BINARY_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    string(MD5 hash "${objects}")
    add_custom_target(${target}.nam-${hash} DEPENDS ${objects})
    add_dependencies(${target} ${target}.nam-${hash})
    set_source_files_properties(${objects} TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
  endif()
endfunction()

function(nam_add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(OBJECT|INTERFACE)_LIBRARY$")
    message(FATAL_ERROR "nam_add_sources: CMake would link no object of ${target}; make it a STATIC library")
  endif()
  set(sources ${arg_UNPARSED_ARGUMENTS})
  set(headers ${arg_UNPARSED_ARGUMENTS})
  list(FILTER sources EXCLUDE REGEX ${_NAM_HEADER_PATTERN})
  list(FILTER headers INCLUDE REGEX ${_NAM_HEADER_PATTERN})
  target_sources(${target} PRIVATE ${headers})
  _nam_generated_headers(${target} generated)

  if(TARGET namcc)
    set(compiler namcc)
    get_target_property(bin namcc RUNTIME_OUTPUT_DIRECTORY)
    cmake_path(GET bin PARENT_PATH root)
    set(tools namcc nam_device_library ${root}/lib/nam/device.bc)
  else()
    set(compiler Nam::namcc)
    set(tools $<TARGET_FILE:Nam::namcc> $<TARGET_FILE_DIR:Nam::namcc>/../lib/nam/device.bc)
  endif()

  set(language CXX)
  if(CMAKE_C_COMPILER_LOADED)
    set(language C)
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.nam)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    string(APPEND folder /$<CONFIG>)
  endif()
  _nam_write_flags(${target} ${language} ${folder}/flags.txt)

  set(objects "")
  foreach(file ${sources})
    cmake_path(ABSOLUTE_PATH file NORMALIZE OUTPUT_VARIABLE source)
    cmake_path(GET source FILENAME name)
    string(MD5 hash ${source})
    string(SUBSTRING ${hash} 0 8 hash)
    set(object ${folder}/${hash}-${name}.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${compiler} --cmake-flags=${folder}/flags.txt ${arg_OPTIONS} -MD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source} ${folder}/flags.txt ${tools} ${generated}
      DEPFILE ${object}.d
      COMMENT "Building ${name} with namcc"
      VERBATIM COMMAND_EXPAND_LISTS)
    if(NOT multi_config)
      # The language tells CMake how to link a target that has no other source.
      set_source_files_properties(${object} TARGET_DIRECTORY ${target}
                                  PROPERTIES EXTERNAL_OBJECT ON LANGUAGE ${language})
    endif()
    list(APPEND objects ${object})
  endforeach()
  _nam_add_objects(${target} "${objects}")
  _nam_link_runtime(${target} "${arg_OPTIONS}")
  _nam_note_compiler(${target} ${compiler})
  _nam_list_for_editors(${target} "${sources}" "${arg_OPTIONS}")
endfunction()
