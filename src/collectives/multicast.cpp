#include "collectives/multicast.hpp"

#include <sched.h>
#include <sys/random.h>

#include <chrono>

#include "collectives/agreement.hpp"
#include "collectives/tree.hpp"

namespace tacit::collectives {
namespace {

using Clock = std::chrono::steady_clock;

/// How long datagrams may trail the end mark, which can take a faster path.
constexpr std::chrono::microseconds silence{200};

std::uint64_t draw_nonce(MPI_Comm ranks) {
  std::uint64_t nonce = 0;
  if (getrandom(&nonce, sizeof nonce, 0) < 0) nonce = Clock::now().time_since_epoch().count();
  return gather_from_all(nonce, ranks).front();
}

/// Calls visit(bytes) for each run of neighbouring fragments.
template <class Visit>
void for_each_run(const Round& round, const Fragments& fragments, Visit visit) {
  for (std::size_t first = 0; first < round.fragments(); ++first) {
    std::size_t end = first;
    while (end < round.fragments() && fragments[end]) ++end;
    if (end > first) visit(round.bytes(first, end));
    first = end;
  }
}

/// A leader's duties to its children in the tree, during one round.
class Children {
 public:
  Children(Stage& stage, const Group& leaders)
      : leaders_(leaders), members_(stage.children), reports_(stage.incoming[1]), sends_(stage.outgoing[1]) {}

  void send_end_mark() {
    for (std::size_t n = 0; n < members_.size(); ++n) {
      reports_.receive(std::as_writable_bytes(std::span(&lacking_[n], 1)), peer(n));
      sends_.send({}, peer(n));
    }
  }

  bool have_reported() { return reports_.done(); }

  void repair(const Round& round) {
    for (std::size_t n = 0; n < members_.size(); ++n)
      for_each_run(round, lacking_[n], [&](Bytes run) { sends_.send(run, peer(n)); });
  }

  bool are_served() { return sends_.done(); }

 private:
  Peer peer(std::size_t n) const { return leaders_.peer(members_[n], Tag::down); }

  const Group& leaders_;
  const std::vector<int>& members_;
  Messages& reports_;
  Messages& sends_;
  std::array<Fragments, 2> lacking_;  ///< The tree is binary.
};

/// Gathers the datagrams of a round, until all are there or no more are to be expected.
class Listener {
 public:
  Listener(DatagramSocket& socket, const Round& round, Messages& end_mark)
      : socket_(socket), round_(round), end_mark_(end_mark), missing_(round.all()) {}

  bool is_done() {
    const Clock::time_point now = Clock::now();  // before the socket is read, in case this rank loses its core
    if (socket_.receive(round_, missing_) || !end_mark_.done()) last_sign_ = Clock::now();
    return missing_.none() || now - last_sign_ > silence;
  }

  const Fragments& missing() const { return missing_; }

 private:
  DatagramSocket& socket_;
  const Round& round_;
  Messages& end_mark_;
  Fragments missing_;
  Clock::time_point last_sign_ = Clock::now();
};

}  // namespace

Multicast::Multicast(MPI_Comm ranks, const std::string& interface, bool listens)
    : socket_(interface, draw_nonce(ranks), listens), complaint_(first_complaint(socket_.complaint(), ranks)) {
  if (!complaint_.empty()) return;
  fragment_bytes_ = least_of_all(socket_.fragment_bytes(), ranks);
  // Half, because the next root may begin while a late leader has yet to read this one's last round.
  fragments_per_round_ = least_of_all(std::clamp<std::size_t>(socket_.capacity() / 2, 1, Fragments().size()), ranks);
  if (!reaches_everyone(ranks, listens))
    complaint_ = "multicast through " + interface + " does not reach all nodes (is UDP port 24747 open?)";
}

Multicast::~Multicast() {
  // Its sender is within a collective that this rank has left, so no correct program can keep it from coming.
  while (!spare_copy_arrival_.done()) sched_yield();
}

bool Multicast::reaches_everyone(MPI_Comm ranks, bool listens) {
  constexpr int attempts = 25;  // a switch takes a moment to learn of a new group
  std::vector<std::byte> full_packet(fragment_bytes_);
  const Round probe{next_round_++, full_packet, fragment_bytes_};
  const bool sends = rank_in(ranks) == 0;
  Fragments missing = listens && !sends ? probe.all() : Fragments();
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (sends) socket_.try_to_send(probe, 0);
    if (missing.any()) socket_.await_datagram(10);
    socket_.receive(probe, missing);
    if (least_of_all(missing.none() ? 1 : 0, ranks) == 1) return true;
  }
  return false;
}

