tacit_layer(lbm
  SOURCES block_scan.cpp cpu_lattice.cpp cpu_rows.cpp cpu_seam.cpp faces.cpp geometry.cpp initial_state.cpp mesh.cpp
          shapes.cpp
  COLD_SOURCES case_checks.cpp case_reader.cpp face_drive.cpp fields.cpp flow_solver.cpp gauges.cpp gpu_tables.cpp
               gradients.cpp halo_plan.cpp hierarchy.cpp interpolation.cpp layout.cpp level.cpp level_arrays.cpp
               measurements.cpp plan.cpp plots.cpp refinement.cpp seam_paths.cpp seam_tables.cpp watch.cpp workload.cpp
  GPU_SOURCES gpu_lattice.cu gpu_seam.cu
  NO_GPU_SOURCES no_gpu_lattice.cpp
  USES forest run)
