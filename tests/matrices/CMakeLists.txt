nam_device_test(matmul SOURCES matmul.c)
