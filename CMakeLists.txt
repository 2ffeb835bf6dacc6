cmake_minimum_required(VERSION 3.22)
project(gpuvet VERSION 0.1.0 LANGUAGES C ASM
        DESCRIPTION "Tells whether a GPU and its software stack can be trusted")

include(CTest)
include(cmake/Flags.cmake)

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.72)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2)
pkg_check_modules(PCI REQUIRED IMPORTED_TARGET libpci)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)

# Device code: built by clang for each GPU plug-in, and by the host compiler for the CPU.
file(GLOB KERNEL_SOURCES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/kernels/*.c)
file(GLOB KERNEL_HEADERS CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/kernels/*.h)

# A platform is a plug-in that the program finds in plugins/ beside it, or in ../lib/gpuvet/.
function(add_platform name)
  add_library(platform-${name} MODULE ${ARGN})
  target_link_libraries(platform-${name} PRIVATE gpuvet-base)
  set_target_properties(platform-${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)
endfunction()

add_subdirectory(src)
include(cmake/GpuPlatforms.cmake)
include(cmake/Plots.cmake)
include(cmake/Sabotage.cmake)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
add_subdirectory(bench)
include(cmake/Package.cmake)
