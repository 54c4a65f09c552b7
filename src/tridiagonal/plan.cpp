#include "tridiagonal/plan.hpp"

#include "tridiagonal/device.hpp"
#include "tridiagonal/elimination.hpp"
#include "tridiagonal/lanes.hpp"

namespace tacit::tridiagonal {

template <class M>
FactoredMatrices<M>::FactoredMatrices(const Systems<M>& matrices, const Options& options)
    : table_(matrices.n * matrices.count * Factors<M>::entries + strip_width<M>),  // the last strip reads past the end
      treatments_(matrices.n == 0 ? 0 : matrices.count),
      on_host_{matrices.n, matrices.count, matrices.periodic, table_.data(), treatments_.data()} {
  const bool lone_unknown = matrices.periodic && matrices.n == 1;
  for (Index index = 0; index < std::ssize(treatments_); ++index) {
    const Systems<M> matrix = matrices.one(index);
    if (!lone_unknown && options.allows(TACIT_GTSV_THOMAS) && factor_into_table(matrix, index, options.forced())) {
      outcome_.methods |= TACIT_GTSV_THOMAS;
      continue;
    }
    treatments_[index] = lone_unknown || options.allows(TACIT_GTSV_PIVOTING)
                             ? factor_with_pivoting(matrix)
                             : Treatment{matrix.cause_of_failure(TACIT_GTSV_UNFIT_METHOD)};
    outcome_.merge(Outcome::of_system(index, treatments_[index].status, TACIT_GTSV_PIVOTING));
  }
  on_host_.pivoted = pivoted_.data();
}

template <class M>
bool FactoredMatrices<M>::factor_into_table(const Systems<M>& matrix, Index index, bool forced) {
  using Real = RealOf<M>;
  const Index n = on_host_.block_rows();
  const M zero = constant<M>(0);
  const auto put = [&](Index i, const FactorRow<M>& row) {
    M* at = table_.data() + i * Factors<M>::entries * on_host_.count + index;
    for (const M& entry : {row.inverse, row.lower, row.upper, row.spike})
      *std::exchange(at, at + on_host_.count) = entry;
  };

  Eliminated<M> state;
  PivotWatch<Real> watch;
  M spike = Spiked<M>::before().v;
  for (Index i = 0; i < n; ++i) {
    const Row<M> row = matrix.row(i);
    const M inverse = state.advance(row);
    watch.note(row.diagonal, inverse);
    if (matrix.periodic) spike = next_spike(spike, row.lower * inverse, state.u, watch);
    put(i, {inverse, i == 0 ? zero : row.lower * inverse, state.u, spike});
  }
  if (!is_finite(watch.sum) || !is_finite(state.y) || !(forced || watch.template safe<Real>(n))) return false;
  if (!matrix.periodic) return true;

  const Spiked<M> bottom{zero, spike, state.u};
  Spiked<M> top = Spiked<M>::after();
  for (Index i = n - 1; i >= 0; --i) {
    const FactorRow<M> row = on_host_.row(i, index);
    top = top.above({zero, row.spike, row.upper});
    if (!forced && top.weight() > heaviest_safe_weight) return false;
    put(i, {row.inverse, row.lower, i == n - 1 ? zero : row.upper, top.v + top.w});
  }
  const Row<M> last = matrix.row(n);
  const ClosingRow<M> closing(bottom, last, top);
  put(n, {closing.inverse_pivot, last.lower * closing.inverse_pivot, last.upper * closing.inverse_pivot, zero});
  return closing.template stands<Real>(forced);
}

template <class M>
Treatment FactoredMatrices<M>::factor_with_pivoting(const Systems<M>& matrix) {
  const Index start = std::ssize(pivoted_);
  pivoted_.resize(start + PivotedFactors<M>::bytes(matrix.n, matrix.periodic));
  return {PivotedFactors<M>{pivoted_.data() + start, matrix.n, matrix.periodic}.factor(matrix), start};
}

template <class M>
void FactoredMatrices<M>::upload() {
  std::vector<std::shared_ptr<void>> memory;
  const auto copy = [&]<class Item>(const std::vector<Item>& items) {
    return static_cast<Item*>(memory.emplace_back(copy_to_device(items.data(), items.size() * sizeof(Item))).get());
  };
  on_device_ = {on_host_.n, on_host_.count, on_host_.periodic, copy(table_), copy(treatments_), copy(pivoted_)};
  device_memory_ = std::move(memory);
}

#define TACIT_INSTANTIATE_PLAN(M) template class FactoredMatrices<M>;
TACIT_FOR_EACH_ELEMENT(TACIT_INSTANTIATE_PLAN)

}  // namespace tacit::tridiagonal
