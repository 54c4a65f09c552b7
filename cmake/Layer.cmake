# Compiler settings that every target of the project shares.
add_library(tacit_settings INTERFACE)
target_include_directories(tacit_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
# Fused multiply-adds are spelt out, so that a cell gets the same bits in a SIMD lane as on its own.
set(cxx_options -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
if(TACIT_ARCH)
  list(APPEND cxx_options -march=${TACIT_ARCH})
endif()
if(TACIT_WERROR)
  list(APPEND cxx_options -Werror)
endif()
target_compile_options(tacit_settings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>")

# One folder of src/. USES names the layers that it may include; tests/test_layers.py holds it to that.
function(tacit_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES;PUBLIC;PRIVATE")
  list(TRANSFORM layer_USES PREPEND tacit_)
  add_library(tacit_${name} STATIC ${layer_SOURCES})
  target_link_libraries(tacit_${name} PUBLIC tacit_settings ${layer_USES} ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
endfunction()
