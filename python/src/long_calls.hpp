// Runs C++ code without the GIL, with progress reports and Ctrl-C.
#pragma once

#include "casters.hpp"

#include <functional>
#include <mutex>
#include <shared_mutex>

namespace orrery::python {

/// The `progress` argument: a function of the completed fraction, which returns False to cancel.
using Progress = std::optional<nb::typed<nb::callable, nb::object(double)>>;

/// The type of `CoverOptions::progress`.
using ProgressFunction = std::function<bool(double)>;

/// Releases the GIL for its lifetime.
class GilRelease {
 public:
  GilRelease() : state_(PyEval_SaveThread()) {}
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease();

 private:
  PyThreadState* state_;
};

/// Returns `function()`, which must not use a Python object. The GIL is released if `is_long` is set.
template <class Function>
auto call_without_gil(const Function& function, bool is_long = true) {
  std::optional<GilRelease> release;
  if (is_long) release.emplace();
  return function();
}

/// Calls `process(first, count)` without the GIL, for consecutive ranges of at most `chunk_size` of
/// `item_count` items. Between them, it periodically calls `progress` and the signal handlers.
void run_in_chunks(std::size_t item_count, std::size_t chunk_size, const Progress& progress,
                   const std::function<void(std::size_t, std::size_t)>& process);

/// The inputs and the outputs of this many rows of a batch fit in the L2 cache.
inline constexpr std::size_t max_chunk_row_count = 1024;

/// Calls `run_in_chunks` for the rows of a batch. If `process` throws Error, it is repeated for each row of
/// that chunk, so that the message can name the invalid one.
void run_batch(std::size_t row_count, const Progress& progress,
               const std::function<void(std::size_t, std::size_t)>& process);

/// Makes exit() wait for the jobs before it destroys any static object, such as those of an OpenGL driver. It
/// destroys the main thread's thread-local objects first. An unhandled Ctrl-C ends the process without
/// exit(). Call it on the main thread; on any other it has no effect.
void install_exit_barrier();

/// The implementation of `run_job`.
void run_on_job_thread(const Progress& progress, std::function<void(const ProgressFunction&)> function);

/// Returns `function(report)`, which runs on a new thread. The calling thread passes what `report` receives
/// to `progress`, and runs the signal handlers, as only the main thread can.
///
/// If either raises an exception, it propagates at once, and the thread continues until `report` returns
/// false or the work ends. `function` must therefore own its inputs, and have no side effects. It is
/// destroyed with the GIL, so it may have shared pointers to Python objects.
template <class Function>
auto run_job(const Progress& progress, Function function) {
  const auto result =
      std::make_shared<std::optional<std::invoke_result_t<Function&, const ProgressFunction&>>>();
  run_on_job_thread(progress,
                    [result, function = std::move(function)](const ProgressFunction& report) mutable {
                      result->emplace(function(report));
                    });
  return std::move(*result).value();  // NOLINT(bugprone-unchecked-optional-access): the job has set it
}

/// Returns `function()`, which reports no progress. It runs as in `run_job` if `is_long` is set, and
/// otherwise on the calling thread without the GIL, which saves starting a thread.
template <class Function>
auto run_interruptibly(Function function, bool is_long = true) {
  if (!is_long) return call_without_gil(function);
  return run_job({},
                 [function = std::move(function)](const ProgressFunction& /*report*/) { return function(); });
}

/// A mutable object that Python threads share. No Python code may run inside its methods.
template <class T>
class Synchronized {
 public:
  explicit Synchronized(const T& value) : value_(value) {}
  explicit Synchronized(T&& value) : value_(std::move(value)) {}

  /// Returns `function(value)`, under a shared lock. The caller has the GIL, unless it says otherwise.
  template <class Function>
  auto read(const Function& function, bool has_gil = true) const {
    return call_locked<std::shared_lock<std::shared_mutex>>([&] { return function(value_); }, has_gil);
  }

  /// Returns `function(value)`, under an exclusive lock. The caller has the GIL, unless it says otherwise.
  template <class Function>
  auto write(const Function& function, bool has_gil = true) {
    return call_locked<std::unique_lock<std::shared_mutex>>([&] { return function(value_); }, has_gil);
  }

 private:
  /// A thread never waits for the lock with the GIL, or for the GIL with the lock.
  template <class Lock, class Function>
  auto call_locked(const Function& function, bool has_gil) const {
    if (const Lock lock(mutex_, std::try_to_lock); lock) return function();
    return call_without_gil(
        [&] {
          const Lock lock(mutex_);
          return function();
        },
        has_gil);
  }

  T value_;
  mutable std::shared_mutex mutex_;
};

}  // namespace orrery::python
