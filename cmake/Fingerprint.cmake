# Sets NAM_FINGERPRINT_SOURCE to a generated file that defines nam_abi_fingerprint, for namcc and libnam to link. It is a
# hash of the release and of the declarations that the two share, so no change to those needs a number raised by hand.
file(GLOB shared_headers ${PROJECT_SOURCE_DIR}/src/abi/*.h ${PROJECT_SOURCE_DIR}/include/nam/flow.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shared_headers})

math(EXPR release "32 * ${PROJECT_VERSION_MAJOR} + ${PROJECT_VERSION_MINOR}")
set(declarations ${release})
foreach(header ${shared_headers})
  file(READ ${header} text)
  string(REGEX REPLACE "/\\*[^*]*\\*+([^*/][^*]*\\*+)*/|[ \n]+" "" text "${text}") # comments and layout do not count
  string(APPEND declarations "${text}")
endforeach()
string(SHA256 hash "${declarations}")
string(SUBSTRING ${hash} 0 8 hash)

set(NAM_FINGERPRINT_SOURCE ${PROJECT_BINARY_DIR}/fingerprint.c)
file(CONFIGURE OUTPUT ${NAM_FINGERPRINT_SOURCE} @ONLY CONTENT [[
#include "abi/descriptor.h"
#include "nam/base.h"

_Static_assert(NAM_RELEASE_ == @release@, "include/nam/base.h and CMakeLists.txt name different releases");

const uint32_t nam_abi_fingerprint = 0x@hash@;
]])
