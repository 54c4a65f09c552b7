// What is done with a lattice on a GPU between steps.
#include "gpu/space.hpp"
#include "solvers/lbm/step/gpu/gpu_lattice.hpp"
#include "solvers/lbm/step/gpu/gpu_measures.cuh"
#include "solvers/lbm/step/gpu/gpu_mesh.cuh"

namespace tacit::lbm {
namespace {

using gpu::launch;

template <class T>
void clear(T* values, Index count, const gpu::Stream& stream) {
  gpu::check(cudaMemsetAsync(values, 0, count * sizeof(T), static_cast<cudaStream_t>(stream.handle.get())));
}

template <int Q, class Stored>
class GpuAccess final : public GpuLattice {
 public:
  GpuAccess(const Level& level, Mesh& mesh, gpu::Device& device)
      : GpuLattice(level, mesh, device),
        device_(device),
        mesh_(level, mesh, device),
        level_number_(level.number),
        arrays_(level.flow),
        stride_(mesh.layout.direction_stride()),
        readout_{Readout<Real>::template make<Real>(level.relaxation), cell_force<Real>(), buoyant_force<Real>()},
        slip_links_(device.upload(placed_slip_links(mesh.wall_layer, slips()))),
        kept_(device.allocate<Moments<Real>>(level.flow.timetable.fields.steps > 0 && !level.flow.mean_fields ? stride_
                                                                                                              : 0)),
        kept_copy_(device.allocate_pinned<Moments<Real>>(kept_.size)) {}

