#include "report/surface_section.hpp"

#include <fmt/format.h>

#include "report/cell_facets.hpp"
#include "report/chart.hpp"
#include "report/html.hpp"
#include "report/shaded_view.hpp"

namespace tacit::report {
namespace {

/// Bodies that are drawn together.
struct Scene {
  JsonNode entry;
  std::vector<JsonNode> pictures;
  Facets facets;
  std::string remark;

  std::string title(std::size_t picture) const {
    const std::string& name = entry["title"].text();
    return name + (name.empty() ? "" : ": ") + pictures[picture]["title"].text() +
           (facets.are_means ? ", averaged over time" : " at t = " + number_text(facets.time));
  }
};

/// A file that is not there may well not have been asked for.
Scene read_scene(const std::filesystem::path& folder, const JsonNode& entry, std::vector<std::string>& warnings) {
  Scene scene{entry, entry["pictures"].children()};
  for (const std::string& name : entry["files"].texts()) {
    try {
      if (std::filesystem::exists(folder / name)) scene.facets.append(read_surface_file(folder / name, scene.pictures));
    } catch (const std::runtime_error& error) {
      warnings.push_back(fmt::format("{} {}, and is left out.", name, symptom(error)));
    }
  }
  return scene;
}

Scene scene_of_cells(const JsonNode& entry, const JsonNode& fields, const FieldPictures& snapshots,
                     std::vector<std::string>& warnings) {
  Scene scene{entry, entry["cell_pictures"].children()};
  if (scene.pictures.empty() || snapshots.moments.empty() || snapshots.stored.dimensions != 3) return scene;
  try {
    const SliceReader file(snapshots.last_file, {});
    const std::optional<Subject> subject = find_subject(file, fields);
    if (!subject) return scene;
    const bool is_porous = snapshots.read.through == Cuts::Through::pores;
    const Box cells = cells_to_wrap(*subject, is_porous, file.grid());
    scene.facets = wrap_cells(file, fields["mask"].text(), cells, subject->is_fluid, scene.pictures);
    scene.facets.time = snapshots.moments.back().time;
    scene.remark = subject->is_fluid
                       ? "This is the space that the fluid fills, drawn from the cells of the last snapshot."
                       : "The bodies are drawn from the cells of the last snapshot.";
    if (cells.volume() < subject->cells.volume())
      scene.remark +=
          fmt::format(" It shows the middle {} × {} × {} of them.", cells.size().x, cells.size().y, cells.size().z);
  } catch (const std::runtime_error& error) {
    warnings.push_back(fmt::format("The last snapshot {}, so no surface is drawn from it.", symptom(error)));
  }
  return scene;
}

std::vector<Camera> cameras_of(const Scene& scene) {
  std::vector<Camera> cameras;
  for (const JsonNode& view : scene.entry["views"].children())
    cameras.push_back(camera_from(view["from"].point(), view["up"].point()));
  return cameras.empty() ? broadside_cameras(scene.facets.points) : cameras;
}

ColourScale surface_scale(const Scene& scene, std::size_t picture) {
  const JsonNode& entry = scene.pictures[picture];
  Spread spread;
  spread.bulk = survey(scene.facets.pictures[picture], outlier_share(entry), spread);
  spread.round_off = std::fmax(entry["round_off"].number(), round_off_of_extremes(spread));
  return choose_scale(spread, entry["signed"].is_true());
}

std::string shaded_figures(const Scene& scene) {
  std::vector<ColourScale> scales;
  std::vector<std::vector<float>> values;
  for (std::size_t n = 0; n < scene.pictures.size(); ++n) {
    scales.push_back(surface_scale(scene, n));
    values.push_back(scene.facets.at_points(n));
  }
  const std::vector<Camera> cameras = cameras_of(scene);
  std::vector<std::string> views(scene.pictures.size());
  for (const Camera& camera : cameras) {
    const ShadedView view(scene.facets, camera);
    for (std::size_t n = 0; n < views.size(); ++n) {
      views[n] +=
          fmt::format("<div class='view' style='--aspect:{:.3f}'>{}<img alt='{}' src='{}'></div>\n", view.aspect(),
                      axes_svg(camera), escaped(scene.title(n)), view.image_url(values[n], scales[n]));
    }
  }
  std::string html;
  for (std::size_t n = 0; n < views.size(); ++n) {
    html += fmt::format("<figure><figcaption>{}</figcaption><div class='views'>{}</div>{}</figure>\n",
                        text_html(scene.title(n)), views[n], colour_bar(scales[n]));
  }
  return "<div class='scene'>" + html + "</div>\n";
}

/// Each line is a stroke of its own, so the lines need no sorting. They run anticlockwise round a body.
Chart chart_along_x(const Scene& scene, std::size_t picture) {
  constexpr std::size_t max_strokes = 5000;
  const Facets& lines = scene.facets;
  const std::vector<float> values = lines.at_points(picture);
  Chart chart{.title = scene.title(picture),
              .curves = {{"facing +y"}, {"facing −y"}},
              .round_off = std::fmax(scene.pictures[picture]["round_off"].number(), 0)};
  Range x;
  for (std::size_t n = 0; n < lines.size(); n += 1 + lines.size() / max_strokes) {
    const std::span<const std::int32_t> ends = lines.corners_of(n);
    std::vector<Sample>& side = chart.curves[lines.points[ends[1]].x < lines.points[ends[0]].x ? 0 : 1].samples;
    for (const std::int32_t point : ends) {
      side.push_back({lines.points[point].x, values[point]});
      x.include(lines.points[point].x);
    }
    side.push_back({NAN, NAN});
  }
  chart.x = linear_axis("x", x.padded(0.02));
  fit_values(chart, 0.06);
  return chart;
}

std::string scene_html(const Scene& scene) {
  if (scene.facets.corners == 4) return shaded_figures(scene);
  std::string html;
  for (std::size_t n = 0; n < scene.pictures.size(); ++n) html += chart_html(chart_along_x(scene, n));
  return "<div class='charts'>" + html + "</div>\n";
}

}  // namespace

void add_surfaces(Page& page, const std::filesystem::path& folder, const JsonNode& plots,
                  const FieldPictures& snapshots) {
  std::vector<std::string> warnings;
  std::string html;
  for (const JsonNode& entry : plots["surfaces"].children()) {
    Scene scene = read_scene(folder, entry, warnings);
    if (scene.facets.points.empty()) scene = scene_of_cells(entry, plots["fields"], snapshots, warnings);
    if (scene.facets.points.empty()) continue;
    if (!scene.remark.empty()) html += remark_html(scene.remark);
    html += scene_html(scene);
  }
  if (html.empty() && warnings.empty()) return;
  page.heading("Surfaces");
  page.warnings(warnings);
  page.add("<section id='surfaces'>\n" + html + "</section>\n");
}

}  // namespace tacit::report
