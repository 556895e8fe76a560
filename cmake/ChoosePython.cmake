# Finds the Python that the package is built for. pip names its own. The tests take the first that has their packages,
# unless -DPython_EXECUTABLE names one, and go without the package if there is none.
if(SKBUILD)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  return()
endif()

foreach(candidate python3 /usr/bin/python3)
  if(NOT Python_EXECUTABLE)
    execute_process(COMMAND ${candidate} -c "import numpy, pytest, sys; print(sys.executable, end='')"
                    OUTPUT_VARIABLE found ERROR_QUIET)
    set(Python_EXECUTABLE "${found}" CACHE FILEPATH "The Python that runs the package's tests" FORCE)
  endif()
endforeach()
if(Python_EXECUTABLE)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
endif()
if(NOT Python_FOUND)
  message(NOTICE "Leaving out the Python package, whose tests need Python 3.11 or later, its headers, NumPy and pytest")
endif()
