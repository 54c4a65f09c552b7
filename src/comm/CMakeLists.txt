tacit_layer(comm
  SOURCES communicator.cpp halo_exchange.cpp
  USES graph
  PUBLIC MPI::MPI_CXX)
