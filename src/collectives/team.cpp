#include "collectives/team.hpp"

#include <optional>

#include "collectives/agreement.hpp"
#include "collectives/exchanges.hpp"
#include "collectives/multicast.hpp"
#include "collectives/node_stages.hpp"
#include "collectives/pair_stages.hpp"
#include "collectives/pipeline.hpp"
#include "collectives/topology.hpp"
#include "collectives/tree_stages.hpp"

namespace tacit::collectives {
namespace {

/// With more ranks in a node, or more bytes, it no longer pays that each reads all the others' data.
constexpr int most_ranks_reading_all = 8;
constexpr std::size_t most_bytes_read_by_all = 4096;
/// Beyond this, the ranks of a node share the combining of a reduce, at the cost of a second step.
constexpr std::size_t most_bytes_read_by_one = 16384;
/// From here on, the copy that a pair saves is worth its system calls.
constexpr std::size_t least_bytes_for_pair_broadcast = 16384;
constexpr std::size_t least_bytes_for_pair_reduce = 32768;
constexpr std::size_t least_bytes_for_pair_allreduce = 524288;
/// Beyond this, an allreduce is held up by the link of the root of its tree.
constexpr std::size_t most_bytes_reduced_for_multicast = 65536;

/// The last stage of an allgather whose result is not laid out by switch and node.
Started sort_blocks(Stage& stage, std::span<const int> order, Gathering gathering, std::byte* all,
                    std::span<const Block> blocks) {
  while (!stage.may_touch(everything)) co_await next_poll;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const Block& block = blocks[order[place]];
    copy_bytes({gathering.data + gathering.offsets[place], block.size}, all + block.offset);
  }
}

}  // namespace

/// Chooses the stages of each operation, on nothing but what all ranks know.
class Team::Planner {
 public:
  Planner(MPI_Comm ranks, std::unique_ptr<Channel> channel, const Options& options)
      : channel_(std::move(channel)),
        topology_(*channel_, rank_in(ranks), Topology::survey(ranks, options.switch_name)),
        pipeline_(channel_->transport().communicator(), channel_->transport().crowded()),
        equal_blocks_(topology_.size()),
        offsets_(topology_.size() + 1) {
    if (options.shared_memory) {
      memory_.emplace(ranks, topology_.my_node());
      keep_unless(memory_->complaint(), memory_);
    }
    if (memory_ && nodes() == 1 && topology_.size() == 2) partner_ = PartnerMemory::probe(ranks);
    if (!options.multicast_interface.empty() && nodes() > 1) {
      multicast_.emplace(ranks, options.multicast_interface, topology_.my_node().front() == topology_.rank());
      keep_unless(multicast_->complaint(), multicast_);
    }
  }

  Pipeline& pipeline() { return pipeline_; }
  int nodes() const { return topology_.nodes(); }
  bool shares_memory() const { return memory_.has_value(); }
  bool multicasts() const { return multicast_.has_value(); }
  const std::string& setback() const { return setback_; }
  void release_scratch() {
    scratch_.release();
    slices_.release();
  }

  void barrier() { allreduce({&token_, 1}, &token_, token_reduction_); }

  void broadcast(Bytes data, int root) {
    pipeline_.expect_idle();
    if (data.empty()) return;
    if (partner_ && data.size() >= least_bytes_for_pair_broadcast)
      return pair_broadcast(pipeline_.add(), pair(), root, data);
    if (nodes() > 1) spread_between_nodes(data, root);
    spread_in_node(data, root);
  }

  void reduce(ConstBytes input, std::byte* output, Reduction reduction, int root) {
    if (is_trivial(input, output)) return;
    if (partner_ && input.size() >= least_bytes_for_pair_reduce)
      return pair_reduce(pipeline_.add(), pair(), root, input, output, reduction);
    if (nodes() == 1 && memory_) return combine_in_memory(root, input, output, reduction);
    if (topology_.rank() != root) {
      const bool leads = topology_.head_of_node(root) == levels().front().my_part;
      output = leads ? scratch_.at_least(input.size()) : nullptr;
    }
    combine_upwards(levels(), input, output, reduction, root);
  }

