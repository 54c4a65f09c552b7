tacit_layer(global
  SOURCES host_loops.cpp
  COLD_SOURCES advection.cpp case_checks.cpp case_reader.cpp diagnostics.cpp field_operators.cpp field_solver.cpp field_watch.cpp
               forcing.cpp global_solver.cpp growth_fit.cpp initial_state.cpp load.cpp mode_watch.cpp moments.cpp partition.cpp plan.cpp
               plots.cpp profiles.cpp simulation.cpp tables.cpp workshop.cpp
  GPU_SOURCES device_loops.cu
  NO_GPU_SOURCES no_device_loops.cpp
  USES numerics run)
# The loops are unrolled and vectorised in the source, so -O3 would only lengthen the build. Without traps,
# the compiler may move arithmetic out of loops.
set_source_files_properties(host_loops.cpp PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;$<$<CONFIG:Release>:-O2>")
