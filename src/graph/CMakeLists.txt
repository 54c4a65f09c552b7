tacit_layer(graph
  SOURCES access_log.cpp device_executor.cpp engine.cpp executor.cpp graph.cpp placement.cpp recorder.cpp segments.cpp
          serial_executor.cpp thread_pool.cpp threaded_executor.cpp tiling.cpp trace.cpp
  USES gpu
  PUBLIC Threads::Threads
  PRIVATE PkgConfig::hwloc)
