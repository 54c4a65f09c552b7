tacit_layer(flux_tube
  SOURCES host_bracket.cpp host_loops.cpp
  COLD_SOURCES case_reader.cpp census.cpp choices.cpp dissipation.cpp distribution.cpp eigenvalue_watch.cpp geometry.cpp
               geometry_table.cpp given_grid_study.cpp gkv_import.cpp gkv_namelist.cpp gkv_plasma.cpp grid_choice.cpp
               grid_comparison.cpp grid_search.cpp linear_checks.cpp linear_output.cpp linear_study.cpp load.cpp
               mode_result.cpp mode_state.cpp mode_trial.cpp pacing.cpp partition.cpp phase_space.cpp plan.cpp plots.cpp
               restoring_terms.cpp spectrum_checks.cpp stencils.cpp step.cpp study.cpp tables.cpp tube_case.cpp
               turbulence_study.cpp
  GPU_SOURCES device_bracket.cu device_loops.cu
  NO_GPU_SOURCES no_device_loops.cpp
  USES numerics run)
# The loops are unrolled and vectorised in the source, so -O3 would only lengthen the build.
set_source_files_properties(host_bracket.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
