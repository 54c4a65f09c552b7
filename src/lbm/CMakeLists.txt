tacit_layer(lbm
  SOURCES basins.cpp convex.cpp faceted.cpp
          cpu_lattice.cpp faces.cpp geometry.cpp initial_state.cpp mesh.cpp shapes.cpp
  COLD_SOURCES body_reader.cpp images.cpp spin.cpp stl_body.cpp voxels.cpp
               case_checks.cpp case_reader.cpp face_drive.cpp flow_solver.cpp gauges.cpp gpu_tables.cpp halo_plan.cpp
               interpolation.cpp layout.cpp measurements.cpp plan.cpp plots.cpp watch.cpp
  GPU_SOURCES gpu_lattice.cu
  NO_GPU_SOURCES no_gpu_lattice.cpp
  USES forest run surface)
