# A user's project: nams in C, launched from C and from C++. -DNAM_URL and -DNAM_TAG fetch Nam in place of finding it.
cmake_minimum_required(VERSION 3.22)
project(Consumer C CXX)

if(NAM_URL)
  include(FetchContent)
  FetchContent_Declare(Nam GIT_REPOSITORY ${NAM_URL} GIT_TAG ${NAM_TAG})
  FetchContent_MakeAvailable(Nam)
else()
  find_package(Nam 0.1 REQUIRED)
endif()

add_library(gain STATIC)
nam_add_sources(gain gain.c OPTIONS -DOFFSET=0)
target_include_directories(gain PRIVATE settings)
target_compile_definitions(gain PRIVATE SIGN=1)

add_executable(from_cxx main.cpp)
target_compile_features(from_cxx PRIVATE cxx_std_17)
target_link_libraries(from_cxx PRIVATE gain Nam::nam)

add_library(gain_shared SHARED)
nam_add_sources(gain_shared gain.c)
target_include_directories(gain_shared PRIVATE settings)
target_compile_definitions(gain_shared PRIVATE SIGN=-1 OFFSET=0)

add_executable(from_c main.c)
target_link_libraries(from_c PRIVATE gain_shared Nam::nam_shared)

add_custom_target(version ALL COMMAND Nam::namcc --version > version.txt)
