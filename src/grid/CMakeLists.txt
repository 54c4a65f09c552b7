tacit_layer(grid
  COLD_SOURCES grid_field.cpp grid_partition.cpp
  GPU_SOURCES device_halo.cu
  NO_GPU_SOURCES no_device_halo.cpp
  USES run)
