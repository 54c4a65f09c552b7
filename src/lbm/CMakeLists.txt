tacit_layer(lbm
  SOURCES case_checks.cpp case_reader.cpp cpu_lattice.cpp face_drive.cpp faces.cpp flow_solver.cpp gauges.cpp geometry.cpp
          halo_plan.cpp initial_state.cpp interpolation.cpp layout.cpp measurements.cpp mesh.cpp plan.cpp shapes.cpp watch.cpp
  USES forest run)
