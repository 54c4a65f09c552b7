# Runs CUDA sources as C++, for tests on machines without a GPU. See README.md.
find_package(Boost 1.70 CONFIG REQUIRED COMPONENTS context)
find_package(GTest REQUIRED)

add_library(cuda_emulator STATIC
  src/block.cpp src/capture.cpp src/device_api.cpp src/errors.cpp src/graph_api.cpp src/kernel.cpp src/launch_api.cpp
  src/memory.cpp src/memory_api.cpp src/scheduler.cpp src/settings.cpp src/shared_memory.cpp src/stream_api.cpp
  src/streams.cpp src/symbols.cpp src/traps.cpp)
target_include_directories(cuda_emulator PUBLIC include)
target_link_libraries(cuda_emulator PRIVATE tacit_settings Boost::context)