  void allreduce(ConstBytes input, std::byte* output, Reduction reduction) {
    if (is_trivial(input, output)) return;
    if (partner_ && input.size() >= least_bytes_for_pair_allreduce)
      return pair_reduce(pipeline_.add(), pair(), std::nullopt, input, output, reduction);
    const int ranks = topology_.size();
    const bool is_short = input.size() <= most_bytes_read_by_all;
    if (nodes() == 1 && memory_ && (ranks == 2 || (is_short && ranks <= most_ranks_reading_all)))
      return node_allreduce(pipeline_.add(), *memory_, input, output, reduction);
    if (nodes() == 1 && memory_ && !is_short) {
      Stage& combining = pipeline_.add();
      return node_allreduce_in_slices(combining, pipeline_.add(), *memory_, input, output, reduction);
    }

    const Bytes result(output, input.size());
    // An exchange combines pairwise, which within a node is rank order only for two.
    if ((nodes() == 1 && ranks > 2) || (multicast_ && input.size() <= most_bytes_reduced_for_multicast)) {
      combine_upwards(levels(), input, output, reduction, 0);
      if (nodes() > 1) spread_between_nodes(result, 0);
      return spread_in_node(result, 0);
    }
    const ConstBytes so_far = combine_upwards(lower_levels(), input, output, reduction, 0);
    if (const auto top = my_group(levels().back(), 0))
      exchange_allreduce(pipeline_.add(), *top, so_far, output, reduction);
    spread_from_top(result);
  }

  void allgather(const std::byte* mine, std::byte* all, std::size_t bytes) {
    pipeline_.expect_idle();
    for (std::size_t rank = 0; rank < equal_blocks_.size(); ++rank)
      equal_blocks_[rank] = {static_cast<std::ptrdiff_t>(rank * bytes), bytes};
    allgatherv(mine, all, equal_blocks_);
  }

  void allgatherv(const std::byte* mine, std::byte* all, std::span<const Block> blocks) {
    pipeline_.expect_idle();
    if (nodes() == 1 && memory_ && topology_.size() > 1)
      return node_allgather(pipeline_.add(), *memory_, mine, all, blocks);

    const bool in_order = find_offsets(blocks);
    const std::size_t bytes = offsets_.back();
    if (bytes == 0) return;
    const Gathering gathering{in_order ? all : scratch_.at_least(bytes), offsets_.data()};
    copy_bytes({mine, blocks[topology_.rank()].size}, gathering.data + offsets_[topology_.my_place()]);
    gather_upwards(gathering);
    if (const auto top = my_group(levels().back(), 0)) exchange_allgather(pipeline_.add(), *top, gathering);
    spread_from_top({gathering.data, bytes});
    if (!in_order) sort_blocks(pipeline_.add(), topology_.order(), gathering, all, blocks);
  }

 private:
  template <class Part>
  void keep_unless(const std::string& complaint, std::optional<Part>& part) {
    if (complaint.empty()) return;
    setback_ += (setback_.empty() ? "" : ", and ") + complaint;
    part.reset();
  }

  std::span<const Level> levels() const { return topology_.levels(); }
  std::span<const Level> lower_levels() const { return levels().first(levels().size() - 1); }
  bool is_node(const Level& level) const { return &level == levels().data(); }

  Pair pair() { return {memory_->ring(NodeMemory::Way::up, 0), *partner_}; }

  std::optional<Group> my_group(const Level& level, int root) const {
    const Group group = topology_.group(level, root);
    return topology_.has_work_in(group) ? std::optional(group) : std::nullopt;
  }

  /// Finishes a reduction that needs no other rank.
  bool is_trivial(ConstBytes input, std::byte* output) {
    pipeline_.expect_idle();
    if (topology_.size() == 1) copy_bytes(input, output);
    return topology_.size() == 1 || input.empty();
  }

  void combine_in_memory(int head, ConstBytes input, std::byte* output, Reduction reduction) {
    Stage& combining = pipeline_.add();
    if (topology_.ranks_in_node() < NodeMemory::least_ranks_slicing || input.size() <= most_bytes_read_by_one)
      return node_reduce(combining, *memory_, head, input, output, reduction);
    node_reduce_in_slices(combining, pipeline_.add(), *memory_, head, input, output, reduction, slices_);
  }

  /// Returns where this rank's contribution is afterwards.
  ConstBytes combine_upwards(std::span<const Level> through, ConstBytes input, std::byte* output, Reduction reduction,
                             int root) {
    for (const Level& level : through) {
      const auto group = my_group(level, root);
      if (!group) continue;
      if (is_node(level) && memory_) {
        combine_in_memory(group->head_part, input, output, reduction);
      } else {
        const TreeShape shape = is_node(level) ? TreeShape::star : TreeShape::pairwise;
        tree_reduce(pipeline_.add(), *group, shape, input, output, reduction);
      }
      if (group->me == 0) input = {output, input.size()};
    }
    return input;
  }

