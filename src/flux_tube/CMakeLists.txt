tacit_layer(flux_tube
  SOURCES host_bracket.cpp host_loops.cpp
  COLD_SOURCES case_reader.cpp census.cpp distribution.cpp eigenvalue_watch.cpp geometry.cpp geometry_table.cpp
               gkv_import.cpp linear_study.cpp load.cpp pacing.cpp partition.cpp phase_space.cpp plan.cpp plots.cpp
               restoring_terms.cpp stencils.cpp step.cpp study.cpp tables.cpp turbulence_study.cpp
  GPU_SOURCES device_bracket.cu device_loops.cu
  NO_GPU_SOURCES no_device_loops.cpp
  USES numerics run)
# The loops are unrolled and vectorised in the source, so -O3 would only lengthen the build.
set_source_files_properties(host_bracket.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
