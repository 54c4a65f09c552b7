tacit_layer(surface
  SOURCES aperture.cpp binary_stl.cpp bounds_tree.cpp edges.cpp ground.cpp holes.cpp nesting.cpp parts.cpp prism.cpp shells.cpp
          stl_file.cpp surface.cpp surface_image.cpp triangle.cpp two_sided.cpp welding.cpp
  USES core)
