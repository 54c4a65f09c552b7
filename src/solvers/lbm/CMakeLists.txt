tacit_layer(lbm
  SOURCES case/synthetic_turbulence.cpp
          mesh/block_scan.cpp mesh/faces.cpp mesh/layer_row.cpp mesh/mesh.cpp mesh/rank_estimates.cpp mesh/row_links.cpp
          step/cpu/cpu_force.cpp step/cpu/cpu_lattice.cpp step/cpu/cpu_rows.cpp step/cpu/cpu_wall_model.cpp step/initial_state.cpp
          step/cpu/cpu_moving.cpp step/cpu/cpu_scalars.cpp
          results/fields.cpp results/gradients.cpp
  COLD_SOURCES
    case/body_reader.cpp case/bottleneck.cpp
    case/case_reader.cpp case/cross_section.cpp case/disc.cpp case/domain_reader.cpp case/duct_axis.cpp
    case/faceted_body.cpp case/facts.cpp case/flow_output.cpp case/flow_scales.cpp case/grid_sequences.cpp
    case/image_body.cpp case/lattice_choice.cpp case/mesh_store.cpp case/opening_reader.cpp case/opening_start.cpp
    case/plugs.cpp case/pressure_datum.cpp case/sample.cpp case/shape_kind.cpp case/shear_thinning.cpp
    case/spin.cpp case/turbulence.cpp case/varying_force.cpp case/wetting.cpp
    mesh/case_checks.cpp mesh/face_drive.cpp mesh/halo_plan.cpp mesh/interpolation.cpp mesh/layout.cpp mesh/level.cpp
    mesh/opening_checks.cpp mesh/partition.cpp mesh/rate_table.cpp mesh/refinement.cpp
    mesh/seam_paths.cpp mesh/seam_tables.cpp
    mesh/wall_distance.cpp mesh/wall_layer_lists.cpp
    mesh/sponge.cpp mesh/workload.cpp physics/circuit.cpp plan.cpp results/accuracy.cpp results/divergence.cpp
    results/face_cells.cpp results/flow_monitor.cpp results/flow_record.cpp results/gauges.cpp results/level_arrays.cpp
    results/measurements.cpp results/plots.cpp results/probes_and_loads.cpp results/sampler.cpp results/schedule.cpp
    results/slices.cpp results/steadiness.cpp results/surface_net.cpp results/surfaces.cpp results/throat.cpp
    results/throughflow.cpp results/tractions.cpp results/voxels.cpp results/wall_samples.cpp
    results/wall_law_stress.cpp results/wetted_surface.cpp
    step/coupling.cpp step/force_state.cpp step/gpu/gpu_readings.cpp step/gpu/gpu_tables.cpp step/gpu/strips.cpp
    step/hierarchy.cpp step/initial_eddies.cpp
    step/local_level.cpp step/pressure_shift.cpp step/seam.cpp step/step_change.cpp step/stored_start.cpp step/tap.cpp
    case/motion.cpp case/motion_reader.cpp case/path.cpp mesh/body_table.cpp mesh/motion_checks.cpp
    mesh/moving_bodies.cpp results/moving_loads.cpp
    case/buoyancy.cpp case/scalar_reader.cpp mesh/cell_index.cpp mesh/contacts.cpp mesh/scalar_mesh.cpp
    mesh/scalar_tables.cpp results/scalar_fields.cpp results/scalar_monitor.cpp results/scalar_plots.cpp
    results/scalar_results.cpp results/wall_heat.cpp step/carried_scalar.cpp step/scalar_cells.cpp step/scalar_start.cpp
    step/scalar_transport.cpp
  KERNELS step/kernels.cpp step/scalar_kernels.cpp
  GPU_SOURCES step/gpu/gpu_access.cu step/gpu/gpu_lattice.cu step/gpu/gpu_moving.cu step/gpu/gpu_tap.cu
  NO_GPU_SOURCES step/gpu/no_gpu_lattice.cpp
  USES bodies forest run)
# The loops are unrolled and vectorised in the source, so -O3 would only lengthen the build.
set_source_files_properties(mesh/mesh.cpp mesh/rank_estimates.cpp mesh/row_links.cpp step/cpu/cpu_rows.cpp
  mesh/layer_row.cpp step/cpu/cpu_wall_model.cpp
  step/cpu/cpu_moving.cpp step/cpu/cpu_scalars.cpp results/fields.cpp results/gradients.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
