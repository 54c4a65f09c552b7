tacit_layer(surface
  SOURCES bounds_tree.cpp holes.cpp nesting.cpp parts.cpp stl_file.cpp surface.cpp triangle.cpp welding.cpp
  USES core)
