#include "long_calls.hpp"

#include <orrery/core/cancelled.hpp>

#include "core/format.hpp"

#include <pthread.h>
#include <unistd.h>

#include <future>

namespace orrery::python {
namespace {

/// Each poll must take the GIL, which a busy Python thread yields only after 5 ms.
constexpr std::chrono::milliseconds poll_interval{50};

/// Runs the signal handlers, and passes `fraction` to `progress`. Throws if either stops the call.
void poll_interpreter(const Progress& progress, double fraction) {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  if (progress && is_false((*progress)(fraction))) throw Cancelled();
}

std::atomic<int> running_job_count = 0;
std::atomic<bool> is_exiting = false;

/// Cancels the running jobs and waits for them, in its destructor.
struct ExitBarrier {
  ExitBarrier() = default;
  ExitBarrier(const ExitBarrier&) = delete;
  ExitBarrier& operator=(const ExitBarrier&) = delete;
  ~ExitBarrier() {
    is_exiting = true;
    for (int count = running_job_count; count != 0; count = running_job_count) running_job_count.wait(count);
  }
};

/// Counts as a running job for its lifetime.
struct RunningJobToken {
  RunningJobToken() { ++running_job_count; }
  RunningJobToken(const RunningJobToken&) = delete;
  RunningJobToken& operator=(const RunningJobToken&) = delete;
  ~RunningJobToken() {
    --running_job_count;
    running_job_count.notify_all();
  }
};

struct Job {
  std::function<void(const ProgressFunction&)> function;
  std::atomic<double> completed_fraction = 0;
  std::atomic<bool> is_cancelled = false;
  /// Its destructor joins the thread, so it is the last member.
  std::future<void> completion;

  [[nodiscard]] bool wait_for_completion(std::chrono::milliseconds timeout) const {
    return completion.wait_for(timeout) == std::future_status::ready;
  }
};

/// Keeps the cancelled `job` until its thread ends. Each call frees the earlier jobs that have ended.
void retire_job(std::unique_ptr<Job> job) {
  // It is never destroyed, because a forked child cannot join these threads.
  static auto& retired_jobs = *new std::vector<std::unique_ptr<Job>>();
  job->is_cancelled = true;
  // Freeing a job's inputs can run Python code, so the list must be consistent before that.
  std::vector<std::unique_ptr<Job>> jobs = std::exchange(retired_jobs, {});
  jobs.push_back(std::move(job));
  for (std::unique_ptr<Job>& retired_job : jobs) {
    if (!retired_job->wait_for_completion({})) retired_jobs.push_back(std::move(retired_job));
  }
}

}  // namespace

void install_exit_barrier() {
  // A forked child has none of the threads.
  [[maybe_unused]] static const int status =
      ::pthread_atfork(nullptr, nullptr, [] { running_job_count = 0; });
  if (::gettid() != ::getpid()) return;
  thread_local const ExitBarrier barrier;
}

GilRelease::~GilRelease() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // Before 3.14, a finalising interpreter ends a daemon thread here by unwinding, which would abort the
    // process. The thread is blocked instead, as later versions do.
    while (true) ::pause();
  }
}

void run_in_chunks(std::size_t item_count, std::size_t chunk_size, const Progress& progress,
                   const std::function<void(std::size_t, std::size_t)>& process) {
  using Clock = std::chrono::steady_clock;
  for (std::size_t first = 0; first < item_count;) {
    poll_interpreter(progress, static_cast<double>(first) / static_cast<double>(item_count));
    const GilRelease release;
    const Clock::time_point deadline = Clock::now() + poll_interval;
    do {
      const std::size_t count = std::min(chunk_size, item_count - first);
      process(first, count);
      first += count;
    } while (first < item_count && Clock::now() < deadline);
  }
  if (progress) (*progress)(1.0);
}

void run_batch(std::size_t row_count, const Progress& progress,
               const std::function<void(std::size_t, std::size_t)>& process) {
  run_in_chunks(row_count, max_chunk_row_count, progress, [&](std::size_t first, std::size_t count) {
    try {
      process(first, count);
    } catch (const Error&) {
      for (std::size_t row = first; row < first + count; ++row) {
        try {
          process(row, 1);
        } catch (const Error& error) {
          detail::throw_error("row {}: {}", row, error.what());
        }
      }
      throw;
    }
  });
}

void run_on_job_thread(const Progress& progress, std::function<void(const ProgressFunction&)> function) {
  poll_interpreter(progress, 0);
  install_exit_barrier();
  auto job = std::make_unique<Job>(std::move(function));
  job->completion =
      std::async(std::launch::async, [&state = *job, token = std::make_unique<RunningJobToken>()]() mutable {
        const std::unique_ptr<RunningJobToken> thread_token = std::move(token);
        state.function([&](double fraction) {
          state.completed_fraction = fraction;
          return !state.is_cancelled && !is_exiting;
        });
      });
  try {
    while (!call_without_gil([&] { return job->wait_for_completion(poll_interval); }))
      poll_interpreter(progress, job->completed_fraction);
  } catch (...) {
    retire_job(std::move(job));
    throw;
  }
  job->completion.get();
  if (progress) (*progress)(1.0);
}

}  // namespace orrery::python
