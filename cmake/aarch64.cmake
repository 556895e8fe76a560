# A toolchain file for AArch64 on Debian and Ubuntu: clang with the cross C library, and qemu-user to run what it built.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
find_program(CMAKE_C_COMPILER NAMES clang-19 clang-22 clang REQUIRED)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
find_program(CMAKE_LINKER aarch64-linux-gnu-ld REQUIRED)
find_program(CMAKE_OBJCOPY aarch64-linux-gnu-objcopy REQUIRED)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
