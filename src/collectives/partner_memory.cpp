#include "collectives/partner_memory.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "collectives/agreement.hpp"

namespace tacit::collectives {
namespace {

void transfer(decltype(&process_vm_readv) call, pid_t process, const std::byte* local, const std::byte* remote,
              std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const iovec here{const_cast<std::byte*>(local + done), bytes - done};
    const iovec there{const_cast<std::byte*>(remote + done), bytes - done};
    const ssize_t copied = call(process, &here, 1, &there, 1, 0);
    if (copied <= 0)
      throw std::system_error(errno, std::generic_category(), "a collective cannot reach the other rank's buffer");
    done += copied;
  }
}

}  // namespace

std::optional<PartnerMemory> PartnerMemory::probe(MPI_Comm pair) {
  struct Invitation {
    pid_t process;
    std::byte* address;
  };
  std::byte trial{};
  const Invitation theirs = gather_from_all(Invitation{getpid(), &trial}, pair)[1 - rank_in(pair)];
  const PartnerMemory partner(theirs.process);
  bool allowed = true;
  try {
    std::byte copy{};
    partner.read(theirs.address, {&copy, 1});
    partner.write({&copy, 1}, theirs.address);
  } catch (const std::system_error&) {
    allowed = false;
  }
  return least_of_all(allowed ? 1 : 0, pair) == 1 ? std::optional(partner) : std::nullopt;
}

void PartnerMemory::read(const std::byte* from, Bytes to) const {
  transfer(process_vm_readv, process_, to.data(), from, to.size());
}

void PartnerMemory::write(ConstBytes from, std::byte* to) const {
  transfer(process_vm_writev, process_, from.data(), to, from.size());
}

}  // namespace tacit::collectives
