foreach(program arguments errors space)
  nam_device_test(acceptance_${program} SOURCES ${program}.c)
endforeach()
