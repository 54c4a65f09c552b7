#include "comm/collective.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "collectives/settings.hpp"
#include "collectives/team.hpp"

namespace tacit {
namespace {

bool worth_sharing_out(Index values, int ranks) { return ranks > 2 && values * ranks > 8192; }

}  // namespace

/// What the reductions of one array need on the host.
struct Collectives::Reduction {
  Reduction(Communicator group, std::span<double> array, gpu::Device* device) : ranks(std::move(group)), values(array) {
    if (device != nullptr) {
      staged = device->allocate_pinned<double>(std::ssize(array));
      values = {staged.data(), array.size()};
    }
    shared_out = worth_sharing_out(std::ssize(values), ranks.size());
    const Range all{0, std::ssize(values)};
    own = shared_out ? all.part(ranks.rank(), ranks.size()) : all;
    terms.resize(own.size() * ranks.size());
    for (int rank = 0; rank < ranks.size(); ++rank) {
      const Range theirs = shared_out ? all.part(rank, ranks.size()) : all;
      starts.push_back(static_cast<int>(theirs.begin));
      counts.push_back(static_cast<int>(theirs.size()));
      term_starts.push_back(static_cast<int>(rank * own.size()));
      term_counts.push_back(static_cast<int>(own.size()));
    }
  }

  void fetch_terms() {
    MPI_Ialltoallv(values.data(), counts.data(), starts.data(), MPI_DOUBLE, terms.data(), term_counts.data(),
                   term_starts.data(), MPI_DOUBLE, ranks.handle(), &request);
  }

  void add_terms() {
    double* sums = values.data() + own.begin;
    std::copy_n(terms.begin(), own.size(), sums);
    for (int rank = 1; rank < ranks.size(); ++rank) {
      for (Index n = 0; n < own.size(); ++n) sums[n] += terms[rank * own.size() + n];
    }
  }

  void spread_sums() {
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, values.data(), counts.data(), starts.data(), MPI_DOUBLE,
                    ranks.handle(), &request);
  }

  void find_maxima() {
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_MAX, ranks.handle(),
                   &request);
  }

  Transfer by_team(collectives::Operator what) {
    if (!team) team.emplace(ranks.handle(), collectives::Settings::from_environment(ranks.handle()).options);
    const auto start = [=, this] {
      team->start_allreduce(values.data(), values.data(), values.size(), collectives::reduction_of<double>(what));
    };
    return {start, [this] { return team->poll(); }};
  }

  bool finished() {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }

  Communicator ranks;
  std::span<double> values;
  gpu::Array<double> staged;
  bool shared_out;  ///< Each rank adds up a part. Otherwise each adds up all, and spares a round of messages.
  Range own;
  std::vector<double> terms;
  std::vector<int> starts;
  std::vector<int> counts;
  std::vector<int> term_starts;
  std::vector<int> term_counts;
  std::optional<collectives::Team> team;  ///< Its own, as a team does one thing at a time.
  MPI_Request request = MPI_REQUEST_NULL;
};

Collectives::Collectives(const Communicator& ranks, MessageMemory memory, CollectiveLibrary library)
    : messenger_(ranks, memory), device_(memory.device), library_(library) {}

// Even an MPI that reads device memory seldom does so in non-blocking collectives, so these are always staged.
template <class Record>
void Collectives::reduce(Recorder& step, const std::string& name, const Access& access, std::span<double> values,
                         Record record) {
  if (ranks().size() == 1 || values.empty()) return;
  std::shared_ptr<Reduction>& known = reductions_[{values.data(), values.size()}];
  if (!known) known = std::make_shared<Reduction>(ranks(), values, device_);
  Access written = access;
  written.writes = true;
  const auto copy = [&](const std::string& task, double* to, const double* from) {
    if (device_ == nullptr) return;
    step.task(task, {written},
              [=, this](const DeviceCall& call) { device_->copy(to, from, values.size_bytes(), call.stream); });
  };
  copy("stage " + name, known->values.data(), values.data());
  record(*known, written);
  copy("unstage " + name, values.data(), known->values.data());
}

// MPI's own sums may change their order with the length of the message.
void Collectives::sum(Recorder& step, const std::string& name, const Access& access, std::span<double> values) {
  reduce(step, name, access, values, [&](Reduction& sum, const Access& written) {
    if (library_ == CollectiveLibrary::tacit)
      return step.transfer(name, {written}, sum.by_team(collectives::Operator::sum));
    const auto added = [&sum] {
      if (!sum.finished()) return false;
      sum.add_terms();
      return true;
    };
    step.transfer(name, {written}, {[&sum] { sum.fetch_terms(); }, added});
    if (sum.shared_out)
      step.transfer(name, {written}, {[&sum] { sum.spread_sums(); }, [&sum] { return sum.finished(); }});
  });
}

double Collectives::bytes_to_sum(Index values, int ranks) {
  const double copies = worth_sharing_out(values, ranks) ? 2.0 * (ranks - 1) / ranks : ranks - 1;
  return copies * static_cast<double>(values) * sizeof(double);
}

void Collectives::max(Recorder& step, const std::string& name, const Access& access, std::span<double> values) {
  reduce(step, name, access, values, [&](Reduction& max, const Access& written) {
    if (library_ == CollectiveLibrary::tacit)
      return step.transfer(name, {written}, max.by_team(collectives::Operator::max));
    step.transfer(name, {written}, {[&max] { max.find_maxima(); }, [&max] { return max.finished(); }});
  });
}

void Collectives::gather(Recorder& step, const std::string& name, const Access& access, void* data, Index items,
                         Index item_bytes) {
  const auto part_of = [&](int owner, int peer) {
    const Range bytes = Range{0, items}.part(owner, ranks().size()).scaled(item_bytes);
    return Message{peer, static_cast<std::byte*>(data) + bytes.begin, bytes.size()};
  };
  Mail sent{{}, {access}};
  Mail received{{}, {access}};
  for (int n = 1; n < ranks().size(); ++n) {
    const int other = (ranks().rank() + n) % ranks().size();
    sent.messages.push_back(part_of(ranks().rank(), other));
    received.messages.push_back(part_of(other, other));
  }
  messenger_.record(step, name, sent, received);
}

}  // namespace tacit
