# This also goes into the preload library, which may depend on MPI alone. So it uses no other layer.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

tacit_layer(collectives
  SOURCES exchanges.cpp multicast.cpp node_stages.cpp pair_stages.cpp reduction.cpp team.cpp tree_stages.cpp
  COLD_SOURCES agreement.cpp datagrams.cpp node_memory.cpp partner_memory.cpp settings.cpp topology.cpp transport.cpp
               tuning.cpp word_file.cpp
  PUBLIC MPI::MPI_CXX)
set_target_properties(tacit_collectives PROPERTIES UNITY_BUILD ${TACIT_UNITY} UNITY_BUILD_BATCH_SIZE 0)
