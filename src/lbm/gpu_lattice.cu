#include <algorithm>
#include <bit>
#include <limits>
#include <list>

#include "lbm/gpu_access.cuh"
#include "lbm/lattice.hpp"

namespace tacit::lbm {
namespace {

using gpu::launch;

/// What does not depend on the stencil or the precision.
class DeviceMesh {
 public:
  DeviceMesh(Mesh& mesh, gpu::Device& device) : host(mesh), device_(device) {
    for (Index offset = 0; const Piece& piece : mesh.pieces(Index{1} << 20)) {
      mesh.for_each_fluid_stretch(piece, [&](Stretch stretch) {
        stretch.offset = offset;
        offset += stretch.length;
        fluid_.push_back(stretch);
      });
    }
    fluid = device.upload(fluid_);
  }

  /// Every recorded step asks for the same few sets of pieces.
  const SweepTables& tables_for(std::span<const Piece> pieces) {
    for (const auto& [known, tables] : sweeps_) {
      if (std::equal(known.begin(), known.end(), pieces.begin(), pieces.end())) return tables;
    }
    return sweeps_
        .emplace_back(std::vector(pieces.begin(), pieces.end()), SweepTables(host, pieces, gpu::block_threads, device_))
        .second;
  }

  DriveRing drive_ring(const gpu::Array<double>& ring) const {
    return {drive_entries.data(), ring.data(), host.drive.factor_count(), host.drive.changes() ? max_device_steps : 1};
  }

  /// Valid until the next call.
  List<Stretch> stage(std::span<const Stretch> stretches) {
    if (staged_.size < std::ssize(stretches)) staged_ = device_.allocate<Stretch>(2 * std::ssize(stretches));
    device_.copy_now(staged_.data(), stretches.data(), stretches.size_bytes());
    return {staged_.data(), std::ssize(stretches)};
  }

  /// Valid until the next call.
  template <class T>
  T* scratch(std::size_t count) {
    const auto bytes = static_cast<Index>(count * sizeof(T));
    if (scratch_.size < bytes) scratch_ = device_.allocate<std::byte>(2 * bytes);
    return static_cast<T*>(scratch_.memory.get());
  }

  /// Copies `values` to the device, lets `work` queue kernels on them, and copies them back.
  template <class T, class Work>
  void lend(const char* task, std::span<T> values, Work work) {
    gpu::naming_errors(task, [&] {
      T* lent = scratch<T>(values.size());
      device_.copy_now(lent, values.data(), values.size_bytes());
      work(lent);
      device_.copy_now(values.data(), lent, values.size_bytes());
    });
  }

  Survey to_survey(const DeviceSurvey& found) const {
    Survey survey{found.sums, 0, {}};
    if (fluid_.empty()) return survey;
    const auto offset = static_cast<Index>(found.fastest & ((1ULL << DeviceSurvey::offset_bits) - 1));
    const auto square = std::bit_cast<double>(found.fastest - offset);
    survey.top_speed_squared = std::isnan(square) ? std::numeric_limits<double>::infinity() : square;
    const auto after = std::upper_bound(fluid_.begin(), fluid_.end(), offset,
                                        [](Index n, const Stretch& stretch) { return n < stretch.offset; });
    survey.fastest_cell = after[-1].first + Index3{offset - after[-1].offset, 0, 0};
    return survey;
  }

  Mesh& host;

 private:
  gpu::Device& device_;
  std::vector<Stretch> fluid_;
  std::list<std::pair<std::vector<Piece>, SweepTables>> sweeps_;
  gpu::Array<Stretch> staged_;
  gpu::Array<std::byte> scratch_;

