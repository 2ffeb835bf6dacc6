pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_platform(fake fake/cells.c fake/core.c fake/gemm.c fake/platform.c fake/script.c fake/table.c
             fake/telemetry.c)
target_link_libraries(platform-fake PRIVATE gpuvet-cpu)
add_subdirectory(conformance)
add_subdirectory(management)
add_subdirectory(external)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gpuvet-cpu PkgConfig::CMOCKA)
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()
target_sources(test_model_programs PRIVATE ${CONFORMANCE_DIR}/cases/model/program.c)

if(TARGET platform-nvidia)
  find_cuda()
  if(EXISTS ${CUDA_INCLUDE_DIR}/cuda_occupancy.h)
    add_executable(occupancy_against_cuda unit/occupancy_against_cuda.c)
    target_include_directories(occupancy_against_cuda SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
    target_link_libraries(occupancy_against_cuda PRIVATE gpuvet-base PkgConfig::CMOCKA)
    add_test(NAME unit/occupancy_against_cuda COMMAND occupancy_against_cuda)
  endif()
endif()

# The system's Python is the one that the distribution's jsonschema package serves.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB program_tests CONFIGURE_DEPENDS program/test_*.py)
foreach(source IN LISTS program_tests)
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME program/${name} COMMAND ${TEST_PYTHON} -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/program)
  set_tests_properties(program/${name} PROPERTIES ENVIRONMENT GPUVET=$<TARGET_FILE:gpuvet>)
endforeach()

if(TARGET platform-amd)
  find_kernel_clang(amd_clang ${AMD_KERNEL_FLAGS} -mcpu=gfx90a -mcode-object-version=5)
  set_property(TEST program/test_arch program/test_code_objects APPEND
               PROPERTY ENVIRONMENT GPUVET_AMD_CLANG=${amd_clang})
  add_subdirectory(amd)
endif()
