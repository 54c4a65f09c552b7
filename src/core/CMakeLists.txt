tacit_layer(core
  SOURCES box.cpp box_tree.cpp exact_sum.cpp global_array.cpp page_array.cpp text.cpp
  PUBLIC fmt::fmt)
target_include_directories(tacit_core SYSTEM PUBLIC ${XSIMD_INCLUDE_DIR})
target_compile_definitions(tacit_core PUBLIC TACIT_VERSION="${PROJECT_VERSION}")
