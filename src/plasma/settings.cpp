#include "plasma/settings.hpp"

namespace tacit::plasma {

std::vector<std::string> shared_keys(const std::vector<std::string>& split_axes) {
  std::vector<std::string> keys{"time.step"};
  for (const std::string& axis : split_axes) keys.push_back("execution.split." + axis);
  return keys;
}

Execution read_execution(const CaseFile& file, const RunSettings& settings) {
  if (settings.precision == Precision::f16)
    file["execution"]["precision"].refuse(R"(is for lattice Boltzmann alone; use "f64" or "f32")");
  return {settings.precision == Precision::f32, settings.engine, settings.collectives,
          settings.gpu_aware_mpi.flag(false)};
}

}  // namespace tacit::plasma
