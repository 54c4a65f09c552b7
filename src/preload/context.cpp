#include "preload/context.hpp"

#include "collectives/agreement.hpp"

namespace tacit::collectives {
namespace {

/// Ranks that were spawned or connected may run without the library, or with other settings.
bool lies_within_world(MPI_Comm communicator) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group common = MPI_GROUP_NULL;
  PMPI_Comm_group(communicator, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_intersection(group, world, &common);
  int ranks_in_common = 0;
  PMPI_Group_size(common, &ranks_in_common);
  for (MPI_Group* handle : {&group, &world, &common}) PMPI_Group_free(handle);
  return ranks_in_common == size_of(communicator);
}

}  // namespace

Context::Context(MPI_Comm communicator, const Settings& settings) : communicator_(communicator), settings_(settings) {
  int is_inter = 0;
  PMPI_Comm_test_inter(communicator, &is_inter);
  if (is_inter != 0) return;
  rank_ = rank_in(communicator);
  size_ = size_of(communicator);
}

void Context::warm_up(std::size_t bytes) {
  constexpr std::size_t bytes_worth_a_call = 65536;
  calls_ += 1 + bytes / bytes_worth_a_call;
  if (calls_ > settings_.warm_up_calls) set_up();
}

std::string Context::set_up() {
  is_warming_up_ = false;
  if (communicator_ != MPI_COMM_WORLD && !lies_within_world(communicator_)) return "";
  blocks.resize(size_);
  team_ = std::make_unique<Team>(communicator_, settings_.options);
  std::string setback = team_->setback();
  const bool on_one_node = team_->nodes() == 1;
  host_ranges_ = *(on_one_node ? settings_.tuning.within_node : settings_.tuning.between_nodes);
  const bool lacks_memory = settings_.options.shared_memory && !team_->shares_memory();
  if (on_one_node ? lacks_memory : !settings_.trees) team_.reset();
  return setback;
}

}  // namespace tacit::collectives
