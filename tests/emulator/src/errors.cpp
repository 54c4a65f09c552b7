#include "errors.hpp"

#include <unistd.h>

#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "cuda_runtime.h"
#include "emulator.hpp"
#include "settings.hpp"

namespace cuda_emulator {
namespace {

struct Errors {
  std::optional<Failure> fault;
  cudaError_t last = cudaSuccess;
  std::set<std::string> texts;  // kept for good, because callers may hold on to an error string
  std::map<cudaError_t, const char*> latest_text;
};

struct Description {
  const char* name;
  const char* text;
};

Description describe(cudaError_t error) {
#define CUDA_EMULATOR_CASE(name, value, text) \
  case name:                                  \
    return {#name, text};
  switch (error) { CUDA_EMULATOR_ERRORS(CUDA_EMULATOR_CASE) }
#undef CUDA_EMULATOR_CASE
  return {"unrecognized error code", "unrecognized error code"};
}

thread_local int call_depth = 0;

}  // namespace

void set_fault(const Failure& failure) {
  if (!has_fault()) lasting<Errors>().fault = failure;
}

bool has_fault() { return lasting<Errors>().fault.has_value(); }

void throw_if_faulted() {
  if (const auto& fault = lasting<Errors>().fault) throw Failure(*fault);
}

void clear_errors() {
  auto& errors = lasting<Errors>();
  errors.fault.reset();
  errors.last = cudaSuccess;
  errors.latest_text.clear();
}

cudaError_t report(const Failure& failure) {
  auto& errors = lasting<Errors>();
  errors.last = failure.code;
  errors.latest_text[failure.code] =
      errors.texts.insert(std::string(describe(failure.code).text) + ": " + failure.cause).first->c_str();
  return failure.code;
}

void die(const char* message) {
  // A signal handler calls this, so there is no stdio.
  for (const std::string_view part : {"CUDA emulator: ", message, "\n"}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  std::abort();
}

Inside::Inside() { ++call_depth; }
Inside::~Inside() { --call_depth; }
bool inside_runtime() { return call_depth > 0; }

void require_a_device() { require(settings().device_count > 0, cudaErrorNoDevice, "the emulator is set to have none"); }

}  // namespace cuda_emulator

using namespace cuda_emulator;

cudaError_t cudaGetLastError() {
  const Inside inside;
  auto& errors = lasting<Errors>();
  if (errors.fault) return report(*errors.fault);
  return std::exchange(errors.last, cudaSuccess);
}

const char* cudaGetErrorName(cudaError_t error) { return describe(error).name; }

const char* cudaGetErrorString(cudaError_t error) {
  const Inside inside;
  const auto& texts = lasting<Errors>().latest_text;
  const auto found = texts.find(error);
  return found == texts.end() ? describe(error).text : found->second;
}
