# What the program and every plug-in share.
add_library(gpuvet-base STATIC
  arch/arch.c
  arch/occupancy.c
  arch/target.c
  base/codes.c
  kernels/core/host.c
  platform/gemm.c
  platform/host_memory.c
  platform/pcie.c
  platform/sharing.c
  platform/sysfs.c
  platform/topology.c
  platform/library.c)
target_link_libraries(gpuvet-base PUBLIC PkgConfig::GLIB m ${CMAKE_DL_LIBS})

# The fake platform of the tests is built on these too.
add_library(gpuvet-cpu STATIC
  platform/cpu/core.c
  platform/cpu/device.c
  platform/cpu/openblas.c
  platform/cpu/queue.c
  ${KERNEL_SOURCES})
target_link_libraries(gpuvet-cpu PUBLIC gpuvet-base PkgConfig::OPENBLAS OpenMP::OpenMP_C)
# At -O2 gcc leaves the tests of format and pattern inside the kernels' loops.
set_source_files_properties(${KERNEL_SOURCES} PROPERTIES COMPILE_OPTIONS -O3)
add_platform(cpu platform/cpu/plugin.c)
target_link_libraries(platform-cpu PRIVATE gpuvet-cpu)

add_executable(gpuvet
  base/group_tie.c
  base/input_file.c
  base/installed.c
  base/output.c
  base/scratch.c
  base/spool.c
  base/text.c
  base/whole_file.c
  cli/arch.c
  cli/arch_name.c
  cli/catalog.c
  cli/catalog_data.c
  cli/check.c
  cli/check_levels.c
  cli/flags.c
  cli/fleet.c
  cli/fleet_request.c
  cli/help.c
  cli/list.c
  cli/main.c
  cli/occupancy.c
  cli/plan.c
  cli/plan_cases.c
  cli/plan_outputs.c
  cli/plan_placement.c
  cli/plan_run.c
  cli/report.c
  cli/run.c
  cli/rvs.c
  cli/rvs_actions.c
  cli/rvs_configs.c
  cli/rvs_flags.c
  cli/selftest.c
  cli/selftest_faults.c
  cli/session.c
  cli/test.c
  cli/test_choice.c
  cli/test_run.c
  cli/transcript.c
  conformance/catalog.c
  conformance/partner.c
  external/catch2.c
  external/ctest.c
  external/gtest.c
  external/keeper.c
  external/program.c
  external/run.c
  external/suite.c
  fleet/agent.c
  fleet/fleet.c
  fleet/job.c
  fleet/node.c
  fleet/progress.c
  fleet/protocol.c
  fleet/slurm.c
  health/access.c
  health/bus.c
  health/findings.c
  health/kernel_log.c
  health/kernel_rules.c
  health/rules.c
  health/slowdown.c
  input/config.c
  input/disabled.c
  input/disabled_json.c
  input/disabled_yaml.c
  input/filter.c
  input/ini.c
  input/logic.c
  input/options.c
  input/pattern.c
  input/plan.c
  input/preprocess.c
  input/tagged_config.c
  input/yaml_file.c
  input/yaml_map.c
  modules/babel.c
  modules/core.c
  modules/core/accuse.c
  modules/core/hunt.c
  modules/core/vote.c
  modules/device_work.c
  modules/gemm/config.c
  modules/gemm/draw.c
  modules/gemm/engine.c
  modules/gemm/evidence.c
  modules/gemm/inject.c
  modules/gemm/load.c
  modules/gemm/peak.c
  modules/gemm/pipeline.c
  modules/gemm/recipes.c
  modules/gemm/reference.c
  modules/gemm/set_up.c
  modules/gemm/workspace.c
  modules/gm.c
  modules/gpup.c
  modules/gst.c
  modules/idle.c
  modules/iet.c
  modules/inspect/capabilities.c
  modules/inspect/config_space.c
  modules/inspect/dpkg.c
  modules/inspect/inspect.c
  modules/inspect/link_state.c
  modules/inspect/packages.c
  modules/inspect/rpm.c
  modules/inventory.c
  modules/link/config.c
  modules/link/host_nodes.c
  modules/link/sweep.c
  modules/link/transfer.c
  modules/load/drive.c
  modules/load/sensor_log.c
  modules/mem.c
  modules/memory/blocks.c
  modules/memory/checker.c
  modules/memory/patterns.c
  modules/memory/region.c
  modules/memory/stream.c
  modules/modules.c
  modules/pbqt.c
  modules/pebb.c
  modules/peqt.c
  modules/pesm.c
  modules/pulse.c
  modules/rate_floor.c
  modules/rate_target.c
  modules/rcqt.c
  modules/runtime.c
  modules/smqt.c
  modules/tst.c
  platform/loader.c
  report/baseline.c
  report/check/answer.c
  report/check/record.c
  report/check/view.c
  report/console.c
  report/html.c
  report/job_summary.c
  report/junit.c
  report/link_matrix.c
  report/live.c
  report/metrics.c
  report/odd_ones.c
  report/outliers.c
  report/page_data.c
  report/page_details.c
  report/page_run.c
  report/problems.c
  report/prometheus.c
  report/report.c
  report/rvs/action.c
  report/rvs/inspection.c
  report/rvs/json_file.c
  report/rvs/links.c
  report/rvs/loads.c
  report/rvs/log.c
  report/rvs/memory.c
  report/rvs/tables.c
  report/rvs/view.c
  report/summary.c
  report/survey.c
  report/wording.c
  results/artifacts.c
  results/events.c
  results/history.c
  results/ocp.c
  results/reader.c
  results/record.c
  results/recorder.c
  results/results_file.c
  results/sources.c
  runner/background.c
  runner/case.c
  runner/child.c
  runner/gate.c
  runner/gate_log.c
  runner/gpu_lock.c
  runner/interrupt.c
  runner/inventory.c
  runner/message.c
  runner/monitor.c
  runner/replay.c
  runner/runner.c
  runner/selection.c
  runner/siblings.c
  runner/spread.c
  runner/station.c
  runner/step.c
  runner/worker.c)
target_compile_definitions(gpuvet PRIVATE GPUVET_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpuvet PRIVATE gpuvet-base PkgConfig::HWLOC PkgConfig::PCI
  PkgConfig::YAML PkgConfig::JANSSON)
set_target_properties(gpuvet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_command(TARGET gpuvet POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink gpuvet ${PROJECT_BINARY_DIR}/rvs VERBATIM)

# What base/installed.h finds beside the program.
file(GLOB_RECURSE data_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/data/*)
foreach(file IN LISTS data_files)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/${file} COPYONLY)
endforeach()

set(cases ${CMAKE_CURRENT_SOURCE_DIR}/conformance/cases)
set(expected_errors ${PROJECT_BINARY_DIR}/data/catalog/expected-errors.json)
file(GLOB case_sources CONFIGURE_DEPENDS ${cases}/*/*.c)
add_custom_command(OUTPUT ${expected_errors}
  COMMAND ${CMAKE_COMMAND} -DCASES=${cases} -DOUTPUT=${expected_errors}
          -P ${PROJECT_SOURCE_DIR}/cmake/ExpectedErrors.cmake
  DEPENDS ${case_sources} ${PROJECT_SOURCE_DIR}/cmake/ExpectedErrors.cmake VERBATIM)
target_sources(gpuvet PRIVATE ${expected_errors})
install(FILES ${expected_errors} DESTINATION share/gpuvet/catalog)
