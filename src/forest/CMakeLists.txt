tacit_layer(forest
  SOURCES block_size.cpp forest.cpp hilbert.cpp
  USES core)
