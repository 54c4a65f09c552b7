add_library(tridiagonal_test_objects OBJECT
  accuracy_test.cpp bad_input_test.cpp harness.cpp matrices.cpp method_test.cpp plan_test.cpp queue_test.cpp)
target_link_libraries(tridiagonal_test_objects PUBLIC test_support tacit_tridiagonal tacit_gpu)
set_target_properties(tridiagonal_test_objects PROPERTIES UNITY_BUILD ${TACIT_UNITY} UNITY_BUILD_BATCH_SIZE 0)

# The same tests twice: all of them with the emulator, and those of the device calls on a GPU, if there is one.
add_executable(tridiagonal_tests)
target_link_libraries(tridiagonal_tests PRIVATE tridiagonal_test_objects cuda_emulator)
tacit_link_back_end(tridiagonal_tests emulated_back_end "gpu|tridiagonal")
add_test(NAME tridiagonal_tests COMMAND tridiagonal_tests --gtest_brief=1)

add_executable(tridiagonal_gpu_tests)
target_link_libraries(tridiagonal_gpu_tests PRIVATE tridiagonal_test_objects)
tacit_link_back_end(tridiagonal_gpu_tests tacit_gpu_back_end "gpu|tridiagonal")
add_test(NAME tridiagonal_gpu_tests COMMAND tridiagonal_gpu_tests --gtest_brief=1 --gtest_filter=*/gpu:*Queue*:*Upload*)
set_tests_properties(tridiagonal_tests tridiagonal_gpu_tests PROPERTIES LABELS gpu)
