tacit_layer(lbm
  SOURCES basins.cpp block_scan.cpp convex.cpp cpu_lattice.cpp cpu_rows.cpp cpu_seam.cpp faceted.cpp faces.cpp
          geometry.cpp initial_state.cpp mesh.cpp shapes.cpp
  COLD_SOURCES body_reader.cpp case_checks.cpp case_reader.cpp face_drive.cpp facts.cpp fields.cpp flow_solver.cpp
               gauges.cpp gpu_tables.cpp gradients.cpp halo_plan.cpp hierarchy.cpp images.cpp interpolation.cpp
               layout.cpp level.cpp level_arrays.cpp measurements.cpp partition.cpp plan.cpp plots.cpp refinement.cpp
               seam_paths.cpp seam_tables.cpp spin.cpp stl_body.cpp voxels.cpp watch.cpp workload.cpp
  GPU_SOURCES gpu_lattice.cu gpu_seam.cu
  NO_GPU_SOURCES no_gpu_lattice.cpp
  USES forest run surface)
# The loops are unrolled and vectorised in the source, so -O3 would only lengthen the build.
set_source_files_properties(cpu_rows.cpp cpu_seam.cpp mesh.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
