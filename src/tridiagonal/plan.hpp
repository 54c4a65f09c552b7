#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tridiagonal/factors.hpp"

namespace tacit::tridiagonal {

/// Factors matrices, each with pivoting only if it needs that, and owns the result.
template <class M>
class FactoredMatrices {
 public:
  FactoredMatrices(const Systems<M>& matrices, const Options& options);
  FactoredMatrices(const FactoredMatrices&) = delete;
  FactoredMatrices& operator=(const FactoredMatrices&) = delete;

  const Outcome& outcome() const { return outcome_; }
  const Factors<M>& on_host() const { return on_host_; }

  /// Copies the factors to the current device.
  void upload();
  const std::optional<Factors<M>>& on_device() const { return on_device_; }

 private:
  bool factor_into_table(const Systems<M>& matrix, Index index, bool forced);
  Treatment factor_with_pivoting(const Systems<M>& matrix);

  std::vector<M> table_;
  std::vector<Treatment> treatments_;
  std::vector<std::byte> pivoted_;
  Outcome outcome_;
  Factors<M> on_host_;
  std::vector<std::shared_ptr<void>> device_memory_;
  std::optional<Factors<M>> on_device_;
};

}  // namespace tacit::tridiagonal