 public:
  gpu::Array<Stretch> fluid;
  gpu::Array<CutLink> cuts = device_.upload(host.cuts.items);
  gpu::Array<DriveEntry> drive_entries = device_.upload(host.drive.entries());
  gpu::Array<double> factors = device_.allocate<double>(max_device_steps * host.drive.factor_count());
  gpu::Array<double> pinned_factors = device_.allocate_pinned<double>(factors.size);
};

template <int Q, class Stored>
class GpuLattice final : public Lattice {
 public:
  GpuLattice(const FlowCase& flow, Mesh& mesh, const HaloPlan& halos, gpu::Device& device)
      : device_(device),
        mesh_(mesh, device),
        stride_(mesh.layout.direction_stride()),
        trt_(Trt<Q, Real>::template make<Real>(flow.relaxation)),
        forced_(flow.relaxation.force != Point{}),
        values_(device.allocate<Stored>(mesh.layout.value_count())),
        earlier_velocity_(device.allocate<Real>(flow.steady_change ? dimensions_of(Q) * stride_ : 0)),
        sent_(message_slots(halos.sent, device)),
        received_(message_slots(halos.received, device)),
        kept_(device.allocate<Moments<Real>>(flow.timetable.fields.steps > 0 ? stride_ : 0)),
        kept_copy_(device.allocate_pinned<Moments<Real>>(kept_.size)) {}

  HaloKernels halo_kernels() override {
    return DeviceHaloKernels{[this](std::byte* message, const DeviceCall& call) {
                               launch(pack_halo<Stored>, sent_.size, call.stream, view(call.step), list_of(sent_),
                                      reinterpret_cast<Stored*>(message));
                             },
                             [this](std::byte* message, const DeviceCall& call) {
                               launch(unpack_halo<Stored>, received_.size, call.stream, view(call.step),
                                      list_of(received_), reinterpret_cast<Stored*>(message));
                             }};
  }

  void record_drive(Recorder& step, Field drive) override {
    const Field pinned = step.field("drive factors " + std::to_string(step.index()));
    step.task("drive faces", {writes(step.field("face formulas")), writes(pinned)},
              [this](Index n) { compute_drive(n); });
    step.task("fetch drive", {reads(pinned), writes(drive)}, [this](const DeviceCall& call) { fetch_drive(call); });
  }

  SweepWork stream_and_collide() override {
    return [this](std::span<const Piece> pieces) -> DeviceKernel {
      return [this, &tables = mesh_.tables_for(pieces)](const DeviceCall& call) {
        launch(fill_links<Stored>,
               tables.runs.size * SweepTables::run_length + tables.single_copies.size + tables.cuts.size, call.stream,
               view(call.step), list_of(tables.runs), list_of(tables.single_copies), list_of(tables.cuts),
               mesh_.cuts.data());
        launch(forced_ ? collide_cells<Q, Stored, true> : collide_cells<Q, Stored, false>, tables.threads, call.stream,
               view(call.step), list_of(tables.pieces), trt_);
        note(tables, call);
      };
    };
  }

  void read(std::span<const Stretch> cells, int array, Index step, std::span<double> values) override {
    mesh_.lend("read the state", values, [&](double* lent) {
      with_array(array, step, [&]<class T>(Populations<T> g, int direction) {
        launch(read_cells<T>, threads_for(cells.size()), stream(), g, direction, mesh_.stage(cells), lent);
      });
    });
  }

  void write(std::span<const Stretch> cells, int array, Index step, std::span<const double> values) override {
    gpu::naming_errors("write the state", [&] {
      auto* staged = mesh_.template scratch<double>(values.size());
      device_.copy_now(staged, values.data(), values.size_bytes());
      with_array(array, step, [&]<class T>(Populations<T> g, int direction) {
        launch(write_cells<T>, threads_for(cells.size()), stream(), g, direction, mesh_.stage(cells), staged);
      });
    });
  }

  bool takes_threads() const override { return false; }

  void note_links(Index step) override {
    compute_drive(step);
    const SweepTables all(mesh_.host, mesh_.host.pieces(std::numeric_limits<Index>::max()), gpu::block_threads,
                          device_);
    mesh_.lend("note the links", std::span(&step, 1), [&](const Index* number) {
      fetch_drive({stream(), {number, 0}});
      note(all, {stream(), {number, 0}});
    });
  }

  void read_moments(std::span<const Stretch> cells, Index step, std::span<Moments<double>> moments) override {
    const bool kept = step == kept_step_;
    std::vector<Moments<Real>> fresh(kept ? 0 : moments.size());
    if (kept) {
      device_.finish(copy_stream_);
    } else {
      mesh_.lend("read the moments", std::span(fresh), [&](Moments<Real>* lent) {
        launch(read_cell_moments<Q, Stored>, threads_for(cells.size()), stream(), at(step), trt_, mesh_.stage(cells),
               false, lent);
      });
    }
    for (const Stretch& stretch : cells) {
      const Moments<Real>* from = kept ? kept_copy_.data() + stretch.address.place : &fresh[stretch.offset];
      std::transform(from, from + stretch.length, &moments[stretch.offset], [](const Moments<Real>& cell) {
        return Moments<double>{cell.density, {cell.velocity.x, cell.velocity.y, cell.velocity.z}};
      });
    }
  }

