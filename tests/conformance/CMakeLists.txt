# The suite of --platform fake: the real harness, with cases that misbehave on purpose.
add_conformance_plugin(fake runtime.c cases/harness/not_passing.c cases/harness/partners.c
                       cases/harness/passing.c)

# What the sabotage script is tried on. The plain build of it is for the warnings and the lint.
add_library(toy-cases OBJECT cases/toy/counter.c)
target_include_directories(toy-cases PRIVATE .)
target_link_libraries(toy-cases PRIVATE conformance-harness)
add_sabotage_plugin(fake /cases/ ${CMAKE_CURRENT_SOURCE_DIR}/cases/toy/counter.c runtime.c)
target_include_directories(sabotage-fake PRIVATE .)
set_target_properties(sabotage-fake sabotage-runner PROPERTIES EXCLUDE_FROM_ALL OFF)

# A runtime that does nothing, on which no real case may pass.
if(TARGET conformance-amd)
  find_rocm()
  string(REGEX MATCH "^[0-9]+" hip_major ${ROCM_RELEASE})
  set(idle_calls ${PROJECT_BINARY_DIR}/idle-hip/calls.c)
  add_custom_command(OUTPUT ${idle_calls}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOUTPUT=${idle_calls}
            "-DPLUGINS=$<TARGET_FILE:conformance-amd>;$<TARGET_FILE:platform-amd>"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/IdleCalls.cmake
    DEPENDS conformance-amd platform-amd IdleCalls.cmake VERBATIM)
  add_library(idle-hip MODULE idle_hip.c ${idle_calls})
  target_compile_definitions(idle-hip PRIVATE __HIP_PLATFORM_AMD__)
  target_include_directories(idle-hip SYSTEM PRIVATE ${ROCM_INCLUDE_DIR})
  target_link_libraries(idle-hip PRIVATE PkgConfig::GLIB)
  set_target_properties(idle-hip PROPERTIES PREFIX "" SUFFIX "" C_VISIBILITY_PRESET default
    OUTPUT_NAME libamdhip64.so.${hip_major} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/idle-hip)
  # It is the run-time compiler too, whose linker wants the runtime by its plain name.
  add_custom_command(TARGET idle-hip POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink libamdhip64.so.${hip_major} libhiprtc.so.${hip_major}
    COMMAND ${CMAKE_COMMAND} -E create_symlink libamdhip64.so.${hip_major} libamdhip64.so
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/idle-hip VERBATIM)
endif()