  void read(std::span<const Stretch> cells, int array, Index step, std::span<double> values) override {
    mesh_.with_device_copy("read the state", values, [&](double* on_device) {
      with_array(array, step, [&]<class T>(Populations<T> g, int direction) {
        launch(read_cells<T>, threads_for(cells.size()), stream(), g, direction, mesh_.stage(cells), on_device);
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

  void read_moments(std::span<const Stretch> cells, Index step, std::span<Moments<double>> moments) override {
    if (cells.empty()) return;
    const bool kept = step == arrived_step_;
    std::vector<Moments<Real>> fresh(kept ? 0 : moments.size());
    if (!kept) {
      mesh_.with_device_copy("read the moments", std::span(fresh), [&](Moments<Real>* on_device) {
        launch(read_cell_moments<Q, Stored>, threads_for(cells.size()), stream(), at(step), readout_,
               mesh_.stage(cells), by_offset, on_device);
      });
    }
    for (const Stretch& stretch : cells) {
      const Moments<Real>* from = kept ? kept_copy_.data() + stretch.address.place() : &fresh[stretch.offset];
      std::transform(from, from + stretch.length, &moments[stretch.offset], [](const Moments<Real>& cell) {
        return Moments<double>{cell.density, {cell.velocity.x, cell.velocity.y, cell.velocity.z}};
      });
    }
  }

  bool keep_moments(Index step) override {
    kept_step_ = step;
    gpu::naming_errors("keep the moments", [&] { kept_.size > 0 ? send_moments(step) : fetch_moments_in_parts(step); });
    return kept_.size > 0;
  }

  void await_moments() override {
    if (std::exchange(arrived_step_, kept_step_) != kept_step_) device_.finish(copy_stream_);
  }

  void prepare_readings(std::vector<Stretch> probed, Index most_pending) override {
    probed_ = device_.upload(probed);
    readings_.emplace(device_, mesh_.fluid_on_host(), mesh_.frames.size, probed_.size, most_pending);
  }

  // None changes what another reads, so they are parallel branches.
  void record_measures(Recorder& routine, const Measures& measures) override {
    const auto add = [&](const char* name, auto work) {
      routine.task(name, {}, DeviceKernel([=, this](const DeviceCall& call) {
                     work(MeasuredState<Stored>{at(0), level_number_, call.step}, call.stream);
                   }));
    };
    if (measures.sums) add("sum the cells", std::bind_front(&GpuAccess::sum_cells, this, measures.change));
    if (measures.bodies_and_probes) {
      add("sum the loads", std::bind_front(&GpuAccess::add_up_loads, this));
      add("read the probes", std::bind_front(&GpuAccess::read_probes, this));
    }
    if (measures.adds_to_means())
      add("sample the means", std::bind_front(&GpuAccess::add_to_means, this, measures.means));
  }

  PendingReading take_reading(Index /*step*/, const Measures& measures) override { return readings_->take(measures); }

 private:
  using Real = Arithmetic<Stored>;

  /// A warp for every four stretches, up to a few times what a large GPU holds at once.
  static Index threads_for(Index stretches) {
    return std::min<Index>(ceil_div(stretches, 4), 8192) * gpu::warp_threads;
  }

  gpu::Stream stream() const { return device_.main_stream(); }
  Populations<Stored> at(Index step) const { return GpuLattice::at<Stored>(step); }
  Real* extra(int array) const { return GpuLattice::extra<Real>(array); }

  /// An array after the directions is laid out as the population at rest is.
  template <class Visit>
  void with_array(int array, Index step, Visit visit) const {
    if (array < Q) return visit(at(step), array);
    visit(Populations<Real>{extra(array), stride_, step}, 0);
  }

  void sum_cells(bool compare, MeasuredState<Stored> state, const gpu::Stream& on) const {
    clear(readings_->sums(), 1, on);
    launch(sum_over_cells<Q, Stored>, threads_for(mesh_.fluid.size), on, state, readout_, list_of(mesh_.fluid),
           compare ? extra(arrays_.earlier_velocity) : nullptr, readings_->sums());
  }

  void add_up_loads(MeasuredState<Stored> state, const gpu::Stream& on) const {
    if (mesh_.frames.size == 0) return;
    clear(readings_->loads(), mesh_.frames.size, on);
    const auto sum = [&]<class Link>(const gpu::Array<Link>& links) {
      // Few links are spread over many warps, and many share the cost of a warp's sum.
      const Index per_warp = std::clamp<Index>(links.size / 100'000, 4, 32) * gpu::warp_threads;
      launch(sum_loads<Stored, Link>, ceil_div(links.size, per_warp) * gpu::warp_threads, on, state, list_of(links),
             per_warp, mesh_.frames.data(), readings_->loads());
    };
    sum(mesh_.wall_links);
    sum(general_walls());
    sum(slip_links_);
    add_moving_loads(state.run_step, readings_->loads(), on);
  }

  void read_probes(MeasuredState<Stored> state, const gpu::Stream& on) const {
    launch(read_probed_cells<Q, Stored>, probed_.size, on, state, readout_, list_of(probed_), readings_->probed());
  }

  void add_to_means(MeanSteps steps, MeasuredState<Stored> state, const gpu::Stream& on) const {
    launch(sample_means<Q, Stored>, threads_for(mesh_.fluid.size), on, state, readout_, list_of(mesh_.fluid),
           extra(arrays_.means), steps);
  }

  void send_moments(Index step) {
    device_.finish(copy_stream_);
    launch(read_cell_moments<Q, Stored>, threads_for(mesh_.fluid.size), stream(), at(step), readout_,
           list_of(mesh_.fluid), Index{0}, kept_.data());
    device_.finish(stream());
    device_.copy(kept_copy_.data(), kept_.data(), kept_.size * sizeof(Moments<Real>), copy_stream_);
  }

  void fetch_moments_in_parts(Index step) {
    constexpr Index stretches_at_once = 1024;
    if (kept_copy_.size == 0) kept_copy_ = gpu::Space{}.allocate<Moments<Real>>(stride_);
    for (Index first = 0; first < mesh_.fluid.size; first += stretches_at_once) {
      const Range some{first, std::min(first + stretches_at_once, mesh_.fluid.size)};
      const Range places = mesh_.places_of(some);
      auto* on_device = mesh_.template scratch<Moments<Real>>(places.size());
      launch(read_cell_moments<Q, Stored>, threads_for(some.size()), stream(), at(step), readout_,
             List<Stretch>{mesh_.fluid.data() + first, some.size()}, places.begin, on_device);
      device_.copy_now(kept_copy_.data() + places.begin, on_device, places.size() * sizeof(Moments<Real>));
    }
  }

  gpu::Device& device_;
  DeviceMesh mesh_;
  int level_number_;
  CellArrays arrays_;
  Index stride_;
  CellReadout<Real> readout_;
  gpu::Array<PlacedSlipLink> slip_links_;
  gpu::Array<Stretch> probed_;
  std::optional<DeviceReadings> readings_;
  // A snapshot's moments, by place. If the device has room for them, they travel to the host while the steps go on.
  gpu::Array<Moments<Real>> kept_;
  gpu::Array<Moments<Real>> kept_copy_;
  gpu::Stream copy_stream_ = device_.make_stream(false);
  Index kept_step_ = -1;
  Index arrived_step_ = -1;
};

}  // namespace

std::unique_ptr<Lattice> make_gpu_lattice(const Level& level, Mesh& mesh, gpu::Device& device) {
  return with_stencil(level.flow.q, [&](auto q) {
    return with_storage(level.flow.execution.precision, [&](auto value) -> std::unique_ptr<Lattice> {
      return std::make_unique<GpuAccess<decltype(q)::value, decltype(value)>>(level, mesh, device);
    });
  });
}

}  // namespace tacit::lbm
