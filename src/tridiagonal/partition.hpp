// One long system by the exact partition method, which needs no dominance beyond that of a stable elimination.
#pragma once

#include "tridiagonal/thomas.hpp"
#include "tridiagonal/threads.hpp"

namespace tacit::tridiagonal {

/// Single rows, the joints, cut the system into blocks. A first pass, which writes nothing, expresses the ends of each
/// block by its two joints. The joints then form a small tridiagonal system, and a second pass fills in the blocks.
/// The first and last rows are joints. The blocks fill whole strips, but for the last, which takes the rows left over.
template <class T>
class PartitionSolve {
 public:
  static constexpr Index least_rows = 3;

  PartitionSolve(const Systems<T>& system, const Options& options)
      : system_(system),
        options_(options),
        strips_(system.n - least_rows < 2 * width ? 0 : ceil_div(system.n, width * most_block_rows)),
        pitch_(strips_ == 0 ? 0 : (system.n - least_rows) / (strips_ * width)),
        joints_(strips_ * width + 2),
        scratch_(joints_ * (sizeof(Ends) + sizeof(Row<T>))) {}

  /// With a status, nothing has been written.
  Outcome run() const {
    Outcome outcome = for_each_strip([this](auto& sweep, Index block) { this->save_ends(sweep, block); });
    if (outcome.status != TACIT_GTSV_OK) return outcome;
    if (!solve_joints()) return unfit();
    for_each_strip([this](auto& sweep, Index block) { this->fill_in(sweep, block); });
    for (Index j = 0; j < joints_; ++j) system_.rhs[row_of(j) * system_.row_stride] = joint_array(3)[j];
    return outcome;
  }

 private:
  static constexpr Index width = strip_width<T>;
  static constexpr Index most_block_rows = 500;

  struct Ends {
    Spiked<T> top;
    Spiked<T> bottom;
  };

  static Outcome unfit() { return Outcome::of_system(0, TACIT_GTSV_UNFIT_METHOD); }

  Index row_of(Index joint) const { return joint == joints_ - 1 ? system_.n - 1 : joint * pitch_; }
  /// Of the block after each joint.
  Ends* ends() const { return scratch_.as<Ends>(); }
  /// The joints' lower, diagonal, upper and right side.
  T* joint_array(int which) const { return reinterpret_cast<T*>(ends() + joints_) + which * joints_; }

  /// Solves the blocks from `block` on in terms of their joints, and hands them to `use` if that was safe.
  template <class V, class Use>
  bool resolve(Index block, const Use& use) const {
    using BlockSweep = Sweep<V, T, true>;
    Systems<T> blocks = system_.band(row_of(block) + 1, row_of(block + 1) - row_of(block) - 1);
    blocks.count = BlockSweep::width;
    blocks.system_stride = pitch_ * system_.row_stride;
    const Scratch kept(BlockSweep::kept_for(blocks.n) * sizeof(typename BlockSweep::Kept));
    BlockSweep sweep(blocks, kept.as<typename BlockSweep::Kept>());
    if (!sweep.down(options_.forced()) || !(sweep.resolve_spikes() || options_.forced())) return false;
    use(sweep, block);
    return true;
  }

  template <class Use>
  Outcome for_each_strip(const Use& use) const {
    return share_out(strips_ + 1, system_.n, options_.threads, [&](Index first, Index end) {
      for (Index s = first; s < end; ++s) {
        if (!(s < strips_ ? resolve<BatchOf<T>>(s * width, use) : resolve<RealOf<T>>(s * width, use))) return unfit();
      }
      return Outcome();
    });
  }

  template <class V>
  void save_ends(const Sweep<V, T, true>& sweep, Index block) const {
    constexpr Index lanes = Strip<V, T>::lanes;
    const auto save = [&](const Spiked<Number<V, T>>& pack, Ends* to, Spiked<T> Ends::*end) {
      std::array<std::array<T, lanes>, 3> parts;
      store_pack(parts[0].data(), pack.y);
      store_pack(parts[1].data(), pack.v);
      store_pack(parts[2].data(), pack.w);
      for (Index lane = 0; lane < lanes; ++lane) to[lane].*end = {parts[0][lane], parts[1][lane], parts[2][lane]};
    };
    for (int p = 0; p < Strip<V, T>::packs; ++p) {
      save(sweep.top()[p], ends() + block + p * lanes, &Ends::top);
      save(sweep.bottom()[p], ends() + block + p * lanes, &Ends::bottom);
    }
  }

  bool solve_joints() const {
    ends()[joints_ - 1] = {Spiked<T>::after(), Spiked<T>::before()};  // no rows lie between the last and the first
    PivotWatch<RealOf<T>> watch;
    for (Index j = 0; j < joints_; ++j) {
      const Row<T> given = system_.row(row_of(j));
      const Row<T> row = joined(ends()[(j + joints_ - 1) % joints_].bottom, given, ends()[j].top);
      watch.note_couplings(quotient(given.lower, given.diagonal), quotient(given.upper, given.diagonal));
      joint_array(0)[j] = row.lower;
      joint_array(1)[j] = row.diagonal;
      joint_array(2)[j] = row.upper;
      joint_array(3)[j] = row.rhs;
    }
    if (!options_.forced() && !watch.template safe<RealOf<T>>(joints_)) return false;
    const Systems<T> joints{joints_, 1, joint_array(0),  joint_array(1), joint_array(2), joint_array(3),
                            1,       0, system_.periodic};
    return attempt_strip<RealOf<T>>(joints, options_.forced()) == Attempt::solved;
  }

  template <class V>
  void fill_in(Sweep<V, T, true>& sweep, Index block) const {
    typename Sweep<V, T, true>::Values before;
    typename Sweep<V, T, true>::Values after;
    for (int p = 0; p < Strip<V, T>::packs; ++p) {
      const T* const x = joint_array(3) + block + p * Strip<V, T>::lanes;
      before[p] = load_pack<V>(x);
      after[p] = load_pack<V>(x + 1);
    }
    sweep.combine(before, after);
  }

  Systems<T> system_;
  Options options_;
  Index strips_;
  Index pitch_;  ///< From joint to joint.
  Index joints_;
  Scratch scratch_;
};

}  // namespace tacit::tridiagonal
