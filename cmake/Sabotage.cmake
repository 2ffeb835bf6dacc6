# The target `sabotage`: conformance plug-ins whose runtime calls can lie, for bench/sabotage.py.
# It is outside the default build, and nothing of it is installed.

set(SABOTAGE_DIR ${PROJECT_SOURCE_DIR}/bench/sabotage)

add_executable(sabotage-runner EXCLUDE_FROM_ALL ${SABOTAGE_DIR}/runner.c
  ${PROJECT_SOURCE_DIR}/src/base/installed.c ${CONFORMANCE_DIR}/partner.c
  ${PROJECT_SOURCE_DIR}/src/platform/loader.c)
target_link_libraries(sabotage-runner PRIVATE gpuvet-base PkgConfig::JANSSON)
add_custom_target(sabotage DEPENDS sabotage-runner)

add_library(sabotage-lies OBJECT EXCLUDE_FROM_ALL ${SABOTAGE_DIR}/lies.c)
target_include_directories(sabotage-lies PUBLIC ${SABOTAGE_DIR})
target_link_libraries(sabotage-lies PUBLIC gpuvet-base)
target_link_options(sabotage-lies INTERFACE LINKER:--wrap=backend_enter)

# Makes plugins/sabotage-<platform>.so from the remaining arguments. Files that match the pattern
# <hooked> are compiled from copies that have a hook round each runtime call.
function(add_sabotage_plugin platform hooked)
  set(copies ${PROJECT_BINARY_DIR}/sabotage/${platform})
  set(originals ${ARGN})
  set(others ${ARGN})
  list(FILTER originals INCLUDE REGEX ${hooked})
  list(FILTER others EXCLUDE REGEX ${hooked})
  string(REPLACE ${PROJECT_SOURCE_DIR}/ ${copies}/ rewritten "${originals}")
  add_custom_command(OUTPUT ${rewritten}
    COMMAND python3 ${SABOTAGE_DIR}/rewrite.py ${PROJECT_SOURCE_DIR} ${copies} ${originals}
    DEPENDS ${SABOTAGE_DIR}/rewrite.py ${originals}
    COMMENT "Hooking the runtime calls of the ${platform} cases" VERBATIM)
  add_library(sabotage-${platform} MODULE EXCLUDE_FROM_ALL ${rewritten} ${others})
  target_include_directories(sabotage-${platform} BEFORE PRIVATE ${copies}/src)
  target_link_libraries(sabotage-${platform} PRIVATE conformance-harness sabotage-lies)
  # The originals get the warnings. A hook's block must not end the life of a compound literal.
  target_compile_options(sabotage-${platform} PRIVATE -w -Wno-int-conversion -g0
    "$<IF:$<C_COMPILER_ID:GNU>,-fstack-reuse=none;-fno-sanitize-address-use-after-scope,-O0>")
  set_target_properties(sabotage-${platform} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)
endfunction()

function(add_gpu_sabotage_plugin platform)
  set(original conformance-${platform})
  get_target_property(sources ${original} SOURCES)
  file(GLOB headers CONFIGURE_DEPENDS ${CONFORMANCE_DIR}/gpu/*.h ${CONFORMANCE_DIR}/cases/*/*.h)
  # A gate's kernel is safe after any lie.
  list(REMOVE_ITEM sources ${CONFORMANCE_DIR}/gpu/gates.c)
  add_sabotage_plugin(${platform} "/conformance/(cases/[^/]+|gpu)/[^/]+$" ${sources} ${headers})
  target_sources(sabotage-${platform} PRIVATE ${CONFORMANCE_DIR}/gpu/gates.c)
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES LINK_OPTIONS)
    get_property(values TARGET ${original} PROPERTY ${property})
    set_property(TARGET sabotage-${platform} APPEND PROPERTY ${property} ${values})
  endforeach()
  # The original builds the kernels that both embed.
  add_dependencies(sabotage-${platform} ${original} platform-${platform} sabotage-runner)
  add_dependencies(sabotage sabotage-${platform})
endfunction()

foreach(platform nvidia amd)
  if(TARGET conformance-${platform})
    add_gpu_sabotage_plugin(${platform})
  endif()
endforeach()
