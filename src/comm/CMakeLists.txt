tacit_layer(comm
  SOURCES collective.cpp
  COLD_SOURCES communicator.cpp halo_exchange.cpp messenger.cpp trade.cpp transpose.cpp
  USES collectives graph
  PUBLIC MPI::MPI_CXX)
