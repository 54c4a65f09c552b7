#include "lbm/face_drive.hpp"

#include <algorithm>

namespace tacit::lbm {

FaceDrive::FaceDrive(const FlowCase& flow)
    : units_(flow.units), q_(flow.q), faces_(flow.faces.begin(), flow.faces.end()) {}

std::int32_t FaceDrive::add_bounce(int face, Index3 cell, int incoming_direction) {
  steady_.push_back(0);
  const Point c = to_point(velocity(incoming_direction));
  for (int axis = 0; axis < 3; ++axis) {
    if (c[axis] == 0) continue;
    // The population meets the face half-way along its link, and half-way through the step.
    contribute(faces_[face].velocity[axis], centre_of(cell) - 0.5 * c,
               6 * weight(q_, incoming_direction) * c[axis] / units_.velocity(), 0.5);
  }
  return static_cast<std::int32_t>(steady_.size()) - 1;
}

std::int32_t FaceDrive::add_pressure(int face, Point position) {
  steady_.push_back(0);
  contribute(faces_[face].pressure, position, 3 / units_.pressure(), 0);
  return static_cast<std::int32_t>(steady_.size()) - 1;
}

void FaceDrive::contribute(CaseFormula& source, Point position, double weight, double lag) {
  const double at_start = source.checked_at(units_, position, 0);
  if (!source.formula.uses("t")) {
    steady_.back() += weight * at_start;
    return;
  }
  auto term = std::find_if(terms_.begin(), terms_.end(), [&](const Term& known) { return known.source == &source; });
  if (term == terms_.end()) {
    // Kept in the order of the components, so that an entry's sum is the same on any rank.
    const auto later =
        std::find_if(terms_.begin(), terms_.end(), [&](const Term& known) { return known.source > &source; });
    term = terms_.insert(later, {&source, lag, source.formula.separate("t")});
  }
  const Point at = units_.to_case(position);
  term->entries.push_back(static_cast<std::int32_t>(steady_.size()) - 1);
  term->weights.push_back(term->amplitude_and_profile ? weight * term->amplitude_and_profile->second({at.x, at.y, at.z})
                                                      : weight);
  if (!term->amplitude_and_profile) term->positions.push_back(at);
}

void FaceDrive::make_tables() {
  tables_ = steady_;
  if (changes()) tables_.resize(max_recorded_steps * steady_.size());
}

void FaceDrive::update(Index step) {
  if (!changes()) return;
  double* table = &tables_[table_start(step)];
  std::copy(steady_.begin(), steady_.end(), table);
  for (Term& term : terms_) {
    const double time = std::max(static_cast<double>(step) - term.lag, 0.0) * units_.time;
    const double amplitude = term.amplitude_and_profile ? term.amplitude_and_profile->first({0, 0, 0, time}) : 0;
    for (std::size_t n = 0; n < term.entries.size(); ++n) {
      table[term.entries[n]] +=
          term.weights[n] * (term.positions.empty() ? amplitude : term.source->at(term.positions[n], time));
    }
  }
}

}  // namespace tacit::lbm
