#include "collectives/stand_ins.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "collectives/agreement.hpp"

namespace tacit::collectives {
namespace {

thread_local HostCalls* watcher = nullptr;
int pretended_node = real_node;
const PretendDevice* device = nullptr;
bool other_processes_forbidden = false;
NetworkFaults network_faults;

template <auto Function>
auto* original(const char* name) {
  static auto* const function = reinterpret_cast<decltype(Function)>(dlsym(RTLD_NEXT, name));
  return function;
}

template <auto Function, class... Arguments>
int count_call(const char* name, MPI_Comm communicator, Arguments... arguments) {
  if (watcher != nullptr && watcher->communicator == communicator) {
    ++watcher->count;
    if (watcher->swallows) return MPI_SUCCESS;
  }
  return original<Function>(name)(arguments..., communicator);
}

bool is_on_device(std::uintptr_t address) {
  return device != nullptr && address - reinterpret_cast<std::uintptr_t>(device->address) < PretendDevice::bytes;
}

template <class Void>
Void* reachable(Void* address) {
  if (!is_on_device(reinterpret_cast<std::uintptr_t>(address))) return address;
  return device->back_door + (static_cast<const int*>(address) - device->address);
}

std::mt19937& fault_dice() {
  static std::mt19937 dice(rank_in(MPI_COMM_WORLD));
  return dice;
}

bool is_multicast(const sockaddr* address) {
  return address != nullptr && address->sa_family == AF_INET &&
         IN_MULTICAST(ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr));
}

/// What is sent ahead of a datagram. The earlier ones include other teams'.
std::string junk_before(const std::string& datagram) {
  static std::vector<std::string> earlier;
  std::mt19937& dice = fault_dice();
  earlier.push_back(datagram);
  std::string junk = datagram;
  switch (dice() % 5) {
    case 0:
      return junk.substr(0, dice() % junk.size());
    case 1:
      junk[dice() % junk.size()] ^= 1 << dice() % 8;
      return junk;
    case 2:
      return earlier[dice() % earlier.size()];
    case 3:
      for (char& byte : junk) byte = static_cast<char>(dice());
      return junk;
    default:
      return junk;
  }
}

}  // namespace

HostCalls::HostCalls(MPI_Comm watched, bool swallow) : communicator(watched), swallows(swallow) { watcher = this; }
HostCalls::~HostCalls() { watcher = nullptr; }

void pretend_node(int node) { pretended_node = node; }
void forbid_reading_other_processes(bool forbidden) { other_processes_forbidden = forbidden; }
void set_network_faults(NetworkFaults faults) { network_faults = faults; }

struct stat& last_reserved_file() {
  static thread_local struct stat status {};
  return status;
}

const PretendDevice& pretend_device() {
  static const PretendDevice memory = [] {
    const auto map = [](int access) {
      return static_cast<int*>(mmap(nullptr, PretendDevice::bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    };
    return PretendDevice{map(PROT_NONE), map(PROT_READ | PROT_WRITE)};
  }();
  device = &memory;
  return memory;
}

}  // namespace tacit::collectives

using namespace tacit::collectives;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
extern "C" {

int PMPI_Barrier(MPI_Comm comm) { return count_call<PMPI_Barrier>(__func__, comm); }

int PMPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return count_call<PMPI_Bcast>(__func__, comm, buffer, count, type, root);
}

int PMPI_Reduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  return count_call<PMPI_Reduce>(__func__, comm, send, receive, count, type, op, root);
}

int PMPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return count_call<PMPI_Allreduce>(__func__, comm, send, receive, count, type, op);
}

int PMPI_Allgather(const void* send, int send_count, MPI_Datatype send_type, void* receive, int count,
                   MPI_Datatype type, MPI_Comm comm) {
  return count_call<PMPI_Allgather>(__func__, comm, send, send_count, send_type, receive, count, type);
}

int PMPI_Allgatherv(const void* send, int send_count, MPI_Datatype send_type, void* receive, const int* counts,
                    const int* displacements, MPI_Datatype type, MPI_Comm comm) {
  return count_call<PMPI_Allgatherv>(__func__, comm, send, send_count, send_type, receive, counts, displacements, type);
}

int PMPI_Publish_name(const char* service, MPI_Info info, const char* port) {
  if (std::getenv("NO_NAME_SERVICE") != nullptr) return MPI_ERR_OTHER;
  return original<PMPI_Publish_name>(__func__)(service, info, port);
}

int PMPI_Get_processor_name(char* name, int* length) {
  if (pretended_node == real_node) return original<PMPI_Get_processor_name>(__func__)(name, length);
  *length = std::snprintf(name, MPI_MAX_PROCESSOR_NAME, "pretend%d", pretended_node);
  return MPI_SUCCESS;
}

int PMPI_Pack(const void* from, int count, MPI_Datatype type, void* to, int bytes, int* position, MPI_Comm comm) {
  return original<PMPI_Pack>(__func__)(reachable(from), count, type, to, bytes, position, comm);
}

int PMPI_Unpack(const void* from, int bytes, int* position, void* to, int count, MPI_Datatype type, MPI_Comm comm) {
  return original<PMPI_Unpack>(__func__)(from, bytes, position, reachable(to), count, type, comm);
}

int cuPointerGetAttribute(void* memory_type, int /*attribute*/, std::uintptr_t address) {
  if (!is_on_device(address)) return 1;
  *static_cast<unsigned*>(memory_type) = 2;
  return 0;
}

int posix_fallocate(int file, off_t offset, off_t bytes) {
  fstat(file, &last_reserved_file());
  return original<posix_fallocate>(__func__)(file, offset, bytes);
}

ssize_t process_vm_readv(pid_t process, const iovec* local, unsigned long local_count, const iovec* remote,
                         unsigned long remote_count, unsigned long flags) noexcept {
  if (!other_processes_forbidden)
    return original<process_vm_readv>(__func__)(process, local, local_count, remote, remote_count, flags);
  errno = EPERM;
  return -1;
}

ssize_t sendto(int socket, const void* data, size_t bytes, int flags, const sockaddr* to, socklen_t length) {
  auto* send = original<sendto>(__func__);
  if (network_faults.junk && is_multicast(to)) {
    const std::string junk = junk_before({static_cast<const char*>(data), bytes});
    send(socket, junk.data(), junk.size(), flags, to, length);
  }
  return send(socket, data, bytes, flags, to, length);
}

ssize_t recvfrom(int socket, void* data, size_t bytes, int flags, sockaddr* from, socklen_t* length) {
  sockaddr_storage own{};
  socklen_t own_length = sizeof own;
  auto* own_address = reinterpret_cast<sockaddr*>(&own);
  const bool lossy =
      network_faults.loss > 0 && getsockname(socket, own_address, &own_length) == 0 && is_multicast(own_address);
  for (;;) {
    const ssize_t received = original<recvfrom>(__func__)(socket, data, bytes, flags, from, length);
    if (received < 0 || !lossy || !std::bernoulli_distribution(network_faults.loss)(fault_dice())) return received;
  }
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