void Multicast::broadcast(Stage& stage, const Group& leaders, Bytes data) {
  if (data.size() <= short_message_bytes) {
    broadcast_short(stage, *this, leaders, data);
  } else if (leaders.me == 0) {
    send_rounds(stage, *this, leaders, data);
  } else {
    receive_rounds(stage, *this, leaders, data);
  }
}

Started Multicast::broadcast_short(Stage& stage, Multicast& self, Group leaders, Bytes data) {
  const Round round{self.next_round_++, data, self.fragment_bytes_};
  const int parent = find_relatives(TreeShape::pairwise, leaders.size(), leaders.me, stage.children);
  while (!stage.may_touch(data.size()) || !self.spare_copy_arrival_.done()) co_await next_poll;
  if (parent == no_parent) {
    self.socket_.try_to_send(round, 0);
  } else {
    const Bytes spare = Bytes(self.spare_copy_).first(data.size());
    self.spare_copy_arrival_.receive(spare, leaders.peer(parent, Tag::down));
    Fragments missing = round.all();
    while (!self.socket_.receive(round, missing) && !self.spare_copy_arrival_.done()) co_await next_poll;
    if (missing.any()) copy_bytes(spare, data.data());
    datagram_counts().repaired += missing.count();
  }
  stage.done = data.size();
  for (const int child : stage.children) stage.outgoing[0].send(data, leaders.peer(child, Tag::down));
  while (!stage.outgoing[0].done()) co_await next_poll;
}

Started Multicast::send_rounds(Stage& stage, Multicast& self, Group leaders, Bytes data) {
  find_relatives(TreeShape::binary, leaders.size(), leaders.me, stage.children);
  Children children(stage, leaders);
  const Pieces rounds = self.rounds_of(data.size());
  for (std::size_t n = 0; n < rounds.count(); ++n) {
    const Round round{self.next_round_++, rounds[n].of(data.data()), self.fragment_bytes_};
    while (!stage.may_touch(rounds[n].end())) co_await next_poll;
    stage.done = rounds[n].end();  // from here on it is only read
    for (std::size_t fragment = 0; fragment < round.fragments(); ++fragment) {
      while (!self.socket_.try_to_send(round, fragment)) co_await next_poll;
    }
    children.send_end_mark();
    while (!children.have_reported()) co_await next_poll;
    children.repair(round);
    while (!children.are_served()) co_await next_poll;
  }
}

Started Multicast::receive_rounds(Stage& stage, Multicast& self, Group leaders, Bytes data) {
  const Peer parent =
      leaders.peer(find_relatives(TreeShape::binary, leaders.size(), leaders.me, stage.children), Tag::down);
  Children children(stage, leaders);
  Messages& with_parent = stage.incoming[0];
  const Pieces rounds = self.rounds_of(data.size());
  for (std::size_t n = 0; n < rounds.count(); ++n) {
    const Round round{self.next_round_++, rounds[n].of(data.data()), self.fragment_bytes_};
    while (!stage.may_touch(rounds[n].end())) co_await next_poll;
    with_parent.receive({}, parent);
    Listener listener(self.socket_, round, with_parent);
    while (!listener.is_done()) co_await next_poll;
    children.send_end_mark();
    while (!children.have_reported()) co_await next_poll;
    with_parent.send(std::as_bytes(std::span(&listener.missing(), 1)), parent);
    for_each_run(round, listener.missing(), [&](Bytes run) { with_parent.receive(run, parent); });
    datagram_counts().repaired += listener.missing().count();
    while (!with_parent.done()) co_await next_poll;
    stage.done = rounds[n].end();
    children.repair(round);
    while (!children.are_served()) co_await next_poll;
  }
}

}  // namespace tacit::collectives
