#include "flux_tube/eigenvalue_watch.hpp"

#include <nlohmann/json.hpp>

namespace tacit::flux_tube {
namespace {

constexpr double steady_growth_times = 3;
/// The shape may change so many times faster than the tolerance lets σ: its tails settle last, and hardly matter.
constexpr double shape_allowance = 10;

}  // namespace

void EigenvalueWatch::look(std::span<const Number> shape, double elapsed, bool averaging, double tolerance) {
  Number overlap;
  double before = 0;
  for (std::size_t n = 0; n < shape_.size(); ++n) {
    overlap += std::conj(shape_[n]) * shape[n];
    before += std::norm(shape_[n]);
  }
  if (elapsed > 0 && std::abs(overlap) > 0) {
    double now = 0;
    double unexplained = 0;
    for (std::size_t n = 0; n < shape.size(); ++n) {
      now += std::norm(shape[n]);
      unexplained += std::norm(shape[n] - overlap / before * shape_[n]);
    }
    latest_ = std::log(overlap / before) / elapsed;
    if (averaging) {
      averaged_logarithm_ += Number(std::log(now / before) / 2, std::arg(overlap));
      averaged_time_ += elapsed;
    }
    const Number drift = latest_ - candidate_;
    const bool steady = std::abs(drift.real()) < tolerance * std::abs(latest_.real()) &&
                        std::abs(drift) < tolerance * std::abs(latest_) &&
                        std::sqrt(unexplained / now) < shape_allowance * tolerance * std::abs(latest_) * elapsed;
    steady_time_ = steady ? steady_time_ + elapsed : 0;
    if (!steady) candidate_ = latest_;
    converged_ = steady_time_ * std::abs(latest_.real()) >= steady_growth_times;
  }
  shape_.assign(shape.begin(), shape.end());
}

void EigenvalueWatch::rescale(double factor) {
  for (Number& value : shape_) value *= factor;
}

void EigenvalueWatch::restart_average() {
  averaged_logarithm_ = 0;
  averaged_time_ = 0;
}

std::optional<EigenvalueWatch::Number> EigenvalueWatch::eigenvalue() const {
  if (converged_) return latest_;
  return averaged_time_ > 0 ? std::optional(averaged_logarithm_ / averaged_time_) : std::nullopt;
}

Json EigenvalueWatch::to_json() const {
  const auto pair = [](Number value) { return Json::array({value.real(), value.imag()}); };
  Json shape = Json::array();
  for (const Number value : shape_) shape.push_back(pair(value));
  return {{"shape", shape},
          {"latest", pair(latest_)},
          {"candidate", pair(candidate_)},
          {"steady_time", steady_time_},
          {"averaged_logarithm", pair(averaged_logarithm_)},
          {"averaged_time", averaged_time_},
          {"converged", converged_}};
}

EigenvalueWatch EigenvalueWatch::from_json(const Json& json) {
  const auto number = [](const Json& pair) { return Number(pair.at(0), pair.at(1)); };
  EigenvalueWatch watch;
  for (const Json& value : json.at("shape")) watch.shape_.push_back(number(value));
  watch.latest_ = number(json.at("latest"));
  watch.candidate_ = number(json.at("candidate"));
  watch.steady_time_ = json.at("steady_time");
  watch.averaged_logarithm_ = number(json.at("averaged_logarithm"));
  watch.averaged_time_ = json.at("averaged_time");
  watch.converged_ = json.at("converged");
  return watch;
}

}  // namespace tacit::flux_tube
