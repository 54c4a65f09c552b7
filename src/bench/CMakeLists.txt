tacit_layer(bench
  COLD_SOURCES collective_bench.cpp collective_output.cpp collective_timing.cpp collective_workload.cpp
  USES collectives report run
  PRIVATE ${CMAKE_DL_LIBS})
