#pragma once

#include <string>
#include <vector>

#include "report/axis.hpp"

namespace tacit::report {

struct Sample {
  double x;
  double y;               ///< One that is not drawable breaks the line.
  double error = 0;       ///< Drawn as a bar, if it is positive.
  bool converged = true;  ///< If not, its dot is hollow.
};

struct Curve {
  std::string name;
  std::vector<Sample> samples;
};

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Curve> curves;
  bool dots = false;
  Range shaded;                  ///< Along x.
  std::vector<double> failures;  ///< Marked along x.
  std::vector<Sample> doubts;    ///< Ringed.
  std::string remark;
  std::string unit;
  double round_off = 0;  ///< Of the values, where it is known.
};

Range value_range(const std::vector<Curve>& curves);

/// Gives the chart a linear vertical axis, with this share of the range to spare at each end.
void fit_values(Chart& chart, double margin);

/// A <figure> with title, axes and legend.
std::string chart_html(const Chart& chart);

}  // namespace tacit::report
