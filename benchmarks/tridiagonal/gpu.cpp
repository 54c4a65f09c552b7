// usage: tridiagonal_gpu_bench [--small]
// Times the tridiagonal library on a GPU, in double precision, beside cuSPARSE, textbook cyclic reduction and a copy.
// --small only shows that the solvers agree.
#include "gpu_solvers.hpp"
#include "tacit/tridiagonal.hpp"

namespace tacit::tridiagonal_bench {
namespace {

GpuSolver our_solver(gpu::Device& device, const DeviceSystems& s) {
  const Shape shape = s.shape;
  const auto workspace = device.allocate<std::byte>(tridiagonal::workspace_bytes<double>(shape.n, shape.count));
  const tridiagonal::Queue queue{device.main_stream().handle.get(), workspace.data(), workspace.size};
  const tridiagonal::Matrices<double> matrices{
      shape.n, shape.count, s.lower, s.diagonal, s.upper, shape.row_stride(), shape.system_stride()};
  return {"default",
          [=, kept_alive = workspace] { tridiagonal::check(tridiagonal::solve_on_device(matrices, s.rhs, queue)); }};
}

void time_shape(gpu::Device& device, Shape shape, int repeats) {
  const Arrays systems = random_systems(shape, 2);
  const std::size_t bytes = shape.unknowns() * sizeof(double);
  const gpu::Stream stream = device.main_stream();
  std::array<gpu::Array<double>, 4> given;
  std::array<gpu::Array<double>, 4> used;
  for (int k = 0; k < 4; ++k) {
    given[k] = device.upload(systems[k]);
    used[k] = device.allocate<double>(shape.unknowns());
  }
  const auto restore = [&] {
    for (int k = 0; k < 4; ++k) device.copy(used[k].data(), given[k].data(), bytes, stream);
  };
  const auto time = [&](const std::function<void()>& queue) {
    const std::array events{device.make_event(true), device.make_event(true)};
    std::vector<double> seconds(repeats);
    for (double& elapsed : seconds) {
      restore();
      device.record(events[0], stream);
      queue();
      device.record(events[1], stream);
      device.finish(stream);
      elapsed = device.seconds_between(events[0], events[1]);
    }
    return seconds;
  };
  print_median(shape.name(), "copy of 64 bytes", time(restore), shape);

  const DeviceSystems on_device{shape, used[0].data(), used[1].data(), used[2].data(), used[3].data()};
  std::vector<GpuSolver> solvers = cusparse_solvers(device, on_device);
  solvers.push_back(textbook_cyclic_reduction(device, on_device));
  solvers.push_back(our_solver(device, on_device));
  std::vector<double> x(shape.unknowns());
  for (const GpuSolver& solver : solvers) {
    const std::vector<double> seconds = time(solver.queue);
    device.copy_now(x.data(), on_device.rhs, bytes);
    verify(shape, systems, x, solver.name);
    print_median(shape.name(), solver.name, seconds, shape);
  }
}

}  // namespace
}  // namespace tacit::tridiagonal_bench

int main(int argc, char** argv) try {
  using namespace tacit;
  using tridiagonal_bench::Shape;
  const gpu::Inventory inventory = gpu::find_devices();
  if (inventory.devices.empty()) throw std::runtime_error(inventory.why_none);
  const std::unique_ptr<gpu::Device> device = gpu::open_device(0);
  const bool small = argc > 1 && std::string_view(argv[1]) == "--small";
  const Index scale = small ? 1 : 512;
  for (const Shape shape :
       {Shape{256, 128 * scale}, Shape{256, 128 * scale, true}, Shape{4096, scale}, Shape{32768 * scale, 1}})
    tridiagonal_bench::time_shape(*device, shape, small ? 1 : 21);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
