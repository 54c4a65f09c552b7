#include "numerics/fft.hpp"

#include <fftw3.h>

#include <array>
#include <vector>

#include "core/errors.hpp"

namespace tacit {
namespace {

constexpr std::size_t fftw_alignment = 16;

template <class Real>
struct Fftw;

template <>
struct Fftw<double> {
  using Plan = fftw_plan;
  using Complex = fftw_complex;
  static constexpr auto plan = fftw_plan_dft;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

template <>
struct Fftw<float> {
  using Plan = fftwf_plan;
  using Complex = fftwf_complex;
  static constexpr auto plan = fftwf_plan_dft;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <class Real>
bool keeps_alignment(Index size) {
  return size * sizeof(std::complex<Real>) % fftw_alignment == 0;
}

template <class Real>
std::shared_ptr<void> plan_fftw(FftShape shape, FftDirection direction) {
  std::vector<std::complex<Real>> sample(shape.size());
  auto* values = reinterpret_cast<typename Fftw<Real>::Complex*>(sample.data());
  const std::array sizes{static_cast<int>(shape.rows), static_cast<int>(shape.columns)};
  const unsigned flags = FFTW_ESTIMATE | (keeps_alignment<Real>(shape.size()) ? 0 : FFTW_UNALIGNED);
  const auto plan = Fftw<Real>::plan(2, sizes.data(), values, values, static_cast<int>(direction), flags);
  expect(plan != nullptr, "FFTW can plan any size");
  return {plan, Fftw<Real>::destroy};
}

}  // namespace

template <class Real>
HostFft<Real>::HostFft(FftShape shape)
    : size_(shape.size()),
      forward_(plan_fftw<Real>(shape, FftDirection::forward)),
      backward_(plan_fftw<Real>(shape, FftDirection::backward)) {}

template <class Real>
void HostFft<Real>::transform(std::complex<Real>* arrays, Index count, FftDirection direction) const {
  expect(!keeps_alignment<Real>(size_) || reinterpret_cast<std::uintptr_t>(arrays) % fftw_alignment == 0,
         "arrays are aligned as their FFT plan assumes");
  void* plan = direction == FftDirection::forward ? forward_.get() : backward_.get();
  for (Index n = 0; n < count; ++n) {
    auto* values = reinterpret_cast<typename Fftw<Real>::Complex*>(arrays + n * size_);
    Fftw<Real>::execute(static_cast<typename Fftw<Real>::Plan>(plan), values, values);
  }
}

template class HostFft<float>;
template class HostFft<double>;

}  // namespace tacit
