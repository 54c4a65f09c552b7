// The one meaning of "the same case": its keys, and the contents of every file that it names.
#pragma once

#include <string>
#include <vector>

#include "io/setting.hpp"
#include "run/json.hpp"

namespace tacit {

struct CaseIdentity {
  std::string text;
  FileHashes files;  ///< By their names in the text.

  /// From the "case" and the "input_files" of a stored record.
  static CaseIdentity in(const Json& record);
  void store_in(Json& record) const;
};

/// Where in its folder a run keeps a copy of an input.
std::string name_of_copy(const std::string& input, std::uint64_t hash);

/// What a key bears on. The keys of a run's execution and checkpoints bear on no result, and count as no change.
enum class Bearing { end, output, accuracy, physics };

struct CaseChange {
  std::string key;  ///< Dotted.
  Bearing bearing;
  std::string description;  ///< "fluid.viscosity = 0.03, where this case has 0.3"
};

class CaseChanges {
 public:
  CaseChanges(const CaseIdentity& earlier, const CaseIdentity& now);

  bool empty() const { return all_.empty(); }
  bool has(std::string_view key) const;
  bool bear_on(Bearing bearing) const;
  /// The first few, those that weigh most first.
  std::string description() const;

 private:
  std::vector<CaseChange> all_;
};

}  // namespace tacit
