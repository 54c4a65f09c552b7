# The example cases are compiled in, so that `tacit init` works wherever the program is copied.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${examples})
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  file(READ ${example} text)
  string(APPEND entries "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT examples.inc CONTENT "@entries@" @ONLY)

# So are their meshes, as string literals of escaped bytes.
file(GLOB meshes CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/examples/meshes/*.stl)
foreach(mesh IN LISTS meshes)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/${mesh})
  file(READ ${PROJECT_SOURCE_DIR}/examples/${mesh} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
  string(APPEND mesh_entries "{\"${mesh}\", \"${bytes}\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT meshes.inc CONTENT "@mesh_entries@" @ONLY)

# `tacit schema` describes the keys in the words of their reference.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/case-keys.md)
file(READ ${PROJECT_SOURCE_DIR}/docs/case-keys.md case_keys_page)
configure_file(case_keys_page.cpp.in case_keys_page.cpp @ONLY)

tacit_layer(cli
  SOURCES solvers.cpp  # on its own, so that another program can bring its own list
          ${CMAKE_CURRENT_BINARY_DIR}/case_keys_page.cpp
  COLD_SOURCES bench_cases.cpp check.cpp command_line.cpp examples.cpp hand_over.cpp info.cpp key_reference.cpp
               schema.cpp
  USES bench flux_tube global lbm report tridiagonal
  PRIVATE CLI11::CLI11)

if(with_cuda)
  tacit_back_end(tacit_gpu_back_end GPU_SOURCES "${CMAKE_CUDA_ARCHITECTURES}")
else()
  tacit_back_end(tacit_gpu_back_end NO_GPU_SOURCES "")
endif()

add_library(tacit_main OBJECT main.cpp)
target_link_libraries(tacit_main PRIVATE tacit_cli)
add_executable(tacit)
target_link_libraries(tacit PRIVATE tacit_main tacit_gpu_back_end tacit_processor_check)
