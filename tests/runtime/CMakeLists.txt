# Parts of the runtime that need no device.
foreach(part disk_cache float_modes grid handle heap print schedule)
  nam_host_test(runtime_${part} SOURCES unit/${part}.c LIBRARIES nam_objects)
endforeach()
