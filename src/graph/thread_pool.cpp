#include "graph/thread_pool.hpp"

#include <utility>

namespace tacit {

namespace {
constexpr int pauses_on_the_core = 64;
constexpr int pauses_before_sleep = 2000;

thread_local int this_thread = 0;
}  // namespace

void Backoff::pause() {
  if (pauses_ < pauses_before_sleep) ++pauses_;
  if (pauses_ > pauses_on_the_core) return std::this_thread::yield();
#ifdef __SSE2__
  __builtin_ia32_pause();
#endif
}

bool Backoff::waited_long() const { return pauses_ >= pauses_before_sleep; }

ThreadPool::ThreadPool(const Placement& placement) {
  for (int thread = 1; thread < placement.threads; ++thread) {
    workers_.emplace_back([this, thread, pinning = placement.pinning] {
      if (!pinning.empty()) pin_this_thread(pinning[thread]);
      this_thread = thread;
      serve(thread);
    });
  }
  if (!placement.pinning.empty()) pin_this_thread(placement.pinning[0]);
}

ThreadPool::~ThreadPool() {
  announce({});
  for (std::thread& worker : workers_) worker.join();
}

int ThreadPool::current_thread() { return this_thread; }

void ThreadPool::announce(const Order& order) {
  order_ = order;
  busy_workers_ = static_cast<int>(workers_.size());
  ++orders_given_;
  orders_given_.notify_all();
}

void ThreadPool::dispatch(const Order& order) {
  announce(order);
  carry_out(0);
  for (Backoff backoff; busy_workers_ > 0;) backoff.pause();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::carry_out(int thread) {
  try {
    if (thread < order_.threads) order_.call(order_.job, thread);
  } catch (...) {
    const std::scoped_lock lock(failure_mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
}

void ThreadPool::serve(int thread) {
  for (unsigned done = 0;; ++done) {
    for (Backoff backoff; orders_given_ == done; backoff.pause()) {
      if (backoff.waited_long()) orders_given_.wait(done);
    }
    if (order_.call == nullptr) return;
    carry_out(thread);
    --busy_workers_;
  }
}

}  // namespace tacit
