cmake_minimum_required(VERSION 3.25)
project(Tacit VERSION 0.1.0 DESCRIPTION "Kinetic simulation on a replayed task graph" LANGUAGES C CXX)

option(TACIT_TESTS "Build the tests" OFF)
option(TACIT_WERROR "Treat warnings as errors" OFF)
option(TACIT_UNITY "Compile the cold sources of each layer as one unit, which is three times as fast" ON)
set(TACIT_ARCH "native" CACHE STRING "Processor to build for, as -march takes it; empty for the compiler's default")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/Dependencies.cmake)
include(cmake/Layer.cmake)
include(cmake/Cuda.cmake)

foreach(layer core collectives preload gpu tridiagonal graph comm numerics io forest surface run report bench lbm plasma
              flux_tube global cli)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(benchmarks)

if(TACIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
