#include "collectives/node_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "collectives/agreement.hpp"
#include "collectives/descriptor.hpp"

namespace tacit::collectives {
namespace {

/// A program with thousands of busy communicators must not fill the node's memory. Each costs a rank 0.6 to 0.9 MB.
constexpr int most_segments = 64;
std::atomic<int> segments_in_use = 0;

/// How another process finds an open file that has no name.
struct Whereabouts {
  pid_t process;
  int descriptor;
  dev_t device;
  ino_t inode;
};

Whereabouts whereabouts_of(int descriptor) {
  struct stat status {};
  fstat(descriptor, &status);
  return {getpid(), descriptor, status.st_dev, status.st_ino};
}

int open_at(const Whereabouts& file) {
  const std::string path = "/proc/" + std::to_string(file.process) + "/fd/" + std::to_string(file.descriptor);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return -1;
  if (status.st_dev == file.device && status.st_ino == file.inode) return open(path.c_str(), O_RDWR | O_CLOEXEC);
  errno = ESRCH;  // in another container the number is someone else's
  return -1;
}

}  // namespace

NodeMemory::NodeMemory(MPI_Comm ranks, std::span<const int> node) {
  if (++segments_in_use > most_segments)
    complaint_ = "more than " + std::to_string(most_segments) + " communicators want shared memory at once";

  const auto lanes = static_cast<int>(node.size());
  const auto my_lane = static_cast<int>(std::find(node.begin(), node.end(), rank_in(ranks)) - node.begin());
  const bool creates = lanes > 1 && my_lane == 0;
  const Descriptor created(creates ? open("/dev/shm", O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600) : -1);
  if (creates && created.number() < 0) complaint_ = system_complaint("cannot make a file in /dev/shm", errno);
  const Whereabouts whereabouts = gather_from_all(whereabouts_of(created.number()), ranks)[node.front()];
  if (lanes > 1 && complaint_.empty()) {
    const Descriptor file(open_at(whereabouts));
    if (file.number() < 0) {
      complaint_ = system_complaint("cannot open another rank's shared memory through /proc", errno);
    } else {
      map(file.number(), lanes, my_lane);
    }
  }
  // The ranks meet here, and the file can be found only while its creator has it open.
  complaint_ = first_complaint(complaint_, ranks);
}

NodeMemory::~NodeMemory() {
  if (memory_ != nullptr) munmap(memory_, bytes_);
  --segments_in_use;
}

void NodeMemory::map(int file, int lanes, int my_lane) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::vector shapes{short_slots, long_slots, short_slots, long_slots};
  if (lanes >= least_ranks_slicing) shapes.push_back(long_slots);
  std::size_t share = 0;
  for (const Ring::Shape& shape : shapes) share += shape.lane_bytes();
  share = (share + page - 1) / page * page;
  // Otherwise a full /dev/shm would show only as SIGBUS. Each rank claims its own lanes, which puts them near its core.
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(file, static_cast<off_t>(my_lane * share), static_cast<off_t>(share));
  if (error != 0) {
    complaint_ = system_complaint("cannot claim " + std::to_string(share / 1024) + " KiB a rank in /dev/shm", error);
    return;
  }
  void* memory = mmap(nullptr, lanes * share, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) {
    complaint_ = system_complaint("cannot map shared memory", errno);
    return;
  }
  memory_ = static_cast<std::byte*>(memory);
  bytes_ = lanes * share;
  std::byte* lane = memory_;
  for (const Ring::Shape& shape : shapes) {
    rings_.emplace_back(shape, lane, share, lanes, my_lane);
    lane += shape.lane_bytes();
  }
}

}  // namespace tacit::collectives
