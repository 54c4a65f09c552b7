tacit_layer(lbm
  SOURCES case_checks.cpp case_reader.cpp cpu_lattice.cpp face_drive.cpp faces.cpp flow_solver.cpp gauges.cpp geometry.cpp
          gpu_tables.cpp halo_plan.cpp initial_state.cpp interpolation.cpp layout.cpp measurements.cpp mesh.cpp plan.cpp
          plots.cpp shapes.cpp watch.cpp
  GPU_SOURCES gpu_lattice.cu
  NO_GPU_SOURCES no_gpu_lattice.cpp
  USES forest run)
