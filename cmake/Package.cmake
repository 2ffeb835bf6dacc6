# Install rules, the .deb and the relocatable tarball. Both hold whatever any folder installs.

# Keeps the library folders that the build linked against, so that packaging copies those very files.
# The build gets the same run path: CMake would otherwise pad it with an empty entry, which to the
# loader means the working directory.
function(install_program target destination)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS ${target} DESTINATION ${destination})
  endif()
endfunction()

install_program(gpuvet bin)
foreach(platform cpu nvidia amd)
  install_program(platform-${platform} lib/gpuvet)
  install_program(conformance-${platform} lib/gpuvet)
endforeach()
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/InstallRvs.cmake)
install(DIRECTORY data/ examples docs DESTINATION share/gpuvet)
install(DIRECTORY integrations DESTINATION share/gpuvet USE_SOURCE_PERMISSIONS
        PATTERN gpuvet-prometheus.* EXCLUDE)
install(FILES integrations/gpuvet-prometheus.service integrations/gpuvet-prometheus.timer
        DESTINATION lib/systemd/system)
install(FILES LICENSE DESTINATION share/gpuvet)
install(FILES README.md CHANGELOG.md DESTINATION share/gpuvet OPTIONAL)

install(FILES packaging/third-party DESTINATION share/gpuvet/licences)

set(manual ${PROJECT_BINARY_DIR}/gpuvet.1)
add_custom_command(OUTPUT ${manual}
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/write-manual $<TARGET_FILE:gpuvet> ${manual}
  DEPENDS gpuvet scripts/write-manual packaging/gpuvet.1.in VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual})
install(FILES ${manual} DESTINATION share/man/man1)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME gpuvet)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME gpuvet-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/FinishPackage.cmake)
set(CPACK_PACKAGE_CONTACT "gpuvet maintainers <maintainers@gpuvet.invalid>" CACHE STRING "The .deb's Maintainer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS slurm-client)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
gpuvet tests NVIDIA and AMD GPUs and their runtimes, on one node or on a Slurm
fleet, and checks every result that it computes. It runs the configs of AMD's
ROCm Validation Suite. The vendor's driver and libraries are not included.")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/debian/postinst
    ${PROJECT_SOURCE_DIR}/packaging/debian/postrm)
get_property(CPACK_GPUVET_LEFT_OUT GLOBAL PROPERTY GPUVET_LEFT_OUT)
include(CPack)
