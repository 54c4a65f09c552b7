// The pressure and the shear stress on the surfaces of bodies.
#pragma once

#include <deque>
#include <functional>

#include "io/surface_file.hpp"
#include "run/window.hpp"
#include "solvers/lbm/case/flow_output.hpp"
#include "solvers/lbm/results/wall_heat.hpp"

namespace tacit::lbm {

/// What working the surfaces out takes, in bytes.
struct SurfaceMemory {
  double spread = 0;  ///< Over all ranks.
  double on_root = 0;
};

SurfaceMemory estimate_surface_memory(const FlowCase& flow, const FlowOutput& output, const Octree& tree);

/// All ranks make each call together. The root rank alone holds the surfaces and gets their numbers.
class Surfaces {
 public:
  /// Throws an InputError if the case asks for surfaces that are too large.
  Surfaces(const FlowCase& flow, const FlowOutput& output, Hierarchy& hierarchy, const Communicator& ranks);

  /// What a pressure has beyond the lattice's own and the datum at the start: the rise of the level, and all of it.
  struct Offsets {
    double rise = 0;
    double pressure = 0;
  };
  using Writer = std::function<void(const SurfaceSnapshot&)>;

  /// Samples fall on the checks of the flow, where a GPU stops anyway.
  bool sample_due(Index step) const;
  void add_sample(Index step, Offsets offsets);

  /// Hands over the files that the case asks for, one at a time.
  void write(Index step, Offsets offsets, const Writer& take, const std::optional<WallHeat>& heat = {});
  /// To those of the bodies.
  void add_results(Index step, Offsets offsets, Json& bodies);

  void add_state(std::span<const LevelArrays> levels, std::vector<GlobalArray>& arrays);
  void add_notes(Json& notes) const;
  /// With the same physics.
  void resume(const Json& notes);

 private:
  bool has_means() const { return is_measured_ && flow_.mean_fields; }
  void make_samplers();
  /// By body, level and cell.
  std::vector<WallSample> gather(Index step);
  SurfaceSnapshot describe(std::size_t body, std::span<const WallSample> links, Offsets offsets,
                           const std::optional<WallHeat>& heat) const;

  const FlowCase& flow_;
  Hierarchy& hierarchy_;
  const Communicator& ranks_;
  bool is_measured_ = false;
  bool has_files_;
  std::deque<WallSampler> samplers_;  ///< By level. Without means they are made when needed.
  Index samples_ = 0;
  Index first_sampled_step_ = 0;
  Offsets mean_offsets_;
  Index summarised_step_ = -1;
  std::vector<std::vector<std::pair<std::string, double>>> summaries_;  ///< By body.
};

}  // namespace tacit::lbm
