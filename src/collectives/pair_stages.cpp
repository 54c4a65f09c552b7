#include "collectives/pair_stages.hpp"

namespace tacit::collectives {
namespace {

struct Addresses {
  const std::byte* input;
  std::byte* output;
};

/// Long against a system call, and within a core's cache.
constexpr std::size_t piece_bytes = 131072;

/// Rank 0 takes so many eighths from the front of a message, and rank 1 the rest.
Block share_of(std::size_t bytes, int rank, std::size_t eighths) {
  const std::size_t border = bytes / 512 * eighths * 64;
  return rank == 0 ? Block{0, border} : Block{static_cast<std::ptrdiff_t>(border), bytes - border};
}

/// Trades addresses, calls work(piece, theirs) throughout this rank's share, and waits until the partner is done too.
/// The two stamps order the kernel's copies just as they do a slot's payload.
template <class Work>
Started share_work(Stage& /*stage*/, Ring& ring, Addresses mine, Block share, Work work) {
  const int partner = 1 - ring.my_lane();
  const Ring::Step opening = ring.take_steps(2);
  const Ring::Step closing = opening + 1;
  while (!ring.may_write(closing)) co_await next_poll;
  std::memcpy(ring.payload(ring.my_lane(), opening), &mine, sizeof mine);
  ring.publish(opening);
  while (!ring.is_published(partner, opening)) co_await next_poll;
  Addresses theirs{};
  std::memcpy(&theirs, ring.payload(partner, opening), sizeof theirs);
  ring.finish(opening);

  const Pieces pieces{share.size, piece_bytes};
  for (std::size_t n = 0; n < pieces.count(); ++n) {
    if (n > 0) co_await next_poll;
    work(Block{share.offset + pieces[n].offset, pieces[n].size}, theirs);
  }
  ring.publish(closing);
  while (!ring.is_published(partner, closing)) co_await next_poll;
  ring.finish(closing);
}

}  // namespace

void pair_broadcast(Stage& stage, Pair pair, int root, Bytes data) {
  const int me = pair.ring.my_lane();
  share_work(stage, pair.ring, {data.data(), data.data()}, share_of(data.size(), me, 4),
             [=](Block piece, Addresses theirs) {
               if (me == root) {
                 pair.partner.write(piece.of(data.data()), theirs.output + piece.offset);
               } else {
                 pair.partner.read(theirs.input + piece.offset, piece.of(data.data()));
               }
             });
}

void pair_reduce(Stage& stage, Pair pair, std::optional<int> root, ConstBytes input, std::byte* output,
                 Reduction reduction) {
  const int me = pair.ring.my_lane();
  const bool on_the_left = me == root.value_or(0);
  // A root has no result to hand over, which saves it a copy and a system call, and so it takes more.
  const std::size_t eighths_of_root = input.size() < 65536 ? 7 : 5 + static_cast<std::size_t>(input.size() < 262144);
  const std::size_t eighths_of_first = root == 0 ? eighths_of_root : 8 - eighths_of_root;
  const Block share = share_of(input.size(), me, root ? eighths_of_first : 4);
  std::byte* inbox = stage.scratch.at_least(std::min(input.size(), piece_bytes));
  share_work(stage, pair.ring, {input.data(), output}, share, [=](Block piece, Addresses theirs) {
    pair.partner.read(theirs.input + piece.offset, {inbox, piece.size});
    const std::byte* mine = input.data() + piece.offset;
    std::byte* result = me == root.value_or(me) ? output + piece.offset : inbox;
    reduction.combine(on_the_left ? mine : inbox, on_the_left ? inbox : mine, result, piece.size);
    if (root != me) pair.partner.write({result, piece.size}, theirs.output + piece.offset);
  });
}

}  // namespace tacit::collectives
