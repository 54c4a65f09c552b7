#include "flux_tube/stencils.hpp"

#include <algorithm>

namespace tacit::flux_tube {
namespace {

using SevenPoints = std::array<double, ZStencil::width>;

constexpr FivePoints first_difference{1.0 / 12, -8.0 / 12, 0, 8.0 / 12, -1.0 / 12};
constexpr FivePoints second_difference{-1.0 / 12, 16.0 / 12, -30.0 / 12, 16.0 / 12, -1.0 / 12};
constexpr FivePoints fourth_difference{1, -4, 6, -4, 1};
constexpr SevenPoints upwind_difference{-2.0 / 60, 15.0 / 60, -60.0 / 60, 20.0 / 60, 30.0 / 60, -3.0 / 60, 0};

template <std::size_t N>
std::array<double, N> combine(double a, const std::array<double, N>& x, double b = 0,
                              const std::array<double, N>& y = {}) {
  std::array<double, N> sum{};
  for (std::size_t n = 0; n < N; ++n) sum[n] = a * x[n] + b * y[n];
  return sum;
}

SevenPoints widened(const FivePoints& five) { return {0, five[0], five[1], five[2], five[3], five[4], 0}; }

/// Takes the weights of the ghosts beyond the end of a chain away. Where `extrapolated(side)`, the ghosts are f0 and
/// then 2 f0 − f1, so their weights go to those points; elsewhere the ghosts are zero.
template <class Extrapolated>
SevenPoints end_chain(SevenPoints weights, Index iz, Index nz, Extrapolated extrapolated) {
  for (const int side : {-1, 1}) {
    const Index last = ZStencil::most_reach + (side < 0 ? -iz : nz - 1 - iz);
    for (Index n = last + side, beyond = 0; n >= 0 && n < ZStencil::width; n += side, ++beyond) {
      if (extrapolated(side)) {
        weights[last] += static_cast<double>(1 + beyond) * weights[n];
        weights[last - side] -= static_cast<double>(beyond) * weights[n];
      }
      weights[n] = 0;
    }
  }
  return weights;
}

/// `centred` conserves free energy but for what leaves a chain, and `whole` is what the step uses.
template <class Extrapolated>
SevenPoints part_of_stencil(int kind, int end, const SevenPoints& centred, const SevenPoints& whole, Index iz, Index nz,
                            Extrapolated extrapolated) {
  const auto ended = [&](const SevenPoints& weights) {
    return end == ZStencil::link
               ? weights
               : end_chain(weights, iz, nz, [&](int side) { return end == ZStencil::outflow && extrapolated(side); });
  };
  if (kind == ZStencil::whole) return ended(whole);
  if (kind == ZStencil::dissipation) return ended(combine(1, whole, -1, centred));
  return end == ZStencil::outflow
             ? combine(1, ended(centred), -1, end_chain(centred, iz, nz, [](int) { return false; }))
             : SevenPoints{};
}

template <class Visit>
void for_each_z_stencil(const PhaseSpace& space, const Layout& layout, Visit visit) {
  for (int kind = 0; kind < ZStencil::kinds; ++kind) {
    for (int end = 0; end < ZStencil::ends; ++end) {
      for (Index iz = layout.z.begin; iz < layout.z.end; ++iz) {
        for (Index s = layout.species.begin; s < layout.species.end; ++s) visit(kind, end, iz, space.tube.species[s]);
      }
    }
  }
}

SevenPoints streaming_stencil(const PhaseSpace& space, int kind, int end, Index iz, double velocity) {
  const Dissipation& eta = space.tube.dissipation;
  const double rate = -velocity * space.line[iz].parallel_gradient / space.dz;
  const SevenPoints centred = combine(rate, widened(first_difference));
  SevenPoints upwind = combine(velocity > 0 ? rate : -rate, upwind_difference);
  if (velocity < 0) std::reverse(upwind.begin(), upwind.end());
  const SevenPoints whole = combine(1, eta.upwind ? upwind : centred, -eta.parallel, widened(fourth_difference));
  const auto flows_out = [&](int side) { return side * velocity > 0; };
  return part_of_stencil(kind, end, centred, whole, iz, space.nz, flows_out);
}

}  // namespace

FivePoints collisions_along_v(const PhaseSpace& space, Index n) {
  return combine(1 / (space.dv * space.dv), second_difference, space.v(n) / space.dv, first_difference);
}

FivePoints collisions_along_mu(const PhaseSpace& space, Index iz, Index m) {
  const double spacing = space.v_perp(iz, 1);
  const double v = space.v_perp(iz, m);
  FivePoints weights =
      m == 0 ? combine(2 / (spacing * spacing), second_difference)
             : combine(1 / (spacing * spacing), second_difference, (1 / v + v) / spacing, first_difference);
  weights[2] += 3;
  for (Index n = 0; n < 5; ++n) {
    const Index there = m + n - 2;
    if (there < 0) weights[2 - m - there] += weights[n];  // h is even in v⊥
    if (there < 0 || there >= space.nmu) weights[n] = 0;
  }
  return weights;
}

std::vector<double> v_stencils(const PhaseSpace& space, const Layout& layout) {
  std::vector<double> rows(Index{VStencil::kinds} * VStencil::columns * layout.v_stride);
  for (Index n = layout.v.begin; n < layout.v.end; ++n) {
    const std::array stencils{combine(1 / space.dv, first_difference),
                              combine(-space.tube.dissipation.velocity, fourth_difference),
                              collisions_along_v(space, n)};
    for (int kind = 0; kind < VStencil::kinds; ++kind) {
      const auto entry = [&](Index column) -> double& {
        return rows[kind * VStencil::columns * layout.v_stride +
                    layout.entry(n - layout.v.begin, column, VStencil::columns)];
      };
      for (Index there = std::max<Index>(n - 2, 0); there <= std::min(n + 2, space.nv - 1); ++there) {
        const double weight = stencils[kind][there - n + 2];
        const Index ghost = there < layout.v.begin ? there - layout.v.begin + 2 : there - layout.v.end + 2;
        entry(layout.v.contains(there) ? VStencil::own + there - n + 2 : VStencil::ghost + ghost) = weight;
        entry(VStencil::on_maxwellian) += weight * space.maxwellian_v(there);
        entry(VStencil::on_current) += weight * space.v(there) * space.maxwellian_v(there);
      }
    }
  }
  return rows;
}

std::vector<double> z_stencils(const PhaseSpace& space, const Layout& layout) {
  std::vector<double> rows;
  for_each_z_stencil(space, layout, [&](int kind, int end, Index iz, const Species& species) {
    const std::size_t first = rows.size();
    rows.resize(first + ZStencil::width * layout.v_stride);
    for (Index n = 0; n < layout.v.size(); ++n) {
      const SevenPoints weights =
          streaming_stencil(space, kind, end, iz, species.thermal_speed() * space.v(layout.v.begin + n));
      for (int offset = 0; offset < ZStencil::width; ++offset)
        rows[first + layout.entry(n, offset, ZStencil::width)] = weights[offset];
    }
  });
  return rows;
}

std::vector<double> z_stencils_of_phi(const PhaseSpace& space, const Layout& layout) {
  const SevenPoints slope = combine(1 / space.dz, widened(first_difference));
  const auto extrapolated = [&](int /*side*/) { return space.tube.resolution.chain_ends != ChainEnds::mixed; };
  std::vector<double> all;
  for_each_z_stencil(space, layout, [&](int kind, int end, Index iz, const Species& /*species*/) {
    const SevenPoints weights = part_of_stencil(kind, end, slope, slope, iz, space.nz, extrapolated);
    all.insert(all.end(), weights.begin(), weights.end());
  });
  return all;
}

}  // namespace tacit::flux_tube
