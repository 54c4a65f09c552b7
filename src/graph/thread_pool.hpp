#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "graph/placement.hpp"

namespace tacit {

/// Waits politely in a loop: first on the core, then giving way to threads or ranks that share it.
class Backoff {
 public:
  void pause();
  void reset() { pauses_ = 0; }
  bool waited_long() const;

 private:
  int pauses_ = 0;
};

/// A rank's threads. The one that makes the pool is thread 0, and works with the others.
class ThreadPool {
 public:
  explicit ThreadPool(const Placement& placement);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int size() const { return static_cast<int>(workers_.size()) + 1; }

  /// The number of the calling thread in its pool.
  static int current_thread();

  /// Calls job(thread) on the first `threads` threads and waits for them. Allocates nothing; passes on an exception.
  template <class Job>
  void run(int threads, Job job) {
    if (threads <= 1) return job(0);
    dispatch({[](void* erased, int thread) { (*static_cast<Job*>(erased))(thread); }, &job, threads});
  }

  /// Calls visit(item, thread) for items 0 to count − 1. Each thread gets one stretch of them, the same every time.
  template <class Visit>
  void for_each(std::size_t count, Visit visit) {
    const std::size_t threads = std::min<std::size_t>(size(), count);
    if (count == 0) return;
    run(static_cast<int>(threads), [&](int thread) {
      for (std::size_t item = count * thread / threads; item < count * (thread + 1) / threads; ++item)
        visit(item, thread);
    });
  }

 private:
  struct Order {
    void (*call)(void* job, int thread);  ///< Null ends the workers.
    void* job;
    int threads;
  };

  void announce(const Order& order);
  void dispatch(const Order& order);
  void carry_out(int thread);
  void serve(int thread);

  Order order_{};
  std::atomic<unsigned> orders_given_ = 0;
  std::atomic<int> busy_workers_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::vector<std::thread> workers_;
};

}  // namespace tacit
