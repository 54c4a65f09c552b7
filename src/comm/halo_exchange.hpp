#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "comm/communicator.hpp"
#include "graph/recorder.hpp"

namespace tacit {

/// A piece of the message to or from one rank. Both ends list the pieces of a message in the same order.
struct HaloPart {
  int rank;
  Box cells;  ///< Of the sender: those that the values come from.
  std::size_t bytes;
};

/// Copies the values of part number `part` into its place in the message, or out of it.
using HaloKernel = std::function<void(int part, std::byte* message, Index step)>;

/// Trades one message with each neighbouring rank.
class HaloExchange {
 public:
  HaloExchange(const Communicator& ranks, std::vector<HaloPart> sent, std::vector<HaloPart> received);
  ~HaloExchange();
  HaloExchange(const HaloExchange&) = delete;
  HaloExchange& operator=(const HaloExchange&) = delete;

  /// Records packing, transfer and unpacking. Afterwards, `field` may be read in the cells of the received parts.
  void record(Recorder& step, const std::string& name, Field field, const HaloKernel& pack, const HaloKernel& unpack);

 private:
  struct Mailbag {
    struct Message {
      int rank;
      std::size_t offset;
      std::size_t bytes;
    };

    explicit Mailbag(std::vector<HaloPart> all_parts);
    Grid slots() const { return {{std::ssize(parts), 1, 1}, {}}; }

    std::vector<HaloPart> parts;
    std::vector<std::size_t> offsets;
    std::vector<Message> messages;
    std::vector<std::byte> buffer;
  };

  Communicator ranks_;
  Mailbag outgoing_;
  Mailbag incoming_;
  std::vector<MPI_Request> requests_;
};

}  // namespace tacit
