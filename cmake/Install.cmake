# The installed tree and the Debian package. The tree can be moved: namcc, the CMake package and the pkg-config files
# all find the rest from where they lie. That fixes its folders as bin, include and lib on every system.
include(CMakePackageConfigHelpers)

set_target_properties(namcc-device PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON) # LLVM may lie outside the loader's path
install(TARGETS namcc nam nam_shared nam_openmp nam_openmp_shared EXPORT Nam
        RUNTIME DESTINATION bin ARCHIVE DESTINATION lib LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS nam-info RUNTIME DESTINATION bin)
install(TARGETS namcc-device RUNTIME DESTINATION lib/nam)
install(DIRECTORY ${NAM_LIB_DIR}/nam DESTINATION lib PATTERN namcc-device EXCLUDE)
install(DIRECTORY include DESTINATION .)
if(SKBUILD) # a wheel has no use for the rest
  return()
endif()
install(FILES docs/namcc.1 docs/nam-info.1 DESTINATION share/man/man1)
install(DIRECTORY docs examples DESTINATION share/doc/nam PATTERN *.1 EXCLUDE PATTERN CMakeLists.txt EXCLUDE)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/doc/nam)

write_basic_package_version_file(NamConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT Nam NAMESPACE Nam:: FILE NamTargets.cmake DESTINATION lib/cmake/Nam)
install(FILES cmake/NamConfig.cmake cmake/NamSources.cmake ${PROJECT_BINARY_DIR}/NamConfigVersion.cmake
        DESTINATION lib/cmake/Nam)

function(nam_install_pkg_config name libraries)
  configure_file(cmake/nam.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION lib/pkgconfig)
endfunction()
nam_install_pkg_config(nam "-l:libnam.a -lm -ldl -lpthread")
nam_install_pkg_config(nam-shared "-lnam -lm")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME namcc) # Debian's `nam` is a network animator
  set(CPACK_PACKAGE_CONTACT "The Nam project")
  set(CPACK_PACKAGE_DESCRIPTION "namcc compiles marked C functions for any Vulkan 1.3 GPU and for all CPU cores.
This package holds the compiler, the runtime, the headers and nam-info.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                  WORLD_READ WORLD_EXECUTE)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # dpkg-shlibdeps misses what namcc runs, what programs open at run time, and a libLLVM found through the run path.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${NAM_LLVM_MAJOR}, libllvm${NAM_LLVM_MAJOR}, binutils, libc6-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libomp-${NAM_LLVM_MAJOR}-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd")
  include(CPack)
endif()
