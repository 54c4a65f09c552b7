#include "solvers/lbm/results/scalar_plots.hpp"

#include "run/plots.hpp"
#include "solvers/lbm/case/buoyancy.hpp"
#include "solvers/lbm/case/domain_reader.hpp"

namespace tacit::lbm {
namespace {

constexpr std::size_t most_curves = 6;  // the tables have them all

/// A face, an opening or a body through which a scalar may pass.
struct Exchanger {
  std::string group;
  std::string name;
  bool is_stream;

  std::string column(const std::string& key) const { return (group == "bodies" ? "" : group + ".") + name + "." + key; }
};

/// The walls come first.
std::vector<Exchanger> exchangers_of(const Scalar& scalar, const FlowCase& flow) {
  std::vector<Exchanger> all;
  for (int number = 0; number < std::ssize(scalar.boundaries); ++number) {
    const int body = number - boundary_of_body(flow, 0);
    const bool is_stream = passes_fluid(flow, number);
    const auto& [value, flux] = scalar.boundaries[number];
    if (!value && !flux && !is_stream && !(body >= 0 && scalar.conducts(body))) continue;
    all.push_back(body >= 0     ? Exchanger{"bodies", flow.bodies[body].name, false}
                  : number >= 6 ? Exchanger{"openings", flow.openings[number - 6].name, true}
                                : Exchanger{"faces", face_names[number], is_stream});
  }
  std::ranges::stable_sort(all, {}, &Exchanger::is_stream);
  all.resize(std::min(all.size(), most_curves));
  return all;
}

void put_first(Json& list, const Json& entries) {
  if (list.is_array()) list.insert(list.begin(), entries.begin(), entries.end());
}

void add_headlines(const Scalar& scalar, const FlowCase& flow, Json& list) {
  Json features = Json::array();
  const std::string mean = flow.steady_distance ? "" : "mean";
  const auto add = [&](const std::string& group, const std::string& owner, const std::string& label,
                       const std::string& key) {
    features.push_back(plots::feature(owner + ": " + (mean.empty() ? label : mean + " " + label),
                                      {group, owner, mean.empty() ? key : mean + "_" + key}));
  };
  plots::Curves values{{"scalars." + scalar.name + ".average", "average in the fluid"}};
  for (int body = 0; body < std::ssize(flow.bodies) && values.size() < most_curves; ++body) {
    if (!scalar.conducts(body)) continue;
    const std::string& name = flow.bodies[body].name;
    features.push_back(plots::feature(name + ": highest temperature", {"bodies", name, "max_temperature"}));
    values.push_back({name + ".temperature", name});
  }
  plots::Curves flows;
  for (const Exchanger& place : exchangers_of(scalar, flow)) {
    const std::string key = scalar.amount() + "_flow";
    if (place.is_stream) add(place.group, place.name, scalar.name, scalar.name);
    if (!place.is_stream) add(place.group, place.name, scalar.amount() + " flow inward", key);
    flows.push_back({place.column(key), place.name});
  }
  for (const Probe& probe : std::span(flow.probes).first(std::min(flow.probes.size(), most_curves))) {
    add("probes", probe.name, scalar.name, scalar.name);
    values.push_back({probe.name + "." + scalar.name, probe.name});
  }
  if (features.empty())
    features.push_back(plots::feature(scalar.name + ": average", {"scalars", scalar.name, "average"}));
  Json charts = Json::array({plots::labelled_chart(scalar.is_temperature ? "Temperature" : scalar.name, "", values)});
  if (!flows.empty()) charts.push_back(plots::labelled_chart("Flow of " + scalar.amount() + " inward", "", flows));
  put_first(list["headline"], features);
  put_first(list["histories"], charts);
}

void add_pictures(const Scalar& scalar, const FlowCase& flow, const FlowOutput& output, Json& list) {
  const std::string title = scalar.is_temperature ? "Temperature" : scalar.name;
  const Json style{{"signed", false}, {"outliers", 0.0}, {"in_solids", scalar.has_conductors()}};
  Json& fields = list["fields"];
  if (output.writes(scalar.name))
    put_first(fields["pictures"], Json::array({plots::with(plots::picture(title, scalar.name), style)}));
  if (flow.mean_fields)
    fields["means"].push_back(plots::with(plots::picture("Mean " + scalar.name, "mean_" + scalar.name), style));
  for (Json& profile : list["profiles"])
    put_first(profile["panels"], Json::array({plots::chart(title, {scalar.name})}));
  if (!scalar.is_temperature) return;
  for (Json& scene : list["surfaces"]) scene["pictures"].push_back(plots::picture("heat flux", "heat_flux"));
}

}  // namespace

void add_scalar_plots(const FlowCase& flow, const FlowOutput& output, Json& list) {
  if (temperature_of(flow) != nullptr && !may_move(flow)) list["headline"] = list["histories"] = Json::array();
  const std::span<const Scalar> scalars = scalars_of(flow);
  for (auto scalar = scalars.rbegin(); scalar != scalars.rend(); ++scalar) {
    if (scalars.rend() - scalar <= 3) add_headlines(*scalar, flow, list);  // a page holds a hundred curves
    add_pictures(*scalar, flow, output, list);
  }
}

}  // namespace tacit::lbm
