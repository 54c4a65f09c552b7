// Stands in for device_fft.cu in a build without CUDA, where there is no device to make one on.
#include "core/errors.hpp"
#include "numerics/fft.hpp"

namespace tacit {

template <class Real>
DeviceFft<Real>::DeviceFft(gpu::Device& /*device*/, FftShape /*shape*/, Index /*count*/) {
  expect(false, "a build without CUDA has no device");
}

template <class Real>
void DeviceFft<Real>::transform(std::complex<Real>* /*arrays*/, FftDirection /*direction*/,
                                const gpu::Stream& /*stream*/) const {}

template class DeviceFft<float>;
template class DeviceFft<double>;

}  // namespace tacit
