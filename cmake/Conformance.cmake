# The conformance plug-ins: the cases of `gpuvet test`, built once for each GPU platform.

set(CONFORMANCE_DIR ${PROJECT_SOURCE_DIR}/src/conformance)

# A case's file is named from the project's root, wherever that was.
add_library(conformance-harness OBJECT
  ${CONFORMANCE_DIR}/harness/checks.c
  ${CONFORMANCE_DIR}/harness/partner.c
  ${CONFORMANCE_DIR}/harness/registry.c
  ${CONFORMANCE_DIR}/harness/resources.c
  ${CONFORMANCE_DIR}/harness/run.c
  ${CONFORMANCE_DIR}/harness/threads.c)
target_compile_options(conformance-harness PUBLIC -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
target_link_libraries(conformance-harness PUBLIC gpuvet-base PkgConfig::JANSSON Threads::Threads)

function(add_conformance_plugin platform)
  add_library(conformance-${platform} MODULE ${ARGN})
  target_link_libraries(conformance-${platform} PRIVATE conformance-harness)
  set_target_properties(conformance-${platform} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)
endfunction()

function(add_gpu_conformance_plugin platform)
  file(GLOB sources CONFIGURE_DEPENDS ${CONFORMANCE_DIR}/gpu/*.c ${CONFORMANCE_DIR}/${platform}/*.c
       ${CONFORMANCE_DIR}/cases/*/*.c)
  add_conformance_plugin(${platform} ${sources})
  # Cases spend their time in the runtime, so optimising them further would only slow the build.
  target_compile_options(conformance-${platform} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  embed_kernel_images(conformance-${platform} ${ARGN})
  bind_vendor_calls_lazily(conformance-${platform})
endfunction()

# For the rest of the calling function, those of Kernels.cmake build the cases' kernels.
macro(use_conformance_kernels platform)
  set(KERNEL_DIR ${KERNEL_DIR}/conformance-${platform})
  file(GLOB KERNEL_SOURCES CONFIGURE_DEPENDS ${CONFORMANCE_DIR}/kernels/*.c)
  list(REMOVE_ITEM KERNEL_SOURCES ${CONFORMANCE_DIR}/kernels/probe.c)
  list(TRANSFORM KERNEL_SOURCES REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE includes)
  list(JOIN includes "" includes)
  file(CONFIGURE OUTPUT ${KERNEL_DIR}/all.c CONTENT "@includes@" @ONLY)
endmacro()

# The remaining arguments are clang's.
function(add_probe_image name is_generic clang)
  set(image ${KERNEL_DIR}/${name}.image)
  add_custom_command(OUTPUT ${image}
    COMMAND ${clang} ${KERNEL_FLAGS} ${GPUVET_WARNINGS} ${ARGN} -DIS_GENERIC=${is_generic}
            -MD -MF ${image}.d ${CONFORMANCE_DIR}/kernels/probe.c -o ${image}
    DEPENDS ${CONFORMANCE_DIR}/kernels/probe.c
    DEPFILE ${image}.d
    COMMENT "Building ${name}" VERBATIM)
endfunction()

# Runs a command that makes the image <name> out of the images <inputs>, in their folder.
function(derive_image name inputs)
  list(TRANSFORM inputs REPLACE "(.+)" "${KERNEL_DIR}/\\1.image")
  add_custom_command(OUTPUT ${KERNEL_DIR}/${name}.image COMMAND ${ARGN} DEPENDS ${inputs}
    WORKING_DIRECTORY ${KERNEL_DIR} COMMENT "Making ${name}" VERBATIM)
endfunction()

function(add_nvidia_conformance clang)
  use_conformance_kernels(nvidia)
  add_kernel_image(ptx ${clang} ${NVIDIA_KERNEL_FLAGS})
  add_probe_image(probe-ptx 1 ${clang} ${NVIDIA_KERNEL_FLAGS})
  set(embedded ptx probe-ptx)
  add_fat_binary(targets)
  if(targets)
    add_probe_image(specific-ptx 0 ${clang} ${NVIDIA_KERNEL_FLAGS})
    list(TRANSFORM targets PREPEND probe- OUTPUT_VARIABLE cubins)
    foreach(target IN LISTS targets)
      derive_image(probe-${target} specific-ptx
        ${CUDA_ROOT}/bin/ptxas --gpu-name ${target} specific-ptx.image -o probe-${target}.image)
    endforeach()
    list(TRANSFORM targets REPLACE "sm_(.+)" "--image3=kind=elf,sm=\\1,file=probe-sm_\\1.image"
         OUTPUT_VARIABLE specific)
    set(generic --image3=kind=ptx,sm=70,file=probe-ptx.image)
    set(pack ${CUDA_ROOT}/bin/fatbinary --64)
    derive_image(probe-fatbin "${cubins}" ${pack} --create=probe-fatbin.image ${specific})
    derive_image(compressed-generic probe-ptx
      ${pack} --compress-all --create=compressed-generic.image ${generic})
    derive_image(compressed-mixed "probe-ptx;${cubins}"
      ${pack} --compress-all --create=compressed-mixed.image ${generic} ${specific})
    list(APPEND embedded fatbin ${cubins} probe-fatbin compressed-generic compressed-mixed)
  endif()
  add_gpu_conformance_plugin(nvidia ${embedded})
  link_cuda_runtime(conformance-nvidia)
endfunction()

# Sets <out> to the bundler beside this clang if it can compress, or to nothing.
function(find_bundler out clang)
  set(${out} "" PARENT_SCOPE)
  file(REAL_PATH ${clang} real)
  get_filename_component(folder ${real} DIRECTORY)
  execute_process(
    COMMAND ${folder}/clang-offload-bundler --type=o --compress --input=/dev/null --input=all.c
            --targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx90a --output=trial
    WORKING_DIRECTORY ${KERNEL_DIR} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    set(${out} ${folder}/clang-offload-bundler PARENT_SCOPE)
  endif()
endfunction()

function(add_compressed_bundle name bundler)
  list(TRANSFORM ARGN PREPEND probe- OUTPUT_VARIABLE probes)
  list(TRANSFORM probes REPLACE "(.+)" "--input=\\1.image" OUTPUT_VARIABLE inputs)
  list(JOIN ARGN ",hipv4-amdgcn-amd-amdhsa--" ids)
  # HIP 6.4 reads no later version of the format.
  derive_image(${name} "${probes}" ${CMAKE_COMMAND} -E env COMPRESSED_BUNDLE_FORMAT_VERSION=2
    ${bundler} --type=o --compress --bundle-align=4096 --output=${name}.image
    --targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--${ids}
    --input=/dev/null ${inputs})
endfunction()

# The remaining arguments are the targets that this clang builds.
function(add_amd_conformance clang)
  use_conformance_kernels(amd)
  foreach(target IN LISTS ARGN)
    set(flags ${clang} ${AMD_KERNEL_FLAGS} -mcpu=${target})
    if(target MATCHES "generic")
      list(APPEND flags -mcode-object-version=6)
      add_probe_image(probe-${target} 1 ${flags})
      list(APPEND generic_targets ${target})
    else()
      list(APPEND flags -mcode-object-version=5)
      add_probe_image(probe-${target} 0 ${flags})
    endif()
    add_kernel_image(${target} ${flags})
    list(APPEND embedded ${target} probe-${target})
  endforeach()
  find_bundler(bundler ${clang})
  if(bundler AND generic_targets)
    add_compressed_bundle(compressed-generic ${bundler} ${generic_targets})
    add_compressed_bundle(compressed-mixed ${bundler} ${ARGN})
    list(APPEND embedded compressed-generic compressed-mixed)
  endif()
  add_gpu_conformance_plugin(amd ${embedded})
  target_compile_definitions(conformance-amd PRIVATE __HIP_PLATFORM_AMD__)
  target_include_directories(conformance-amd SYSTEM PRIVATE ${ROCM_INCLUDE_DIR})
endfunction()
