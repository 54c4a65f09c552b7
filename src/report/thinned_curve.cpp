#include "report/thinned_curve.hpp"

namespace tacit::report {
namespace {

constexpr double gap = std::numeric_limits<double>::quiet_NaN();

}  // namespace

void ThinnedCurve::Stretch::absorb(const Stretch& later) {
  if (std::isnan(least.y) || later.least.y < least.y) least = later.least;
  if (std::isnan(greatest.y) || later.greatest.y > greatest.y) greatest = later.greatest;
  broken = broken || later.broken;
}

void ThinnedCurve::add(Sample sample) {
  if (!is_drawable(sample.y)) sample.y = gap;
  if (count_ == 0) first_ = sample;
  last_ = sample;
  if (count_ == max_stretches * stretch_length_) {
    for (std::size_t n = 0; n < max_stretches / 2; ++n) {
      stretches_[n] = stretches_[2 * n];
      stretches_[n].absorb(stretches_[2 * n + 1]);
    }
    stretches_.resize(max_stretches / 2);
    stretch_length_ *= 2;
  }
  const Stretch single{sample, sample, std::isnan(sample.y)};
  if (count_++ % stretch_length_ == 0) {
    stretches_.push_back(single);
  } else {
    stretches_.back().absorb(single);
  }
}

std::vector<Sample> ThinnedCurve::samples() const {
  std::vector<Sample> kept;
  if (count_ == 0) return kept;
  const auto keep = [&](const Sample& sample) {
    if (sample.x != kept.back().x) kept.push_back(sample);
  };
  kept.push_back(first_);
  for (const Stretch& stretch : stretches_) {
    const bool rising = stretch.least.x < stretch.greatest.x;
    keep(rising ? stretch.least : stretch.greatest);
    keep(rising ? stretch.greatest : stretch.least);
    if (stretch.broken) kept.push_back({kept.back().x, gap});
  }
  keep(last_);
  return kept;
}

}  // namespace tacit::report
