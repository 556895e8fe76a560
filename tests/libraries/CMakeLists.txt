# Libraries from Debian's packages, as they come, run as nams and compared with direct calls.
foreach(name deflate dxt jsmn perlin qoi rect_pack sprintf uthash xxhash)
  nam_device_test(library_${name} SOURCES ${name}.c)
endforeach()

# stb_image writes the name of an unknown chunk into a static message.
nam_device_test(library_png SOURCES png.c OPTIONS --private-globals)

# cglm's SSE code adds in another order than its plain C, which is what the device takes.
nam_device_test(library_cglm SOURCES cglm.c OPTIONS -U__SSE__ -U__SSE2__)
