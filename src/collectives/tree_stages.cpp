#include "collectives/tree_stages.hpp"

namespace tacit::collectives {
namespace {

/// Short enough to be sent eagerly over TCP, without a round trip.
constexpr std::size_t segment_bytes = 32768;

/// Moves so many bytes through this member, a few segments at a time, each with a place among the stage's messages.
/// expect(segment, place) posts the receives, and once they are in, pass_on(segment, place) starts the sends.
template <class Expect, class PassOn>
Started relay(Stage& stage, std::size_t bytes, Expect expect, PassOn pass_on) {
  constexpr std::size_t places = Stage::segments_in_flight;
  const Pieces segments{bytes, segment_bytes};
  std::size_t expected = 0;
  std::size_t passed_on = 0;
  for (std::size_t gone = 0; gone < segments.count();) {
    if (expected < std::min(segments.count(), gone + places) && stage.may_touch(segments[expected].end())) {
      expect(segments[expected], expected % places);
      ++expected;
    } else if (passed_on < expected && stage.incoming[passed_on % places].done()) {
      pass_on(segments[passed_on], passed_on % places);
      ++passed_on;
    } else if (gone < passed_on && stage.outgoing[gone % places].done()) {
      stage.done = segments[gone++].end();
      if (gone % places == 0) co_await next_poll;  // the later stages get their turn
    } else {
      co_await next_poll;
    }
  }
}

}  // namespace

TreeShape broadcast_shape(int members, std::size_t bytes) {
  // Until the last member has it all, in the times that one segment takes on one link.
  const std::size_t segments = Pieces{bytes, segment_bytes}.count();
  const std::size_t depth = std::bit_width(static_cast<std::size_t>(members - 1));
  const std::size_t pairwise = segments * depth;
  const std::size_t binary = 2 * (segments + depth - 1);
  const std::size_t chain = segments + members - 2;
  if (pairwise <= std::min(binary, chain)) return TreeShape::pairwise;
  return chain <= binary ? TreeShape::chain : TreeShape::binary;
}

void tree_broadcast(Stage& stage, const Group& group, TreeShape shape, Bytes data) {
  const int parent = find_relatives(shape, group.size(), group.me, stage.children);
  if (shape == TreeShape::pairwise)
    std::reverse(stage.children.begin(), stage.children.end());  // largest subtree first
  const auto expect = [=, &stage](Block segment, std::size_t place) {
    if (parent != no_parent) stage.incoming[place].receive(segment.of(data.data()), group.peer(parent, Tag::down));
  };
  const auto pass_on = [=, &stage](Block segment, std::size_t place) {
    for (const int child : stage.children)
      stage.outgoing[place].send(segment.of(data.data()), group.peer(child, Tag::down));
  };
  relay(stage, data.size(), expect, pass_on);
}

void tree_reduce(Stage& stage, const Group& group, TreeShape shape, ConstBytes input, std::byte* output,
                 Reduction reduction) {
  const int parent = find_relatives(shape, group.size(), group.me, stage.children);
  const std::size_t children = stage.children.size();
  const std::size_t longest = std::min(input.size(), segment_bytes);
  std::byte* scratch = stage.scratch.at_least(Stage::segments_in_flight * children * longest);
  const auto inbox = [=](std::size_t place, std::size_t n) { return scratch + (place * children + n) * longest; };
  const auto expect = [=, &stage](Block segment, std::size_t place) {
    for (std::size_t n = 0; n < children; ++n)
      stage.incoming[place].receive({inbox(place, n), segment.size}, group.peer(stage.children[n], Tag::up));
  };
  const auto pass_on = [=, &stage](Block segment, std::size_t place) {
    const std::byte* so_far = input.data() + segment.offset;
    for (std::size_t n = 0; n < children; ++n) {
      reduction.combine(so_far, inbox(place, n), output + segment.offset, segment.size);
      so_far = output + segment.offset;
    }
    if (parent != no_parent) stage.outgoing[place].send({so_far, segment.size}, group.peer(parent, Tag::up));
  };
  relay(stage, input.size(), expect, pass_on);
}

Started tree_gather(Stage& stage, Group group, Gathering gathering) {
  const Seating seating(group.size());
  const int parent = find_relatives(TreeShape::pairwise, group.size(), group.me, stage.children);
  Messages& messages = stage.incoming[0];
  for (const int child : stage.children)
    messages.receive(gathering.of(group, child, seating.end_of_subtree(child)), group.peer(child, Tag::up));
  while (!messages.done() || !stage.may_touch(everything)) co_await next_poll;
  if (parent != no_parent)
    messages.send(gathering.of(group, group.me, seating.end_of_subtree(group.me)), group.peer(parent, Tag::up));
  while (!messages.done()) co_await next_poll;
}

}  // namespace tacit::collectives