  bool keep_moments(Index step) override {
    if (kept_.size == 0) return false;
    device_.finish(copy_stream_);
    launch(read_cell_moments<Q, Stored>, threads_for(mesh_.fluid.size), stream(), at(step), trt_, list_of(mesh_.fluid),
           true, kept_.data());
    device_.finish(stream());
    device_.copy(kept_copy_.data(), kept_.data(), kept_.size * sizeof(Moments<Real>), copy_stream_);
    kept_step_ = step;
    return true;
  }

  Survey survey(Index step, bool compare) override {
    DeviceSurvey found;
    mesh_.lend("survey", std::span(&found, 1), [&](DeviceSurvey* lent) {
      launch(survey_cells<Q, Stored>, threads_for(mesh_.fluid.size), stream(), at(step), trt_, list_of(mesh_.fluid),
             compare ? earlier_velocity_.data() : nullptr, lent);
    });
    return mesh_.to_survey(found);
  }

  void add_forces(std::span<ExactSum> forces) override {
    if (mesh_.cuts.size == 0) return;
    mesh_.lend("sum the forces", forces, [&](ExactSum* lent) {
      launch(sum_forces<>, ceil_div(mesh_.cuts.size, links_per_thread), stream(), list_of(mesh_.cuts), lent);
    });
  }

 private:
  using Real = Arithmetic<Stored>;

  /// A warp for every four stretches, up to a few times what a large GPU holds at once.
  static Index threads_for(Index stretches) {
    return std::min<Index>(ceil_div(stretches, 4), 8192) * gpu::warp_threads;
  }

  gpu::Stream stream() const { return device_.main_stream(); }
  Populations<Stored> at(Index step) const { return {values_.data(), stride_, step}; }
  StepView<Stored> view(gpu::StepNumber step) const {
    return {values_.data(), stride_, mesh_.drive_ring(mesh_.factors), step};
  }

  /// A component of the earlier velocity is laid out as the population at rest is.
  template <class Visit>
  void with_array(int array, Index step, Visit visit) const {
    if (array < Q) return visit(at(step), array);
    visit(Populations<Real>{earlier_velocity_.data() + (array - Q) * stride_, stride_, step}, 0);
  }

  void compute_drive(Index step) {
    mesh_.host.drive.compute_factors(step, mesh_.drive_ring(mesh_.pinned_factors).factors_of(step));
  }

  void fetch_drive(const DeviceCall& call) const {
    launch(fetch_drive_factors<Stored>, mesh_.host.drive.factor_count(), call.stream, view(call.step),
           mesh_.drive_ring(mesh_.pinned_factors));
  }

  void note(const SweepTables& tables, const DeviceCall& call) const {
    launch(lbm::note_links<Q, Stored>, tables.open_cells.size + tables.cuts.size, call.stream, view(call.step),
           list_of(tables.open_cells), list_of(tables.cuts), mesh_.cuts.data());
  }

  gpu::Device& device_;
  DeviceMesh mesh_;
  Index stride_;
  Trt<Q, Real> trt_;
  bool forced_;
  gpu::Array<Stored> values_;
  gpu::Array<Real> earlier_velocity_;
  gpu::Array<Slot> sent_;
  gpu::Array<Slot> received_;
  // A snapshot's moments, which travel to the host while the steps go on.
  gpu::Array<Moments<Real>> kept_;
  gpu::Array<Moments<Real>> kept_copy_;
  gpu::Stream copy_stream_ = device_.make_stream(false);
  Index kept_step_ = -1;
};

}  // namespace

std::unique_ptr<Lattice> make_gpu_lattice(const FlowCase& flow, Mesh& mesh, const HaloPlan& halos,
                                          gpu::Device& device) {
  return make_lattice<GpuLattice>(flow, mesh, halos, device);
}

}  // namespace tacit::lbm
