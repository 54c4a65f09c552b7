#include "collectives/transport.hpp"

#include <algorithm>
#include <numeric>

#include "collectives/topology.hpp"

namespace tacit::collectives {
namespace {

constexpr int tags_of_a_team = static_cast<int>(Tag::never_sent) + 1;

/// The numbers that these ranks have in `whole`, or MPI_UNDEFINED.
std::vector<int> translate_ranks(MPI_Comm ranks, MPI_Comm whole) {
  std::vector<int> given(size_of(ranks));
  std::vector<int> translated(given.size());
  std::iota(given.begin(), given.end(), 0);
  MPI_Group from = MPI_GROUP_NULL;
  MPI_Group to = MPI_GROUP_NULL;
  PMPI_Comm_group(ranks, &from);
  PMPI_Comm_group(whole, &to);
  PMPI_Group_translate_ranks(from, size_of(ranks), given.data(), to, translated.data());
  PMPI_Group_free(&from);
  PMPI_Group_free(&to);
  return translated;
}

}  // namespace

Transport::Transport(MPI_Comm ranks)
    : communicator_(PrivateCommunicator::like(ranks)),
      crowded_(is_crowded(PrivateCommunicator::node_of(ranks).handle())) {}

std::optional<int> Transport::claim_tags() {
  const std::lock_guard lock(mutex_);
  for (int range = 0; range < most_teams; ++range) {
    if (in_use_[range]) continue;
    in_use_.set(range);
    return range * tags_of_a_team;
  }
  return std::nullopt;
}

void Transport::release_tags(int first) {
  const std::lock_guard lock(mutex_);
  in_use_.reset(first / tags_of_a_team);
}

Channel::Channel(std::shared_ptr<Transport> transport)
    : transport_(std::move(transport)), my_first_tag_(transport_->claim_tags().value_or(no_tag)) {}

Channel::~Channel() {
  if (my_first_tag_ != no_tag) transport_->release_tags(my_first_tag_);
}

std::unique_ptr<Channel> Channel::open(std::shared_ptr<Transport> transport, MPI_Comm ranks) {
  std::unique_ptr<Channel> channel(new Channel(std::move(transport)));
  // Before any message, since ranks that were spawned or connected may run without the library.
  channel->ranks_ = translate_ranks(ranks, channel->transport().communicator());
  if (std::count(channel->ranks_.begin(), channel->ranks_.end(), MPI_UNDEFINED) > 0) return nullptr;
  channel->first_tags_ = gather_from_all(channel->my_first_tag_, ranks);
  if (std::count(channel->first_tags_.begin(), channel->first_tags_.end(), no_tag) > 0) return nullptr;
  return channel;
}

}  // namespace tacit::collectives
