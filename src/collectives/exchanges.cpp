#include "collectives/exchanges.hpp"

#include "collectives/tree.hpp"

namespace tacit::collectives {
namespace {

/// Below this, halving saves less time on the wire than its further steps cost.
constexpr std::size_t least_bytes_to_halve = 16384;

/// A long message goes in batches, so that the stages before and after have work meanwhile.
Pieces batches_of(std::size_t bytes, const Seating& seating) {
  return {bytes, std::size_t{32768} * std::max(seating.seats, 8)};
}

/// The part of a batch that a seat is in charge of, once it has met the seats nearer than `distance`.
Bytes charge_of(Bytes batch, int seat, int distance, std::size_t element_bytes) {
  for (int bit = 1; bit < distance; bit *= 2) {
    const std::size_t half = batch.size() / element_bytes / 2 * element_bytes;
    batch = (seat & bit) == 0 ? batch.first(half) : batch.subspan(half);
  }
  return batch;
}

/// One step of a member: it sends, receives, and may combine what it got with what it keeps.
struct Meeting {
  int partner;
  ConstBytes given;
  Bytes kept;
  bool combines;
};

/// Lists a member's meetings for one batch. With 2^31 members there would be 64.
class Schedule {
 public:
  void plan(const Seating& seating, int me, Bytes batch, std::size_t element_bytes) {
    count_ = 0;
    if (!seating.is_seated(me)) {  // it hands its data in, and waits for the result
      add({me - 1, batch, {}, false});
      add({me - 1, {}, batch, false});
      return;
    }
    const int seat = seating.seat_of(me);
    // The last meeting trades the same bytes whether it halves or not.
    const int halving_until = batch.size() >= least_bytes_to_halve ? seating.seats / 2 : 1;
    const auto charge = [&](int whose, int distance) {
      return charge_of(batch, whose, std::min(2 * distance, halving_until), element_bytes);
    };
    if (seating.is_paired(me)) add({me + 1, {}, batch, true});
    for (int distance = 1; distance < seating.seats; distance *= 2)
      add({seating.member_in(seat ^ distance), charge(seat ^ distance, distance), charge(seat, distance), true});
    for (int distance = halving_until / 2; distance >= 1; distance /= 2)
      add({seating.member_in(seat ^ distance), charge(seat, distance), charge(seat ^ distance, distance), false});
    if (seating.is_paired(me)) add({me + 1, batch, {}, false});
  }

  std::span<const Meeting> meetings() const { return std::span(meetings_).first(count_); }

 private:
  void add(const Meeting& meeting) { meetings_[count_++] = meeting; }

  std::array<Meeting, 64> meetings_;
  std::size_t count_ = 0;
};

void open_meeting(const Meeting& meeting, const Group& group, std::byte* inbox, Messages& messages) {
  const Peer partner = group.peer(meeting.partner, Tag::across);
  if (!meeting.kept.empty())
    messages.receive({meeting.combines ? inbox : meeting.kept.data(), meeting.kept.size()}, partner);
  if (!meeting.given.empty()) messages.send(meeting.given, partner);
}

/// Both partners put the lower member's data on the left, and so get the same bits.
void close_meeting(const Meeting& meeting, int me, const std::byte* inbox, Reduction reduction) {
  if (!meeting.combines) return;
  std::byte* mine = meeting.kept.data();
  const bool lower = me < meeting.partner;
  reduction.combine(lower ? mine : inbox, lower ? inbox : mine, mine, meeting.kept.size());
}

}  // namespace

Started exchange_allreduce(Stage& stage, Group group, ConstBytes input, std::byte* output, Reduction reduction) {
  const Seating seating(group.size());
  const Pieces batches = batches_of(input.size(), seating);
  std::byte* inbox = stage.scratch.at_least(batches[0].size);
  Messages& messages = stage.incoming[0];
  Schedule schedule;
  for (std::size_t n = 0; n < batches.count(); ++n) {
    while (!stage.may_touch(batches[n].end())) co_await next_poll;
    const Bytes batch = batches[n].of(output);
    copy_bytes(batches[n].of(input.data()), batch.data());
    schedule.plan(seating, group.me, batch, reduction.element_bytes);
    for (const Meeting& meeting : schedule.meetings()) {
      open_meeting(meeting, group, inbox, messages);
      while (!messages.done()) co_await next_poll;
      close_meeting(meeting, group.me, inbox, reduction);
    }
    stage.done = batches[n].end();
  }
}

Started exchange_allgather(Stage& stage, Group group, Gathering gathering) {
  const int members = group.size();
  Messages& messages = stage.incoming[0];
  while (!stage.may_touch(everything)) co_await next_poll;
  for (int have = 1; have < members; have *= 2) {
    const int count = std::min(have, members - have);
    const int giver = (group.me + have) % members;
    const int taker = (group.me + members - have) % members;
    // A run that passes the last member goes on at the first, as a second message.
    messages.receive(gathering.of(group, giver, std::min(giver + count, members)), group.peer(giver, Tag::across));
    if (giver + count > members)
      messages.receive(gathering.of(group, 0, giver + count - members), group.peer(giver, Tag::across));
    messages.send(gathering.of(group, group.me, std::min(group.me + count, members)), group.peer(taker, Tag::across));
    if (group.me + count > members)
      messages.send(gathering.of(group, 0, group.me + count - members), group.peer(taker, Tag::across));
    while (!messages.done()) co_await next_poll;
  }
}

}  // namespace tacit::collectives
