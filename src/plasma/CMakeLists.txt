tacit_layer(plasma
  COLD_SOURCES rank_grid.cpp settings.cpp
  USES numerics run)
