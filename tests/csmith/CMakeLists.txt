# A few programs that end within the loop cap of Debian's lavapipe. `make csmith` runs more.
nam_test_on_devices(csmith env RUN_SECONDS=400 ${CMAKE_CURRENT_SOURCE_DIR}/sweep.sh -j 1 $<TARGET_FILE:namcc>
                    ${CMAKE_CURRENT_BINARY_DIR} 3,28,40)
nam_slow_on_lavapipe(csmith)