  void gather_upwards(Gathering gathering) {
    for (const Level& level : lower_levels()) {
      const auto group = my_group(level, 0);
      if (!group) continue;
      if (is_node(level) && memory_) {
        node_gather(pipeline_.add(), *memory_, *group, gathering);
      } else {
        tree_gather(pipeline_.add(), *group, gathering);
      }
    }
  }

  /// Lays the blocks out by switch and node. True if that is how the caller wants them.
  bool find_offsets(std::span<const Block> blocks) {
    bool in_order = true;
    for (std::size_t place = 0; place < blocks.size(); ++place) {
      const Block& block = blocks[topology_.order()[place]];
      in_order &= block.size == 0 || block.offset == static_cast<std::ptrdiff_t>(offsets_[place]);
      offsets_[place + 1] = offsets_[place] + block.size;
    }
    return in_order;
  }

  void spread_by_tree(const Level& level, Bytes data, int root) {
    if (const auto group = my_group(level, root))
      tree_broadcast(pipeline_.add(), *group, broadcast_shape(group->size(), data.size()), data);
  }

  void spread_between_nodes(Bytes data, int root) {
    if (multicast_) {
      const auto leaders = my_group(topology_.all_nodes(), root);
      return leaders ? multicast_->broadcast(pipeline_.add(), *leaders, data) : multicast_->sit_out(data.size());
    }
    // One chain through all nodes enters and leaves each switch once, and has no leader send on two levels.
    if (broadcast_shape(nodes(), data.size()) == TreeShape::chain)
      return spread_by_tree(topology_.all_nodes(), data, root);
    for (std::size_t level = levels().size() - 1; level > 0; --level) spread_by_tree(levels()[level], data, root);
  }

  void spread_in_node(Bytes data, int root) {
    if (!memory_) return spread_by_tree(levels().front(), data, root);
    if (topology_.ranks_in_node() > 1) node_broadcast(pipeline_.add(), *memory_, topology_.head_of_node(root), data);
  }

  /// After an exchange, from each of its members.
  void spread_from_top(Bytes data) {
    if (lower_levels().size() > 1) spread_by_tree(levels()[1], data, 0);
    if (!lower_levels().empty()) spread_in_node(data, 0);
  }

  std::unique_ptr<Channel> channel_;
  Topology topology_;
  std::optional<NodeMemory> memory_;
  std::optional<PartnerMemory> partner_;
  std::optional<Multicast> multicast_;
  std::string setback_;
  Pipeline pipeline_;
  Scratch scratch_;
  Scratch slices_;
  std::vector<Block> equal_blocks_;
  std::vector<std::size_t> offsets_;
  std::byte token_{};  ///< What a barrier reduces.
  Reduction token_reduction_ = reduction_of<unsigned char>(Operator::bit_or);
};

Team::Team(MPI_Comm ranks, const Options& options)
    : Team(ranks, Channel::open(std::make_shared<Transport>(ranks), ranks), options) {}

Team::Team(MPI_Comm ranks, std::unique_ptr<Channel> channel, const Options& options)
    : planner_(std::make_unique<Planner>(ranks, std::move(channel), options)) {}

Team::~Team() = default;

void Team::start_barrier() { planner_->barrier(); }

void Team::start_broadcast(void* data, std::size_t bytes, int root) {
  planner_->broadcast({static_cast<std::byte*>(data), bytes}, root);
}

void Team::start_reduce(const void* input, void* output, std::size_t count, Reduction reduction, int root) {
  planner_->reduce({static_cast<const std::byte*>(input), count * reduction.element_bytes},
                   static_cast<std::byte*>(output), reduction, root);
}

void Team::start_allreduce(const void* input, void* output, std::size_t count, Reduction reduction) {
  planner_->allreduce({static_cast<const std::byte*>(input), count * reduction.element_bytes},
                      static_cast<std::byte*>(output), reduction);
}

void Team::start_allgather(const void* mine, void* all, std::size_t bytes) {
  planner_->allgather(static_cast<const std::byte*>(mine), static_cast<std::byte*>(all), bytes);
}

void Team::start_allgatherv(const void* mine, void* all, std::span<const Block> blocks) {
  planner_->allgatherv(static_cast<const std::byte*>(mine), static_cast<std::byte*>(all), blocks);
}

bool Team::poll() { return planner_->pipeline().poll(); }
void Team::wait() { planner_->pipeline().wait(); }
void Team::release_scratch() { planner_->release_scratch(); }
int Team::nodes() const { return planner_->nodes(); }
bool Team::shares_memory() const { return planner_->shares_memory(); }
bool Team::multicasts() const { return planner_->multicasts(); }
const std::string& Team::setback() const { return planner_->setback(); }

}  // namespace tacit::collectives
