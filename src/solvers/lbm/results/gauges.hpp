// The flow rate and the mean pressure where fluid enters or leaves.
#pragma once

#include <deque>
#include <string>

#include "solvers/lbm/step/tap.hpp"

namespace tacit::lbm {

/// A face of the box that fluid may cross.
struct Gauge {
  std::string name;
  int face;
  double area = 0;  ///< Wetted, in the case's units.
  Point centroid;   ///< In cells of the coarsest level.
};

/// Names and faces alone.
std::vector<Gauge> list_gauges(const FlowCase& flow);

/// In the case's units.
struct GaugeValue {
  double flow_rate;  ///< Into the fluid.
  double pressure;   ///< The lattice's own, without the datum.
};

/// What the gauges add up on one level and rank, in lattice units.
class GaugeTerms {
 public:
  /// The sums of each gauge.
  enum Sum { inflow, density, sum_count };

  void add(std::size_t gauge, Sum sum, Slot slot, double weight) {
    slots_.emplace_back(share(gauge, sum, weight), slot);
  }
  void add_density(std::size_t gauge, CellAddress cell, double weight) {
    cells_.emplace_back(share(gauge, density, weight), cell);
  }
  /// Those of a sum follow each other, which is the quickest to add up.
  std::pair<Tap::Places, std::vector<TapShare>> arranged();

 private:
  static TapShare share(std::size_t gauge, Sum sum, double weight) {
    return {static_cast<std::int32_t>(gauge * sum_count + sum), static_cast<float>(weight)};
  }

  std::vector<std::pair<TapShare, Slot>> slots_;
  std::vector<std::pair<TapShare, CellAddress>> cells_;
};

/// The flow rate is what the populations carry across in the coming step, so it balances as exactly as mass does.
/// All ranks make each call together, and get the same bits whatever the decomposition.
class Gauges {
 public:
  Gauges(const FlowCase& flow, Hierarchy& hierarchy, const Communicator& ranks);

  const std::vector<Gauge>& all() const { return gauges_; }

  /// Starts the measurement of the present step, which a GPU queues behind it.
  void request(Index step);
  /// The same, unless that was done at the time. Those of earlier steps are dropped.
  const std::vector<GaugeValue>& values(Index step);

 private:
  struct OnLevel {
    std::unique_ptr<Tap> tap;
    std::vector<std::vector<std::int32_t>> drive_entries;  ///< By gauge: what a velocity face pushes in.
    std::vector<ExactSum> pushed;                          ///< Their sums, when last asked for.
    std::vector<SlipLink> slipping;                        ///< Along a wall, through a gauge's face.
  };
  struct Sample {
    Index step;
    std::vector<Tap::PendingSums> pending;
    std::vector<std::array<ExactSum, 6>> slipped;  ///< By level and face.
    std::vector<GaugeValue> values;
  };

  void add_level(const LocalLevel& local);
  void add_pushed(LocalLevel& local, Index step, std::span<ExactSum> sums);
  std::vector<GaugeValue> evaluate(const Sample& sample);

  const FlowCase& flow_;
  Hierarchy& hierarchy_;
  const Communicator& ranks_;
  std::vector<Gauge> gauges_;
  std::vector<double> cell_areas_;  ///< Of the fluid cells at each gauge, in the case's units.
  std::vector<OnLevel> levels_;
  std::deque<Sample> samples_;
};

}  // namespace tacit::lbm
