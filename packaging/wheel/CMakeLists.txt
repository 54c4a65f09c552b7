# What pip puts into the Python package.
install(TARGETS tacit RUNTIME DESTINATION bin)
install(TARGETS tacit_tridiagonal_shared LIBRARY DESTINATION lib)

if(TACIT_BUNDLE)
  # bundle.py adds Open MPI, and all the libraries that these files need.
  set_target_properties(tacit PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  foreach(library IN ITEMS ${assimp_library} ${netcdf_library} ${tiff_library})
    cmake_path(GET library FILENAME soname)
    file(REAL_PATH ${library} library)
    install(FILES ${library} DESTINATION lib RENAME ${soname})
  endforeach()
  return()
endif()

# The libraries stay where the build found them, and only their MPI's own launcher can start the program.
set_target_properties(tacit tacit_tridiagonal_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT MPIEXEC_EXECUTABLE)
  set(MPIEXEC_EXECUTABLE mpiexec)
endif()
file(CONFIGURE OUTPUT mpiexec CONTENT "#!/bin/sh\nexec '@MPIEXEC_EXECUTABLE@' \"$@\"\n" @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/mpiexec DESTINATION bin)
