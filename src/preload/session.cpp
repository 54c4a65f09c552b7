#include "preload/session.hpp"

#include <cstdio>

#include "collectives/agreement.hpp"

namespace tacit::collectives {
namespace {

void warn_once(const std::string& message) {
  if (rank_in(MPI_COMM_WORLD) == 0) std::fprintf(stderr, "tacit collectives: warning: %s\n", message.c_str());
}

}  // namespace

void Session::begin() { running = new Session; }

void Session::end() {
  if (running != nullptr && running->settings_.report) running->tally_.print(MPI_COMM_WORLD);
  delete running;
  running = nullptr;
}

Session::Session() : settings_(Settings::from_environment(MPI_COMM_WORLD)) {
  if (!settings_.complaint.empty()) {
    warn_once(settings_.complaint + ". All calls go to the host MPI.");
    return;
  }
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_context, &key_, this);
  world_ = attach_context(MPI_COMM_WORLD);
  if (!world_->is_eligible()) return;
  // At once, since it lives long, and since it shows what the machines allow.
  const std::string setback = world_->set_up();
  if (setback.empty()) return;
  warn_once(setback + ". Going on without that stage.");
  // Later communicators need not wait for another probe to fail.
  if (!world_->multicasts()) settings_.options.multicast_interface.clear();
}

Session::~Session() {
  while (!contexts_.empty()) PMPI_Comm_delete_attr(contexts_.back()->communicator(), key_);
  if (key_ != MPI_KEYVAL_INVALID) PMPI_Comm_free_keyval(&key_);
}

Context* Session::look_up(MPI_Comm communicator) {
  // Asking MPI takes a tenth of a short collective. Handles are reused, so the last answer holds until any is freed.
  struct Answer {
    MPI_Comm communicator;
    Context* context;
    std::uint64_t contexts_forgotten;
  };
  static thread_local Answer last{};

  const std::uint64_t forgotten = contexts_forgotten_.load(std::memory_order_acquire);
  if (last.communicator == communicator && last.contexts_forgotten == forgotten) return last.context;
  if (key_ == MPI_KEYVAL_INVALID || communicator == MPI_COMM_NULL) return nullptr;
  Context* context = nullptr;
  int found = 0;
  if (PMPI_Comm_get_attr(communicator, key_, &context, &found) != MPI_SUCCESS) return nullptr;
  if (found == 0) context = attach_context(communicator);
  last = {communicator, context, forgotten};
  return context;
}

Context* Session::attach_context(MPI_Comm communicator) {
  auto* context = new Context(communicator, settings_);
  PMPI_Comm_set_attr(communicator, key_, context);
  const std::lock_guard lock(contexts_mutex_);
  contexts_.push_back(context);
  return context;
}

int Session::forget_context(MPI_Comm /*communicator*/, int /*key*/, void* context, void* session) {
  auto& self = *static_cast<Session*>(session);
  const std::unique_ptr<Context> owned(static_cast<Context*>(context));  // outlives the lock
  const std::lock_guard lock(self.contexts_mutex_);
  std::erase(self.contexts_, owned.get());
  ++self.contexts_forgotten_;
  return MPI_SUCCESS;
}

}  // namespace tacit::collectives
