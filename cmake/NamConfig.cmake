# find_package(Nam) gives Nam::namcc, Nam::nam, Nam::nam_shared, the two for OpenMP, and nam_add_sources.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/NamTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/NamSources.cmake)
