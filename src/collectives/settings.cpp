#include "collectives/settings.hpp"

#include <glob.h>
#include <net/if.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>

#include "collectives/agreement.hpp"
#include "collectives/word_file.hpp"

namespace tacit::collectives {
namespace {

constexpr std::string_view variable_prefix = "TACIT_COLL_";

/// Whether a port of InfiniBand, RoCE, Omni-Path, EFA or Slingshot is there to be used.
bool has_rdma_network() {
  bool found = access("/sys/class/cxi/cxi0", F_OK) == 0;
  glob_t ports{};
  glob("/sys/class/infiniband/*/ports/*/state", 0, nullptr, &ports);
  for (std::size_t n = 0; n < ports.gl_pathc; ++n) {
    std::string state;
    std::getline(std::ifstream(ports.gl_pathv[n]), state);
    found |= state.ends_with("ACTIVE");
  }
  globfree(&ports);
  return found;
}

/// A host may be listed with or without its domain.
std::string switch_of_this_host(const std::string& path) {
  const std::string host = host_name();
  std::string found;
  for (const WordLine& line : read_word_file(path, "tacit-switches")) {
    if (line.words.size() != 2) line.refuse("this is not a host and its switch; write them as in 'node17 rack2'");
    if (line.words[0] != host && line.words[0] != host.substr(0, host.find('.'))) continue;
    if (!found.empty()) line.refuse(host + " is listed twice; keep one line for it");
    found = line.words[1];
  }
  if (found.empty()) throw BadSetting(path + ": " + host + " is not listed; add a line with it and its switch");
  return found;
}

void apply_variable(const std::string& name, const std::string& value, Settings& settings) {
  const auto refuse = [&](const std::string& why) {
    throw BadSetting(std::string(variable_prefix) + name + "=" + value + " " + why);
  };
  const auto is_on = [&] {
    if (value != "0" && value != "1") refuse("is neither on nor off; set it to 1 or 0");
    return value == "1";
  };
  if (name == "SHM") {
    settings.options.shared_memory = is_on();
  } else if (name == "TREES") {
    settings.trees = is_on();
  } else if (name == "REPORT") {
    settings.report = is_on();
  } else if (name == "EVERYWHERE") {
    is_on();  // it has been acted on by now
  } else if (name == "MULTICAST") {
    if (if_nametoindex(value.c_str()) == 0)
      refuse("is no network interface of " + host_name() + "; name one that `ip link` lists, or unset it");
    settings.options.multicast_interface = value;
  } else if (name == "SWITCHES") {
    settings.options.switch_name = switch_of_this_host(value);
  } else if (name == "TUNING") {
    settings.tuning = settings.tuning.amended_by(value);
  } else if (name == "WARMUP") {
    if (!parse_number(value, settings.warm_up_calls)) refuse("is no number of calls; set it to 0 or more");
  } else {
    refuse(
        "is no setting; use TACIT_COLL_SHM, _TREES, _MULTICAST, _SWITCHES, _TUNING, _WARMUP, _EVERYWHERE or _REPORT");
  }
}

/// An empty variable counts as unset.
Settings read_environment(bool rdma_network) {
  Settings settings;
  settings.tuning = Tuning::built_in(rdma_network);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    const std::size_t equals = variable.find('=');
    if (!variable.starts_with(variable_prefix) || equals >= variable.size() - 1) continue;
    try {
      apply_variable(variable.substr(0, equals).substr(variable_prefix.size()), variable.substr(equals + 1), settings);
    } catch (const BadSetting& error) {
      settings.complaint = error.what();
    }
  }
  std::replace_if(
      settings.complaint.begin(), settings.complaint.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return settings;
}

/// Names of interfaces and switches may differ. Anything else would send ranks down different paths.
std::string find_difference(const Settings& settings, MPI_Comm ranks) {
  constexpr std::array names{"SHM", "TREES", "MULTICAST", "SWITCHES", "TUNING", "WARMUP"};
  const std::array<std::uint64_t, names.size()> mine{settings.options.shared_memory ? 1U : 0U,
                                                     settings.trees ? 1U : 0U,
                                                     settings.options.multicast_interface.empty() ? 0U : 1U,
                                                     settings.options.switch_name.empty() ? 0U : 1U,
                                                     std::hash<std::string>{}(settings.tuning.text()),
                                                     settings.warm_up_calls};
  auto first = mine;
  PMPI_Bcast(first.data(), first.size(), MPI_UINT64_T, 0, ranks);
  for (std::size_t n = 0; n < names.size(); ++n) {
    if (mine[n] == first[n]) continue;
    return std::string(variable_prefix) + names[n] + " differs between ranks 0 and " + std::to_string(rank_in(ranks)) +
           "; have mpirun pass it to all";
  }
  return "";
}

}  // namespace

bool Settings::library_is_everywhere() {
  const char* value = std::getenv("TACIT_COLL_EVERYWHERE");
  return value != nullptr && std::string_view(value) == "1";
}

Settings Settings::from_environment(MPI_Comm ranks) {
  Settings settings = read_environment(least_of_all(has_rdma_network() ? 1 : 0, ranks) == 1);
  settings.report = least_of_all(settings.report ? 0 : 1, ranks) == 0;
  settings.complaint = first_complaint(settings.complaint, ranks);
  if (settings.complaint.empty()) settings.complaint = first_complaint(find_difference(settings, ranks), ranks);
  return settings;
}

}  // namespace tacit::collectives
