#include "collectives/node_stages.hpp"

#include <chrono>

namespace tacit::collectives {
namespace {

using Way = NodeMemory::Way;
using Step = Ring::Step;

/// What one rank does in each step of a stream.
struct Role {
  bool writes;
  int first_source;  ///< It reads the other ranks' lanes from here
  int end_source;    ///< up to here.
};

Role all_to_all(const Ring& ring) { return {true, 0, ring.lanes()}; }
Role all_to_one(const Ring& ring, int head) {
  return ring.my_lane() == head ? Role{false, 0, ring.lanes()} : Role{true, 0, 0};
}
Role one_to_all(const Ring& ring, int head) {
  return ring.my_lane() == head ? Role{true, 0, 0} : Role{false, head, head + 1};
}

inline bool sources_have_published(const Ring& ring, Role role, Step step) {
  for (int lane = role.first_source; lane < role.end_source; ++lane) {
    if (lane != ring.my_lane() && !ring.is_published(lane, step)) return false;
  }
  return true;
}

template <bool ForWriting>
[[gnu::always_inline]] inline void prefetch_sources(const Ring& ring, Role role, Step step, std::size_t bytes) {
  for (int lane = role.first_source; lane < role.end_source; ++lane) {
    if (lane != ring.my_lane()) ring.prefetch<ForWriting>(lane, step, bytes);
  }
}

/// Passes so many bytes through a ring, a chunk in each step from `first` on, of which some may be written already.
/// Writing stays a chunk ahead, so that ranks need not keep exactly in time.
template <class Write, class Read>
[[gnu::noinline]] Started stream(Stage& stage, Ring& ring, std::size_t bytes, Role role, Write write, Read read,
                                 Step first, std::size_t written) {
  constexpr std::size_t chunks_per_poll = 16;
  const Pieces chunks{bytes, ring.payload_bytes()};
  const std::size_t count = chunks.count();
  if (!role.writes) written = count;
  for (std::size_t n = 0; n < count;) {
    if (written < std::min(count, n + 2) && stage.may_touch(chunks[written].end()) && ring.may_write(first + written)) {
      write(chunks[written], ring.payload(ring.my_lane(), first + written));
      ring.publish(first + written++);
    } else if (n < written && sources_have_published(ring, role, first + n)) {
      read(chunks[n], first + n);
      ring.finish(first + n);
      stage.done = chunks[n++].end();
      if (n % chunks_per_poll == 0) co_await next_poll;
    } else {
      co_await next_poll;
    }
  }
}

/// In a run of short messages from the same writers, a reader that is on their heels takes each cache line away while
/// it is being written, and so slows both to one transfer between cores a message. Further behind, it can fetch
/// several.
[[gnu::always_inline]] inline void keep_distance(const Ring& ring, Role role, Step step, std::size_t bytes) {
  if (!sources_have_published(ring, role, step)) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(2);
    while (std::chrono::steady_clock::now() < end) continue;
    if (!sources_have_published(ring, role, step)) return;
  }
  // As if to write: a line that stayed in the writer's cache too would not respond to its own prefetch next time round.
  prefetch_sources<true>(ring, role, step + Ring::lookahead, bytes);
}

/// write(chunk, slot) fills this rank's slot, and read(chunk, step) uses the others'. A message of one chunk usually
/// gets through within a moment, in less time than a coroutine would take to start.
template <class Write, class Read>
[[gnu::always_inline]] inline void pass(Stage& stage, NodeMemory& memory, Ring& ring, std::size_t bytes, Role role,
                                        Write write, Read read) {
  constexpr int looks = 128;
  const std::size_t count = Pieces{bytes, ring.payload_bytes()}.count();
  const Step step = ring.take_steps(count);
  memory.reads_in_a_row = role.writes ? 0 : memory.reads_in_a_row + 1;
  const bool at_once = count == 1 && stage.may_touch(bytes) && (!role.writes || ring.may_write(step));
  if (at_once) {
    if (role.writes) {
      write(Block{0, bytes}, ring.payload(ring.my_lane(), step));
      ring.publish(step);
      if (role.end_source == 0) ring.prefetch<true>(ring.my_lane(), step + Ring::lookahead, bytes);
    } else if (memory.reads_in_a_row > 8 && bytes <= Ring::most_bytes_prefetched) {
      keep_distance(ring, role, step, bytes);
    }
    for (int look = 0; look < looks; ++look) {
      // Any more lines, or a root's before it has begun, would only be taken away from their writer.
      if (role.writes && bytes <= 128) prefetch_sources<false>(ring, role, step, bytes);
      if (!sources_have_published(ring, role, step)) continue;
      read(Block{0, bytes}, step);
      return ring.finish(step);
    }
  }
  stream(stage, ring, bytes, role, write, read, step, at_once ? 1 : 0);
}

/// The part of a chunk that lies within a block of so many bytes.
Block clipped(Block chunk, std::size_t bytes) {
  const std::size_t begin = std::min<std::size_t>(chunk.offset, bytes);
  return {static_cast<std::ptrdiff_t>(begin), std::min(chunk.size, bytes - begin)};
}

/// A lane's share of a chunk, from the chunk's start and in whole cache lines.
Block slice_of(Block chunk, const Ring& ring, int lane) {
  const std::size_t lines = (chunk.size + 63) / 64;
  return Pieces{chunk.size, (lines + ring.lanes() - 1) / ring.lanes() * 64}[lane];
}

auto writer_of(ConstBytes data) {
  return [data](Block chunk, std::byte* slot) { copy_bytes(clipped(chunk, data.size()).of(data.data()), slot); };
}

/// Combines a part of each lane's slot from left to right, beginning at lane `head`. `mine` stands for that part of
/// this rank's slot.
[[gnu::always_inline]] inline void fold(const Ring& ring, Step step, int head, Block part, const std::byte* mine,
                                        std::byte* result, Reduction reduction) {
  // From the third operand on, a result in place has overwritten `mine`.
  const bool mine_survives = mine != result || ring.my_lane() == head || ring.my_lane() == head + 1;
  const auto operand = [&](int lane) {
    return lane == ring.my_lane() && mine_survives ? mine : ring.payload(lane, step) + part.offset;
  };
  const std::byte* left = operand(head);
  for (int n = 1, lane = head; n < ring.lanes(); ++n) {
    if (++lane == ring.lanes()) lane = 0;
    reduction.combine(left, operand(lane), result, part.size);
    left = result;
  }
}

/// Copies a chunk of each other lane's block to where block_of(lane) says.
template <class BlockOf>
[[gnu::always_inline]] inline void collect(const Ring& ring, Block chunk, Step step, BlockOf block_of) {
  for (int lane = 0; lane < ring.lanes(); ++lane) {
    if (lane == ring.my_lane()) continue;
    const Bytes block = block_of(lane);
    const Block part = clipped(chunk, block.size());
    copy_bytes({ring.payload(lane, step), part.size}, block.data() + part.offset);
  }
}

}  // namespace

