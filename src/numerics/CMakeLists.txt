tacit_layer(numerics
  SOURCES lane_fft.cpp
  COLD_SOURCES cubic_spline.cpp fft.cpp quadrature.cpp tridiagonal_plan.cpp
  GPU_SOURCES device_fft.cu
  NO_GPU_SOURCES no_device_fft.cpp
  USES gpu tridiagonal
  PRIVATE PkgConfig::fftw)
