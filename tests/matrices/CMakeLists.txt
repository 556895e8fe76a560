nam_device_test(matmul SOURCES matmul.c)
nam_device_test(fragments SOURCES fragments.c)
