# What pip puts into the Python package. The libraries stay where the build found them, unless `make wheel` adds them.
set_target_properties(tacit tacit_tridiagonal_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tacit RUNTIME DESTINATION bin)
install(TARGETS tacit_tridiagonal_shared LIBRARY DESTINATION lib)

# Only the launcher of the MPI that the program is linked with can start it on several ranks.
if(NOT MPIEXEC_EXECUTABLE)
  set(MPIEXEC_EXECUTABLE mpiexec)
endif()
file(CONFIGURE OUTPUT mpiexec CONTENT "#!/bin/sh\nexec '@MPIEXEC_EXECUTABLE@' \"$@\"\n" @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/mpiexec DESTINATION bin)
