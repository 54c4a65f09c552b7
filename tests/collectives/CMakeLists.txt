# Every rank runs these tests in step. The Python tests here start them on various ranks and nodes.
find_package(GTest REQUIRED)
add_executable(collective_tests
  bindings_test.cpp lifetime_test.cpp main.cpp multicast_test.cpp property_test.cpp rules_test.cpp stand_ins.cpp
  team_test.cpp ../support/allocations.cpp)
target_include_directories(collective_tests PRIVATE ..)
target_link_libraries(collective_tests PRIVATE tacit_preload tacit_collectives GTest::gtest ${CMAKE_DL_LIBS})
target_compile_options(collective_tests PRIVATE -O1)
set_source_files_properties(../support/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(collective_tests PROPERTIES UNITY_BUILD ${TACIT_UNITY} ENABLE_EXPORTS ON)

add_executable(plain_program plain_program.cpp)
target_link_libraries(plain_program PRIVATE tacit_settings MPI::MPI_CXX)
add_dependencies(collective_tests plain_program)
