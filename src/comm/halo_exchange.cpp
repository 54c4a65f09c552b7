#include "comm/halo_exchange.hpp"

#include <algorithm>
#include <climits>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace tacit {

HaloExchange::Mailbag::Mailbag(std::vector<HaloPart> all_parts) : parts(std::move(all_parts)), offsets(parts.size()) {
  std::vector<std::size_t> by_rank(parts.size());
  std::iota(by_rank.begin(), by_rank.end(), 0);
  std::stable_sort(by_rank.begin(), by_rank.end(), [&](auto a, auto b) { return parts[a].rank < parts[b].rank; });
  std::size_t end = 0;
  for (const std::size_t part : by_rank) {
    if (messages.empty() || messages.back().rank != parts[part].rank) messages.push_back({parts[part].rank, end, 0});
    offsets[part] = end;
    end += parts[part].bytes;
    messages.back().bytes += parts[part].bytes;
    if (messages.back().bytes > INT_MAX) throw std::length_error("a halo message is larger than 2 GB; use more ranks");
  }
  buffer.resize(end);
}

HaloExchange::HaloExchange(const Communicator& ranks, std::vector<HaloPart> sent, std::vector<HaloPart> received)
    : ranks_(ranks.duplicate()), outgoing_(std::move(sent)), incoming_(std::move(received)) {
  // Sends start first. Otherwise the rank that is late answers the other's request to send before making its own,
  // the answer to that waits behind a whole message, and the two directions take turns instead of running together.
  for (const auto& [rank, offset, bytes] : outgoing_.messages) {
    MPI_Send_init(&outgoing_.buffer[offset], static_cast<int>(bytes), MPI_BYTE, rank, 0, ranks_.handle(),
                  &requests_.emplace_back());
  }
  for (const auto& [rank, offset, bytes] : incoming_.messages) {
    MPI_Recv_init(&incoming_.buffer[offset], static_cast<int>(bytes), MPI_BYTE, rank, 0, ranks_.handle(),
                  &requests_.emplace_back());
  }
}

HaloExchange::~HaloExchange() {
  for (MPI_Request& request : requests_) MPI_Request_free(&request);
}

void HaloExchange::record(Recorder& step, const std::string& name, Field field, const HaloKernel& pack,
                          const HaloKernel& unpack) {
  if (requests_.empty()) return;
  const Field sent = step.field(name + " sent", outgoing_.slots());
  const Field received = step.field(name + " received", incoming_.slots());

  for (int part = 0; part < std::ssize(outgoing_.parts); ++part) {
    step.task("pack " + name, {reads(field, outgoing_.parts[part].cells), writes(sent, single_cell({part, 0, 0}))},
              [=, this](Index n) { pack(part, &outgoing_.buffer[outgoing_.offsets[part]], n); });
  }
  // One transfer for all neighbours: waiting for it cannot deadlock, whatever order the ranks work in.
  const int count = static_cast<int>(requests_.size());
  step.transfer(name, {reads(sent), writes(received)},
                {.start = [=, this] { MPI_Startall(count, requests_.data()); },
                 .finished =
                     [=, this] {
                       int done = 0;
                       MPI_Testall(count, requests_.data(), &done, MPI_STATUSES_IGNORE);
                       return done != 0;
                     }});
  for (int part = 0; part < std::ssize(incoming_.parts); ++part) {
    step.task("unpack " + name,
              {reads(received, single_cell({part, 0, 0})), writes(field, incoming_.parts[part].cells)},
              [=, this](Index n) { unpack(part, &incoming_.buffer[incoming_.offsets[part]], n); });
  }
}

}  // namespace tacit
