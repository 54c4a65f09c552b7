# tacit_heat: Tacit's commands around the solver of docs/adding-a-solver.md. It is built on demand, and not installed.
add_library(heat_solver OBJECT EXCLUDE_FROM_ALL heat.cpp)
target_link_libraries(heat_solver PRIVATE tacit_grid)

add_executable(tacit_heat EXCLUDE_FROM_ALL)
target_link_libraries(tacit_heat PRIVATE tacit_main heat_solver tacit_gpu_back_end)
if(with_cuda)
  target_sources(tacit_heat PRIVATE diffuse.cu)
endif()
