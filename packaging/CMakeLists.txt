# What `cmake --install` and `make package` put where.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tacit)
set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
# The .pc files start from their own place, so that an installation may be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${pkgconfig_folder} OUTPUT_VARIABLE to_headers)

# As Tacit::NAME for CMake, and as tacit-NAME for pkg-config. Each library has files of its own, so that the two may
# come from different builds.
function(tacit_install_library name target description)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} EXPORT ${name} INCLUDES DESTINATION ${ARGN})
  install(EXPORT ${name} NAMESPACE Tacit:: DESTINATION ${config_folder})
  configure_file(library.pc.in tacit-${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tacit-${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(TARGET tacit_tridiagonal_shared)
  tacit_install_library(tridiagonal tacit_tridiagonal_shared "Tridiagonal solvers for CPUs and GPUs"
                        ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY ../include/tacit TYPE INCLUDE)
endif()
if(TARGET tacit_preload)
  tacit_install_library(collectives tacit_preload "An accelerator for MPI's collectives, to be linked before MPI")
endif()
write_basic_package_version_file(TacitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES TacitConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/TacitConfigVersion.cmake DESTINATION ${config_folder})

if(TACIT_ONLY)
  return()
endif()

# The dependencies may come from modules or Spack, where the loader would not look for them.
set_target_properties(tacit PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tacit)
# The program prints its own schema, unless it was built for a newer processor than this one.
install(CODE "set(schema [[${CMAKE_CURRENT_BINARY_DIR}/case.schema.json]])
  execute_process(COMMAND [[$<TARGET_FILE:tacit>]] schema OUTPUT_FILE \${schema} RESULT_VARIABLE failure)
  if(failure)
    file(REMOVE \${schema})
  endif()")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/case.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/tacit OPTIONAL)
install(FILES tacit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES tacit.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tacit)
install(FILES ../README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tacit)
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tacit)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME tacit)
set(CPACK_PACKAGE_FILE_NAME tacit-${PROJECT_VERSION}-${TACIT_ARCH})
set(CPACK_PACKAGE_CONTACT "The Tacit project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Lattice-Boltzmann flow, and flux-tube and global gyrokinetics, from TOML case
files. With two libraries: tridiagonal solvers, and an accelerator for MPI's
collectives. Built for ${TACIT_ARCH} processors.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# No library depends on mpirun, but MPI cannot start without what comes with it.
if(MPI_CXX_LIBRARIES MATCHES mpich)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
endif()
# These are loaded on demand, which dpkg-shlibdeps cannot see. Each package is named after its file.
foreach(library IN ITEMS ${assimp_library} ${netcdf_library} ${tiff_library})
  cmake_path(GET library FILENAME package)
  string(REGEX REPLACE "\\.so\\.([0-9]+).*" "\\1" package ${package})
  string(REPLACE "_mpi" "-mpi-" package ${package})
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${package}")
endforeach()
include(CPack)
