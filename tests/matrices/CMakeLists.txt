nam_device_test(matmul SOURCES matmul.c)
nam_device_test(fragments SOURCES fragments.c)
nam_device_test(small_types SOURCES small_types.c)
