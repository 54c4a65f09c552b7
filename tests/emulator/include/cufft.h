// The part of cuFFT that Tacit uses, served by FFTW: complex transforms of packed arrays, with the caller's work area.
#pragma once

#include <cstddef>

#include "cuda_runtime.h"

using cufftHandle = int;
struct cufftComplex;
struct cufftDoubleComplex;

enum cufftResult { CUFFT_SUCCESS = 0, CUFFT_INVALID_PLAN = 1, CUFFT_INVALID_VALUE = 4, CUFFT_EXEC_FAILED = 6 };
enum cufftType { CUFFT_C2C = 0x29, CUFFT_Z2Z = 0x69 };

#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

cufftResult cufftCreate(cufftHandle* plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int automatic);
cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* sizes, long long* input_embedding,
                                long long input_stride, long long input_distance, long long* output_embedding,
                                long long output_stride, long long output_distance, cufftType type, long long count,
                                std::size_t* work_bytes);
cufftResult cufftSetWorkArea(cufftHandle plan, void* work_area);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction);
