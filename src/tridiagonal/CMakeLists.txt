# The CPU code is compiled once, as one unit, for the program and for the library that ships alone.
# Of the other layers it takes only headers, so that the library needs none of their dependencies.
add_library(tacit_tridiagonal_headers INTERFACE)
target_link_libraries(tacit_tridiagonal_headers INTERFACE tacit_settings Threads::Threads)
target_include_directories(tacit_tridiagonal_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)

add_library(tacit_tridiagonal_cpu OBJECT
  arguments.cpp batch.cpp c_interface.cpp plan.cpp scratch.cpp staging.cpp substitution.cpp threads.cpp)
target_link_libraries(tacit_tridiagonal_cpu PRIVATE tacit_tridiagonal_headers)
target_include_directories(tacit_tridiagonal_cpu SYSTEM PRIVATE ${XSIMD_INCLUDE_DIR})
# The loops are unrolled and vectorised in the source, so -O3 would only lengthen the build.
target_compile_options(tacit_tridiagonal_cpu PRIVATE -fno-semantic-interposition $<$<CONFIG:Release>:-O2>)
set_target_properties(tacit_tridiagonal_cpu PROPERTIES
  POSITION_INDEPENDENT_CODE ON UNITY_BUILD ${TACIT_UNITY} UNITY_BUILD_BATCH_SIZE 0)

add_library(tacit_tridiagonal_shared SHARED $<TARGET_OBJECTS:tacit_tridiagonal_cpu>)
target_link_libraries(tacit_tridiagonal_shared PRIVATE tacit_tridiagonal_headers tacit_processor_check)
target_include_directories(tacit_tridiagonal_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(tacit_tridiagonal_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
set_target_properties(tacit_tridiagonal_shared PROPERTIES OUTPUT_NAME tacit_tridiagonal)

if(TACIT_ONLY AND with_cuda)
  target_sources(tacit_tridiagonal_shared PRIVATE device.cu)
elseif(TACIT_ONLY)
  target_sources(tacit_tridiagonal_shared PRIVATE no_device.cpp)
else()
  tacit_layer(tridiagonal
    SOURCES $<TARGET_OBJECTS:tacit_tridiagonal_cpu>
    GPU_SOURCES device.cu
    NO_GPU_SOURCES no_device.cpp
    USES core
    PUBLIC tacit_tridiagonal_headers)
  tacit_link_back_end(tacit_tridiagonal_shared tacit_gpu_back_end tridiagonal)
endif()
