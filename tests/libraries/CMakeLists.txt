# Libraries from Debian's packages, as they come, run as nams and compared with direct calls.
foreach(name deflate dxt jsmn perlin png qoi rect_pack sprintf uthash xxhash)
  nam_device_test(library_${name} SOURCES ${name}.c)
endforeach()

# cglm's SSE code adds in another order than its plain C, which is what the device takes.
nam_device_test(library_cglm SOURCES cglm.c OPTIONS -U__SSE__ -U__SSE2__)
