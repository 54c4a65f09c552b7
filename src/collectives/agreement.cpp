#include "collectives/agreement.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <system_error>

namespace tacit::collectives {

std::uint64_t identify_node() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  PMPI_Get_processor_name(name.data(), &length);
  std::string boot;  // the name alone may be the same in containers on several machines
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  return std::hash<std::string>{}(boot + name.data());
}

int rank_in(MPI_Comm ranks) {
  int rank = 0;
  PMPI_Comm_rank(ranks, &rank);
  return rank;
}

int size_of(MPI_Comm ranks) {
  int size = 0;
  PMPI_Comm_size(ranks, &size);
  return size;
}

std::string first_complaint(const std::string& mine, MPI_Comm ranks) {
  std::vector<int> lengths = gather_from_all(static_cast<int>(mine.size()), ranks);
  const auto first = std::find_if(lengths.begin(), lengths.end(), [](int length) { return length > 0; });
  if (first == lengths.end()) return "";
  std::fill(first + 1, lengths.end(), 0);
  std::string complaint(*first, ' ');
  const std::vector<int> sent(lengths.size(), lengths[rank_in(ranks)]);
  const std::vector<int> offsets(lengths.size(), 0);
  PMPI_Alltoallv(mine.data(), sent.data(), offsets.data(), MPI_CHAR, complaint.data(), lengths.data(), offsets.data(),
                 MPI_CHAR, ranks);
  return complaint;
}

std::uint64_t least_of_all(std::uint64_t mine, MPI_Comm ranks) {
  const std::vector<std::uint64_t> all = gather_from_all(mine, ranks);
  return *std::min_element(all.begin(), all.end());
}

std::string system_complaint(const std::string& what, int error_number) {
  return what + " on " + host_name() + " (" + std::generic_category().message(error_number) + ")";
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

PrivateCommunicator::PrivateCommunicator(MPI_Comm handle) : handle_(handle) {
  PMPI_Comm_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
}

PrivateCommunicator PrivateCommunicator::like(MPI_Comm ranks) {
  MPI_Comm copy = MPI_COMM_NULL;
  PMPI_Comm_split(ranks, 0, 0, &copy);
  return PrivateCommunicator(copy);
}

PrivateCommunicator PrivateCommunicator::node_of(MPI_Comm ranks) {
  // Not MPI_Comm_split_type: under PMIX_MCA_gds=hash, Open MPI 4.1 gives the ranks answers that contradict each other.
  const std::uint64_t mine = identify_node();
  const std::vector<std::uint64_t> all = gather_from_all(mine, ranks);
  MPI_Comm node = MPI_COMM_NULL;
  PMPI_Comm_split(ranks, static_cast<int>(std::find(all.begin(), all.end(), mine) - all.begin()), 0, &node);
  return PrivateCommunicator(node);
}

}  // namespace tacit::collectives
