// usage: fuzz_readers [SECONDS FOR EACH READER]
#include <fmt/format.h>

#include <chrono>

#include "fuzz/readers.hpp"

int main(int argc, char** argv) try {
  using Clock = std::chrono::steady_clock;
  constexpr unsigned batch = 500;
  const std::chrono::seconds duration(argc > 1 ? std::stoi(argv[1]) : 30);
  for (const tacit::FuzzedReader& reader : tacit::fuzzed_readers()) {
    long accepted = 0;
    unsigned seed = 0;
    for (const auto end = Clock::now() + duration; Clock::now() < end; seed += batch)
      accepted += tacit::fuzz(reader, seed, batch).accepted;
    fmt::print("{}: {} damaged files, of which {} were accepted and the rest refused\n", reader.name, seed, accepted);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
