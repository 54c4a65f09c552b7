#include "cli/hand_over.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace tacit {
namespace {

constexpr int no_package = 127;

std::vector<std::string> present_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

/// MPI then adds its own variables, which would mislead any program that Python starts.
const std::vector<std::string> environment_before_mpi = present_environment();

std::vector<char*> c_strings(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// As a shell reports it.
int exit_status_of(std::vector<std::string> command, std::vector<std::string> environment) {
  pid_t child = 0;
  if (posix_spawnp(&child, command.front().c_str(), nullptr, nullptr, c_strings(command).data(),
                   c_strings(environment).data()) != 0)
    return no_package;
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

int hand_over(const PythonCall& call) {
  const char* chosen = std::getenv("TACIT_PYTHON");
  const std::string python = chosen != nullptr ? chosen : "python3";
  const std::string script = fmt::format(
      "import importlib.util, sys\n"
      "if not importlib.util.find_spec('tacit_sim'): sys.exit({})\n"
      "from tacit_sim.hand_over import main\n"
      "main(*sys.argv[1:])",
      no_package);
  std::vector<std::string> command{python, "-c", script, call.function};
  for (const auto& [name, value] : call.arguments) command.push_back(fmt::format("{}={}", name, value));

  // The package is to drive this very program, and to import nothing from the working directory.
  std::vector<std::string> environment = environment_before_mpi;
  std::erase_if(environment, [](const std::string& entry) { return entry.starts_with("TACIT="); });
  environment.push_back("TACIT=" + std::filesystem::read_symlink("/proc/self/exe").string());
  environment.emplace_back("PYTHONSAFEPATH=1");

  const int status = exit_status_of(command, environment);
  if (status != no_package) return status;
  throw InputError(
      fmt::format("this command needs the Python package tacit-sim, and `{}` does not have it; install it with `pip "
                  "install .` in Tacit's sources, or set TACIT_PYTHON to a Python that has it",
                  printable(python, 400)));
}

}  // namespace tacit
