#include "solvers/lbm/mesh/face_drive.hpp"

#include <algorithm>

#include "solvers/lbm/case/sample.hpp"
#include "solvers/lbm/physics/opening_links.hpp"

namespace tacit::lbm {

FaceDrive::FaceDrive(const FlowCase& flow, const Units& units)
    : units_(units),
      q_(flow.q),
      faces_(flow.faces.begin(), flow.faces.end()),
      datum_(flow.datum),
      coarseness_(units.length / flow.units.length),
      has_openings_(!flow.openings.empty()),
      factor_count_(has_openings_ ? OpeningFactors::first_of(static_cast<int>(flow.openings.size())) : 1) {}

std::int32_t FaceDrive::add_bounce(int face, Index3 cell, int incoming_direction) {
  entries_.emplace_back();
  const Point c = to_point(velocity(incoming_direction));
  for (int axis = 0; axis < 3; ++axis) {
    if (c[axis] == 0) continue;
    const double share = 6 * weight(q_, incoming_direction) * c[axis] / units_.velocity();
    if (faces_[face].turbulence) {
      entries_.back().weights[axis] = share;
      entries_.back().factors[axis] = gust_factors(faces_[face].turbulence, face, cell) + axis;
    } else {
      // The population meets the face half-way along its link, and half-way through the step.
      contribute(axis, faces_[face].velocity[axis], centre_of(cell) - 0.5 * c, share, 0.5);
    }
  }
  return static_cast<std::int32_t>(entries_.size()) - 1;
}

std::int32_t FaceDrive::add_velocity(int face, Point position) {
  entries_.emplace_back();
  for (int axis = 0; axis < 3; ++axis)
    contribute(axis, faces_[face].velocity[axis], position, 1 / units_.velocity(), 0.5);
  return static_cast<std::int32_t>(entries_.size()) - 1;
}

Point FaceDrive::velocity_at_start(int face, Point position) {
  return 1 / units_.velocity() * velocity_at(faces_[face].velocity, units_, position, 0);
}

void FaceDrive::add_inflow(int face, Index3 cell, Point position, double share) {
  const int axis = face / 2;
  const int part = (axis + 1) % 3;
  const double weight = (face % 2 == 0 ? share : -share) / units_.velocity();
  if (faces_[face].turbulence) {
    entries_.back().weights[part] = weight;
    entries_.back().factors[part] = gust_factors(faces_[face].turbulence, face, cell) + axis;
    return;
  }
  CaseFormula& speed = faces_[face].velocity[axis];
  // A profile may end at the wall, and round-off may put the position beyond that.
  if (!std::isfinite(speed.at(units_.to_case(position), 0))) return;
  contribute(part, speed, position, weight, 0.5);
}

std::int32_t FaceDrive::add_gust(const Opening& opening, Index3 cell) {
  return gust_factors(opening.turbulence, std::nullopt, cell);
}

std::int32_t FaceDrive::gust_factors(const std::shared_ptr<const TurbulentInflow>& inflow, std::optional<int> face,
                                     Index3 cell) {
  auto inlet = std::ranges::find(inlets_, inflow.get(), &TurbulentInlet::inflow);
  if (inlet == inlets_.end()) inlet = inlets_.insert(inlet, {inflow.get(), face, InletGusts(inflow)});
  const auto [known, is_new] = inlet->first_factors.try_emplace({cell.x, cell.y, cell.z}, factor_count_);
  if (!is_new) return known->second;
  factor_count_ += 3;
  const Point position = centre_of(cell) + (face ? 0.5 * to_point(outward_of(*face)) : Point{});
  inlet->gusts.add(coarseness_ * position);
  inlet->cells.push_back(
      {position, face ? velocity_at(faces_[*face].velocity, units_, position, 0) : Point{}, known->second});
  return known->second;
}

void FaceDrive::compute_gusts(TurbulentInlet& inlet, Index step, double* factors) {
  // A face acts half-way through this step, and an opening half-way through the next.
  const double time = units_.time_at(std::max(static_cast<double>(step) + (inlet.face ? -0.5 : 0.5), 0.0));
  const bool mean_changes = inlet.face && changes(*inlet.face);
  inlet.gusts.move_to(time);
  for (std::size_t n = 0; TurbulentInlet::Cell & cell : inlet.cells) {
    for (int axis = 0; mean_changes && axis < 3; ++axis)
      cell.mean[axis] = faces_[*inlet.face].velocity[axis].at(units_.to_case(cell.position), time);
    const Point gust = inlet.gusts[n++];
    const Point value = inlet.face ? cell.mean + norm(cell.mean) * gust : gust;
    for (int axis = 0; axis < 3; ++axis) factors[cell.first_factor + axis] = value[axis];
  }
}

std::int32_t FaceDrive::add_pressure(int face, Point position) {
  entries_.emplace_back();
  CaseFormula& given = faces_[face].pressure;
  const double weight = 3 / units_.pressure();
  const Point place = coarseness_ * position;
  // Large pressures cancel before they are scaled, so that their level costs no digits.
  double steady = -datum_.hydrostatic_in(given, datum_.open_faces[face].value_or(place), place);
  double level = datum_.level;
  if (datum_.face && faces_[*datum_.face].changes()) {
    contribute(1, faces_[*datum_.face].pressure, (1 / coarseness_) * datum_.anchor, -weight, 0);
    level = 0;
  }
  if (given.formula.uses("t")) contribute(0, given, position, weight, 0);
  steady += (given.formula.uses("t") ? 0 : given.checked_at(units_, position, 0)) - level;
  entries_.back().weights[2] = weight * steady;
  return static_cast<std::int32_t>(entries_.size()) - 1;
}

void FaceDrive::contribute(int part, CaseFormula& source, Point position, double weight, double lag) {
  DriveEntry& entry = entries_.back();
  entry.weights[part] = weight * source.checked_at(units_, position, 0);
  if (!source.formula.uses("t")) return;

  auto term = std::find_if(terms_.begin(), terms_.end(), [&](const Term& known) { return known.source == &source; });
  if (term == terms_.end()) term = terms_.insert(term, {&source, lag, source.formula.separate("t")});
  const Point at = units_.to_case(position);
  if (!term->amplitude_and_profile || term->factors.empty()) term->factors.emplace_back(factor_count_++, at);
  entry.factors[part] = term->factors.back().first;
  entry.weights[part] =
      term->amplitude_and_profile ? weight * term->amplitude_and_profile->second({at.x, at.y, at.z}) : weight;
}

ForceFactor FaceDrive::add_force(const Formula& force, const Layout& layout) {
  if (!force.uses("t")) return {};
  const auto parts = force.separate("t");
  ForceTerm& term = forces_.emplace_back(ForceTerm{parts ? parts->first : force, {factor_count_, !parts}});
  factor_count_ += parts ? 1 : layout.direction_stride();
  if (!parts) {
    for (const Box& patch : layout.patches())
      std::ranges::copy(layout.stretches(patch), std::back_inserter(term.cells));
  }
  return term.factor;
}

void FaceDrive::compute_force(ForceTerm& force, double time, double* factors) const {
  double* own = factors + force.factor.first;
  if (!force.factor.per_cell) *own = force.formula({0, 0, 0, time});
  for (const Stretch& stretch : force.cells) {
    for (Index n = 0; n < stretch.length; ++n) {
      const Point at = units_.to_case(centre_of(stretch.first + Index3{n, 0, 0}));
      own[stretch.address.place() + n] = force.formula({at.x, at.y, at.z, time});
    }
  }
}

void FaceDrive::compute_factors(Index step, double* factors) {
  factors[0] = 1;
  if (has_openings_) opening_factors(step, factors);
  for (ForceTerm& force : forces_) compute_force(force, units_.time_at(static_cast<double>(step)), factors);
  for (const auto& [first, compute] : others_) compute(step, factors + first);
  for (TurbulentInlet& inlet : inlets_) compute_gusts(inlet, step, factors);
  for (Term& term : terms_) {
    const double time = units_.time_at(std::max(static_cast<double>(step) - term.lag, 0.0));
    Formula& formula = term.amplitude_and_profile ? term.amplitude_and_profile->first : term.source->formula;
    for (const auto& [factor, at] : term.factors) factors[factor] = formula({at.x, at.y, at.z, time});
  }
}

}  // namespace tacit::lbm
