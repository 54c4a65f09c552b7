tacit_layer(graph
  SOURCES access_log.cpp engine.cpp executor.cpp graph.cpp placement.cpp recorder.cpp serial_executor.cpp thread_pool.cpp
          threaded_executor.cpp tiling.cpp trace.cpp
  USES core
  PUBLIC Threads::Threads
  PRIVATE PkgConfig::hwloc)