void node_broadcast(Stage& stage, NodeMemory& memory, int head, Bytes data) {
  Ring& ring = memory.ring(Way::down, data.size());
  pass(stage, memory, ring, data.size(), one_to_all(ring, head), writer_of(data),
       [&ring, head, data](Block chunk, Step step) {
         if (ring.my_lane() != head) copy_bytes({ring.payload(head, step), chunk.size}, data.data() + chunk.offset);
       });
}

void node_reduce(Stage& stage, NodeMemory& memory, int head, ConstBytes input, std::byte* output, Reduction reduction) {
  Ring& ring = memory.ring(Way::up, input.size());
  pass(stage, memory, ring, input.size(), all_to_one(ring, head), writer_of(input), [=, &ring](Block chunk, Step step) {
    if (ring.my_lane() == head)
      fold(ring, step, head, {0, chunk.size}, input.data() + chunk.offset, output + chunk.offset, reduction);
  });
}

void node_reduce_in_slices(Stage& combining, Stage& collecting, NodeMemory& memory, int head, ConstBytes input,
                           std::byte* output, Reduction reduction, Scratch& slices) {
  Ring& up = memory.ring(Way::up, input.size());
  const bool is_head = up.my_lane() == head;
  const Pieces chunks{input.size(), up.payload_bytes()};
  const std::size_t pitch = slice_of(chunks[0], up, 0).size;
  std::byte* const kept = is_head ? nullptr : slices.at_least(chunks.count() * pitch);
  const auto my_slice = [=, &up](Block chunk) {
    const Block slice = slice_of(chunk, up, up.my_lane());
    return is_head ? slice.of(output + chunk.offset)
                   : Bytes(kept + chunk.offset / chunks.piece_bytes * pitch, slice.size);
  };
  pass(combining, memory, up, input.size(), all_to_all(up), writer_of(input), [=, &up](Block chunk, Step step) {
    const Block slice = slice_of(chunk, up, up.my_lane());
    fold(up, step, head, slice, input.data() + chunk.offset + slice.offset, my_slice(chunk).data(), reduction);
  });

  // The head writes too, since only a writer waits for the stage before, in which the head combines its own slice.
  Ring& ring = memory.ring(Way::slices, input.size());
  pass(
      collecting, memory, ring, input.size(), is_head ? all_to_all(ring) : all_to_one(ring, head),
      [my_slice](Block chunk, std::byte* slot) { copy_bytes(my_slice(chunk), slot); },
      [=, &ring](Block chunk, Step step) {
        if (!is_head) return;
        collect(ring, {0, chunk.size}, step,
                [&](int lane) { return slice_of(chunk, ring, lane).of(output + chunk.offset); });
      });
}

