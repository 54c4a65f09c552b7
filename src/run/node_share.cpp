// System V's shared memory, since neither a container's small /dev/shm nor `ulimit -f` limits it, and MPI's own can
// only be freed by all ranks together.
#include "run/node_share.hpp"

#include <sys/shm.h>

#include <cstring>
#include <random>

namespace tacit {
namespace {

/// It also starts the segment, since in another container the same number is another segment's.
struct Label {
  std::int64_t segment = -1;
  std::uint64_t token = 0;
};

std::shared_ptr<std::byte> attach(const Label& label, int flags) {
  void* start = shmat(static_cast<int>(label.segment), nullptr, flags);
  if (reinterpret_cast<std::intptr_t>(start) == -1) return nullptr;
  return {static_cast<std::byte*>(start), shmdt};
}

std::shared_ptr<std::byte> create(Label& label, std::size_t bytes) {
  label = {shmget(IPC_PRIVATE, sizeof label + bytes, 0600), std::random_device()()};
  if (label.segment < 0) return nullptr;
  std::shared_ptr<std::byte> segment = attach(label, 0);
  shmctl(static_cast<int>(label.segment), IPC_RMID, nullptr);  // Linux still lets others attach it
  if (segment) std::memcpy(segment.get(), &label, sizeof label);
  return segment;
}

}  // namespace

std::shared_ptr<const std::byte> share_on_node(const Communicator& node, std::size_t bytes,
                                               const std::function<void(std::byte*)>& fill) {
  Label label;
  std::shared_ptr<std::byte> segment = node.is_root() ? create(label, bytes) : nullptr;
  if (segment) fill(segment.get() + sizeof label);
  label = node.gather_all(std::vector{label}).front().front();
  if (!node.is_root() && label.segment >= 0) segment = attach(label, SHM_RDONLY);
  node.barrier();  // the first rank must not let go before the others have it
  if (!segment || std::memcmp(segment.get(), &label, sizeof label) != 0) return nullptr;
  return {segment, segment.get() + sizeof label};
}

}  // namespace tacit
