#include "collectives/datagrams.hpp"

#include <net/if.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <string_view>

#include "collectives/agreement.hpp"

namespace tacit::collectives {
namespace {

constexpr std::uint32_t wire_version = 1;
constexpr std::uint16_t port = 24747;
constexpr std::uint32_t first_group = 0xefc00000;  // 239.192.0.0/14, which is for an organisation's own use
constexpr std::uint32_t groups = 1U << 18U;
constexpr std::size_t ip_and_udp_header_bytes = 28;

std::uint64_t checksum_of(ConstBytes datagram) {
  const ConstBytes covered = datagram.subspan(sizeof(std::uint64_t));
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(covered.data()), covered.size()});
}

template <class Value>
bool set_option(int socket, int level, int name, Value value) {
  return setsockopt(socket, level, name, &value, sizeof value) == 0;
}

}  // namespace

DatagramCounts& datagram_counts() {
  static DatagramCounts counts;
  return counts;
}

DatagramSocket::DatagramSocket(const std::string& interface, std::uint64_t nonce, bool listens)
    : socket_(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)), nonce_(nonce) {
  group_.sin_family = AF_INET;
  group_.sin_port = htons(port);
  group_.sin_addr.s_addr = htonl(first_group + nonce % groups);
  if (socket_.number() < 0 || !configure(interface, listens)) {
    const int error = errno;
    complaint_ = system_complaint("cannot multicast through " + interface, error);
  }
}

bool DatagramSocket::configure(const std::string& interface, bool listens) {
  const int socket = socket_.number();
  ifreq request{};
  interface.copy(request.ifr_name, IFNAMSIZ - 1);
  if (ioctl(socket, SIOCGIFMTU, &request) != 0) return false;
  const std::size_t packet_bytes = std::clamp(request.ifr_mtu, 576, 65535);
  outbox_.resize(packet_bytes - ip_and_udp_header_bytes);
  inbox_.resize(outbox_.size());

  int granted = 0;
  socklen_t length = sizeof granted;
  if (!set_option(socket, SOL_SOCKET, SO_RCVBUF, 4 << 20) ||
      getsockopt(socket, SOL_SOCKET, SO_RCVBUF, &granted, &length) != 0)
    return false;
  capacity_ = granted / (2 * packet_bytes + 1024);  // the kernel charges for the whole allocation behind a packet

  const ip_mreqn membership{group_.sin_addr, {}, static_cast<int>(if_nametoindex(interface.c_str()))};
  if (!set_option(socket, IPPROTO_IP, IP_MULTICAST_IF, membership) ||
      !set_option(socket, IPPROTO_IP, IP_MULTICAST_TTL, 1) || !set_option(socket, IPPROTO_IP, IP_MULTICAST_LOOP, 0))
    return false;
  return !listens || (set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1) &&
                      bind(socket, reinterpret_cast<const sockaddr*>(&group_), sizeof group_) == 0 &&
                      set_option(socket, IPPROTO_IP, IP_MULTICAST_ALL, 0) &&
                      set_option(socket, IPPROTO_IP, IP_ADD_MEMBERSHIP, membership));
}

bool DatagramSocket::try_to_send(const Round& round, std::size_t fragment) {
  const Bytes payload = round.bytes(fragment, fragment + 1);
  const Bytes datagram = Bytes(outbox_).first(sizeof(Header) + payload.size());
  Header header{0, nonce_, round.number, static_cast<std::uint32_t>(fragment), wire_version};
  std::memcpy(datagram.data(), &header, sizeof header);
  copy_bytes(payload, datagram.data() + sizeof header);
  header.checksum = checksum_of(datagram);
  std::memcpy(datagram.data(), &header, sizeof header);
  const auto* group = reinterpret_cast<const sockaddr*>(&group_);
  // Any other failure is a loss like one on the wire.
  if (sendto(socket_.number(), datagram.data(), datagram.size(), 0, group, sizeof group_) < 0) return errno != EAGAIN;
  ++datagram_counts().sent;
  return true;
}

bool DatagramSocket::fetch() {
  // Bounded, so that a flood of foreign datagrams cannot keep the caller from its repairs.
  for (int tries = 0; inbox_bytes_ == 0 && tries < 1024; ++tries) {
    const ssize_t bytes = recvfrom(socket_.number(), inbox_.data(), inbox_.size(), 0, nullptr, nullptr);
    if (bytes < 0) return false;
    Header header{};
    std::memcpy(&header, inbox_.data(), sizeof header);
    if (bytes > static_cast<ssize_t>(sizeof header) && header.nonce == nonce_ && header.version == wire_version &&
        header.checksum == checksum_of(Bytes(inbox_).first(bytes))) {
      inbox_bytes_ = bytes;
    } else {
      ++datagram_counts().dropped;
    }
  }
  return inbox_bytes_ != 0;
}

bool DatagramSocket::receive(const Round& round, Fragments& missing) {
  bool any = false;
  for (; missing.any() && fetch(); inbox_bytes_ = 0) {
    Header header{};
    std::memcpy(&header, inbox_.data(), sizeof header);
    if (header.round > round.number) break;  // early: it stays in the inbox, and those behind it in the socket
    const Bytes payload = Bytes(inbox_).first(inbox_bytes_).subspan(sizeof header);
    const std::size_t n = header.fragment;
    if (header.round < round.number || n >= missing.size() || !missing[n] ||
        payload.size() != round.bytes(n, n + 1).size()) {
      ++datagram_counts().dropped;
      continue;
    }
    copy_bytes(payload, round.bytes(n, n + 1).data());
    missing.reset(n);
    ++datagram_counts().accepted;
    any = true;
  }
  return any;
}

void DatagramSocket::await_datagram(int milliseconds) const {
  pollfd wanted{socket_.number(), POLLIN, 0};
  poll(&wanted, 1, milliseconds);
}

}  // namespace tacit::collectives
