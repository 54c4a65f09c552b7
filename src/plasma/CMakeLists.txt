tacit_layer(plasma
  COLD_SOURCES settings.cpp
  USES numerics run)
