#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacit::collectives {

enum class Collective { barrier, broadcast, reduce, allreduce, allgather, allgatherv };

constexpr std::array collective_names{"barrier", "broadcast", "reduce", "allreduce", "allgather", "allgatherv"};

constexpr const char* name_of(Collective collective) { return collective_names[static_cast<std::size_t>(collective)]; }
std::optional<Collective> collective_named(std::string_view name);

/// Sizes at which the host MPI is faster. The size of an allgather is the mean of its blocks.
struct HostRange {
  static constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

  Collective collective;
  std::size_t least_bytes;
  std::size_t most_bytes;
};

/// Where the preload library steps aside.
struct Tuning {
  /// What holds where no file says otherwise.
  static Tuning built_in(bool rdma_network);
  /// A section of the file replaces this one's. Throws a BadSetting.
  Tuning amended_by(const std::string& path) const;
  /// As a file holds it.
  std::string text() const;

  std::optional<std::vector<HostRange>> within_node;  ///< For communicators on one node.
  std::optional<std::vector<HostRange>> between_nodes;
};

}  // namespace tacit::collectives
