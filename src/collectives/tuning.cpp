#include "collectives/tuning.hpp"

#include "collectives/word_file.hpp"

namespace tacit::collectives {
namespace {

constexpr const char* tuning_format = "tacit-tuning";
constexpr const char* within_node_heading = "[within-node]";
constexpr const char* between_nodes_heading = "[between-nodes]";
constexpr const char* no_bound = "max";

HostRange read_range(const WordLine& line) {
  const std::vector<std::string>& words = line.words;
  const std::optional<Collective> collective = collective_named(words[0]);
  if (!collective) {
    line.refuse(
        "the line begins with no collective; use barrier, broadcast, reduce, allreduce, allgather or allgatherv");
  }
  HostRange range{*collective, 0, HostRange::unbounded};
  if (words.size() != 3 || !parse_number(words[1], range.least_bytes) ||
      (words[2] != no_bound && !parse_number(words[2], range.most_bytes)) || range.least_bytes > range.most_bytes)
    line.refuse("this is no range of sizes; give the least and the most bytes, as in '" + words[0] + " 4096 max'");
  return range;
}

std::string section_text(const char* heading, const std::optional<std::vector<HostRange>>& ranges) {
  if (!ranges) return "";
  std::string text = std::string(heading) + "\n";
  for (const HostRange& range : *ranges) {
    text += std::string(name_of(range.collective)) + " " + std::to_string(range.least_bytes) + " " +
            (range.most_bytes == HostRange::unbounded ? no_bound : std::to_string(range.most_bytes)) + "\n";
  }
  return text;
}

}  // namespace

std::optional<Collective> collective_named(std::string_view name) {
  for (std::size_t n = 0; n < collective_names.size(); ++n) {
    if (name == collective_names[n]) return static_cast<Collective>(n);
  }
  return std::nullopt;
}

Tuning Tuning::built_in(bool rdma_network) {
  // Within a node, an MPI copies a long block once. Between nodes, its ring takes each block to a node once as well,
  // and overlaps the stages that follow one another here.
  constexpr std::size_t long_block = 8193;
  const std::vector<HostRange> long_blocks{{Collective::allgather, long_block, HostRange::unbounded},
                                           {Collective::allgatherv, long_block, HostRange::unbounded}};
  // One leader cannot fill a fast link, least of all in segments that suit TCP.
  constexpr std::size_t long_message = 65537;
  std::vector<HostRange> between_nodes = long_blocks;
  for (const Collective collective : {Collective::broadcast, Collective::reduce, Collective::allreduce}) {
    if (rdma_network) between_nodes.push_back({collective, long_message, HostRange::unbounded});
  }
  return {long_blocks, between_nodes};
}

Tuning Tuning::amended_by(const std::string& path) const {
  Tuning tuning = *this;
  std::vector<HostRange>* section = nullptr;
  for (const WordLine& line : read_word_file(path, tuning_format)) {
    if (line.words == std::vector<std::string>{within_node_heading}) {
      section = &tuning.within_node.emplace();
    } else if (line.words == std::vector<std::string>{between_nodes_heading}) {
      section = &tuning.between_nodes.emplace();
    } else if (section == nullptr) {
      line.refuse(std::string("this is in no section; put ") + within_node_heading + " or " + between_nodes_heading +
                  " above it");
    } else {
      section->push_back(read_range(line));
    }
  }
  return tuning;
}

std::string Tuning::text() const {
  return std::string(tuning_format) + " 1\n# Left to the host MPI: collective, least bytes, most bytes.\n" +
         section_text(within_node_heading, within_node) + section_text(between_nodes_heading, between_nodes);
}

}  // namespace tacit::collectives