void node_allreduce(Stage& stage, NodeMemory& memory, ConstBytes input, std::byte* output, Reduction reduction) {
  Ring& ring = memory.ring(Way::up, input.size());
  pass(stage, memory, ring, input.size(), all_to_all(ring), writer_of(input), [=, &ring](Block chunk, Step step) {
    fold(ring, step, 0, {0, chunk.size}, input.data() + chunk.offset, output + chunk.offset, reduction);
  });
}

void node_allreduce_in_slices(Stage& combining, Stage& trading, NodeMemory& memory, ConstBytes input, std::byte* output,
                              Reduction reduction) {
  Ring& up = memory.ring(Way::up, input.size());
  pass(combining, memory, up, input.size(), all_to_all(up), writer_of(input), [=, &up](Block chunk, Step step) {
    const Block slice = slice_of(chunk, up, up.my_lane());
    const std::ptrdiff_t offset = chunk.offset + slice.offset;
    fold(up, step, 0, slice, input.data() + offset, output + offset, reduction);
  });

  Ring& down = memory.ring(Way::down, input.size());
  const auto slice = [output, &down](Block chunk, int lane) {
    return slice_of(chunk, down, lane).of(output + chunk.offset);
  };
  pass(
      trading, memory, down, input.size(), all_to_all(down),
      [slice, &down](Block chunk, std::byte* slot) { copy_bytes(slice(chunk, down.my_lane()), slot); },
      [slice, &down](Block chunk, Step step) {
        collect(down, {0, chunk.size}, step, [&](int lane) { return slice(chunk, lane); });
      });
}

void node_gather(Stage& stage, NodeMemory& memory, const Group& node, Gathering gathering) {
  const auto block_of = [node, gathering](int lane) { return gathering.of(node, lane, lane + 1); };
  std::size_t longest = 0;
  for (int lane = 1; lane < node.size(); ++lane) longest = std::max(longest, block_of(lane).size());
  Ring& ring = memory.ring(Way::up, longest);
  pass(stage, memory, ring, longest, all_to_one(ring, 0), writer_of(block_of(node.me)),
       [block_of, &ring](Block chunk, Step step) {
         if (ring.my_lane() == 0) collect(ring, chunk, step, block_of);
       });
}

void node_allgather(Stage& stage, NodeMemory& memory, const std::byte* mine, std::byte* all,
                    std::span<const Block> blocks) {
  std::size_t longest = 0;
  for (const Block& block : blocks) longest = std::max(longest, block.size);
  Ring& ring = memory.ring(Way::up, longest);
  const Bytes my_place = blocks[ring.my_lane()].of(all);
  pass(stage, memory, ring, longest, all_to_all(ring), writer_of({mine, my_place.size()}),
       [=, &ring](Block chunk, Step step) {
         const Block part = clipped(chunk, my_place.size());
         copy_bytes(part.of(mine), my_place.data() + part.offset);
         collect(ring, chunk, step, [&](int lane) { return blocks[lane].of(all); });
       });
}

}  // namespace tacit::collectives
