# Nothing here is REQUIRED by itself, so that one message can name all that is missing.
function(need found name debian_package)
  if(NOT ${found})
    set(missing "${missing}  ${name}\n" PARENT_SCOPE)
    set(missing_packages "${missing_packages} ${debian_package}" PARENT_SCOPE)
  endif()
endfunction()

function(stop_if_any_is_missing)
  if(missing)
    message(FATAL_ERROR "Tacit cannot be built without:\n${missing}"
                        "On Debian or Ubuntu, run:\n  apt install${missing_packages}\n"
                        "Elsewhere, load their modules, or add their folders to CMAKE_PREFIX_PATH. See docs/install.md.")
  endif()
endfunction()

find_package(Threads REQUIRED)

if(tridiagonal IN_LIST layers)
  # Debian's CMake target for xsimd asks for xtl, which the headers do not need.
  find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp)
  need(XSIMD_INCLUDE_DIR xsimd libxsimd-dev)
endif()

if(collectives IN_LIST layers)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.1 COMPONENTS CXX)
  need(MPI_FOUND "MPI 3.1" "libopenmpi-dev openmpi-bin")
endif()

if(TACIT_ONLY)
  stop_if_any_is_missing()
  return()
endif()

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.7 COMPONENTS C HL)
need(HDF5_FOUND "HDF5 1.10.7, built with MPI" libhdf5-openmpi-dev)
if(HDF5_FOUND)
  need(HDF5_IS_PARALLEL "HDF5 built with MPI, which HDF5_ROOT may name; that in ${HDF5_INCLUDE_DIRS} is serial"
       libhdf5-openmpi-dev)
endif()

find_package(CLI11 QUIET)
need(CLI11_FOUND CLI11 libcli11-dev)
find_package(Eigen3 3.4 QUIET NO_MODULE)
need(Eigen3_FOUND "Eigen 3.4" libeigen3-dev)
find_package(fmt QUIET)
need(fmt_FOUND fmt libfmt-dev)
find_package(nlohmann_json QUIET)
need(nlohmann_json_FOUND nlohmann-json nlohmann-json3-dev)
find_package(PNG 1.6.22)
need(PNG_FOUND "libpng 1.6.22" libpng-dev)
find_package(tomlplusplus QUIET)
need(tomlplusplus_FOUND toml++ libtomlplusplus-dev)
find_package(ZLIB)
need(ZLIB_FOUND zlib zlib1g-dev)
# The name of utfcpp's CMake target differs between its versions.
find_path(UTFCPP_INCLUDE_DIR utf8/checked.h PATH_SUFFIXES utf8cpp)
need(UTFCPP_INCLUDE_DIR utfcpp libutfcpp-dev)

find_package(PkgConfig)
need(PKG_CONFIG_FOUND pkg-config pkgconf)
pkg_check_modules(hwloc IMPORTED_TARGET hwloc)
need(hwloc_FOUND hwloc libhwloc-dev)
pkg_check_modules(muparser IMPORTED_TARGET muparser)
need(muparser_FOUND muparser libmuparser-dev)
pkg_search_module(assimp assimp>=5.2)
need(assimp_FOUND "Assimp 5.2" libassimp-dev)
# Debian's build for parallel HDF5 has a name of its own, and its headers under its prefix.
pkg_search_module(netcdf netcdf-mpi>=4.6.2 netcdf>=4.6.2)
need(netcdf_FOUND "netCDF-C 4.6.2" libnetcdf-mpi-dev)
pkg_search_module(tiff libtiff-4>=4.3)
need(tiff_FOUND "libtiff 4.3" libtiff-dev)
stop_if_any_is_missing()

# These are not linked: io/shared_library.cpp loads each when a case needs it. Sets NAME_library to its file.
add_library(tacit_on_demand INTERFACE)
function(load_on_demand name header)
  string(TOUPPER ${name} upper)
  find_path(${upper}_INCLUDE_DIR ${header} HINTS ${${name}_PREFIX}/include ${${name}_INCLUDE_DIRS} REQUIRED)
  list(GET ${name}_LINK_LIBRARIES 0 library)
  file(REAL_PATH ${library} library)
  # The soname outlives an update of the library.
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" by_soname ${library})
  if(EXISTS ${by_soname})
    set(library ${by_soname})
  endif()
  set(${name}_library ${library} PARENT_SCOPE)
  if(TACIT_BUNDLE)
    cmake_path(GET library FILENAME library)  # the program's run path then leads to the wheel's copy
  endif()
  target_include_directories(tacit_on_demand SYSTEM INTERFACE ${${upper}_INCLUDE_DIR})
  target_compile_definitions(tacit_on_demand INTERFACE TACIT_${upper}_LIBRARY="${library}")
endfunction()
load_on_demand(assimp assimp/cimport.h)
load_on_demand(netcdf netcdf_mem.h)
load_on_demand(tiff tiffio.h)
target_link_libraries(tacit_on_demand INTERFACE ${CMAKE_DL_LIBS})
