#include "graph/recorder.hpp"

#include <utility>

#include "core/errors.hpp"

namespace tacit {

Program Recorder::record(int steps, const std::function<void(Recorder&)>& record_step) {
  Recorder recorder;
  for (; recorder.program_.steps < steps; ++recorder.program_.steps) record_step(recorder);
  return std::move(recorder.program_);
}

Field Recorder::field(std::string_view name, const std::optional<Grid>& grid) {
  auto& fields = program_.fields;
  for (int id = 0; id < std::ssize(fields); ++id) {
    if (fields[id].name == name) return {id};
  }
  fields.push_back({std::string(name), grid});
  return {static_cast<int>(fields.size()) - 1};
}

void Recorder::sweep(std::string name, SweepCells cells, std::vector<Access> accesses, SweepKernel kernel) {
  for (const Access& written : accesses) {
    for (const Access& read : accesses) {
      expect(!written.writes || read.field.id != written.field.id || read.reach.cells == 0,
             "a sweep does not read the neighbours of cells that it writes");
    }
  }
  program_.operations.push_back(
      {Operation::Kind::sweep, std::move(name), index(), std::move(accesses), std::move(cells), std::move(kernel), {}});
}

void Recorder::task(std::string name, std::vector<Access> accesses, TaskKernel kernel) {
  SweepKernel whole = [kernel = std::move(kernel)](const Piece& /*piece*/, Index step) { kernel(step); };
  program_.operations.push_back(
      {Operation::Kind::task, std::move(name), index(), std::move(accesses), {}, std::move(whole), {}});
}

void Recorder::transfer(std::string name, std::vector<Access> accesses, Transfer transfer) {
  program_.operations.push_back(
      {Operation::Kind::transfer, std::move(name), index(), std::move(accesses), {}, {}, std::move(transfer)});
}

}  // namespace tacit
