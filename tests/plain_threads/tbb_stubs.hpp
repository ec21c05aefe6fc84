// Stubs of the oneTBB functions that Orrery calls, implemented with std::async, for the `threads` preset.
// ThreadSanitizer cannot see the synchronisation inside a precompiled oneTBB, so it would report every task
// as a data race. These stubs put tasks that may run concurrently on different threads, so that it detects
// real races.
#pragma once

#include <algorithm>
#include <cstdint>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

namespace tbb {

// NOLINTBEGIN(readability-identifier-naming): the names are oneTBB's.

/// Sets the concurrency limit that `this_task_arena::max_concurrency` reports and `parallel_for` uses.
struct task_arena {
  static constexpr int automatic = 2;
  /// The limit of the arena that this thread is executing in. A thread that a stub starts has the default.
  static inline thread_local int current_concurrency = automatic;

  int concurrency = automatic;

  [[nodiscard]] int max_concurrency() const { return concurrency; }

  /// Returns `work()`, which runs on the calling thread with this arena's concurrency limit.
  template <class Work>
  auto execute(const Work& work) const {
    const ConcurrencyGuard guard(concurrency);
    return work();
  }

 private:
  /// Overrides `current_concurrency` for its lifetime.
  class ConcurrencyGuard {
   public:
    explicit ConcurrencyGuard(int limit) : previous_limit_(std::exchange(current_concurrency, limit)) {}
    ~ConcurrencyGuard() { current_concurrency = previous_limit_; }

   private:
    int previous_limit_;
  };
};

namespace this_task_arena {

inline int max_concurrency() { return task_arena::current_concurrency; }

template <class Work>
auto isolate(const Work& work) {
  return work();
}

}  // namespace this_task_arena

/// Has no effect, because the stubs have no thread pool to limit.
struct global_control {
  enum Parameter : std::uint8_t { max_allowed_parallelism };
  global_control(Parameter /*parameter*/, std::size_t /*value*/) {}
};

/// Runs `first` on a new thread and `second` on the calling thread, and waits for both.
template <class First, class Second>
void parallel_invoke(const First& first, const Second& second) {
  std::future<void> first_result = std::async(std::launch::async, std::cref(first));
  second();
  first_result.get();
}

/// Calls `work(i)` for each i in [`begin`, `end`). Indices are assigned round-robin to as many threads as the
/// current arena allows, so adjacent indices run on different threads.
template <class Index, class Work>
void parallel_for(Index begin, Index end, const Work& work) {
  const auto thread_count = static_cast<Index>(this_task_arena::max_concurrency());
  const auto run_strided = [&](Index first) {
    for (Index i = first; i < end; i += thread_count) work(i);
  };
  std::vector<std::future<void>> results;
  for (Index offset = 1; offset < thread_count && begin + offset < end; ++offset)
    results.push_back(std::async(std::launch::async, run_strided, begin + offset));
  run_strided(begin);
  for (std::future<void>& result : results) result.get();
}

template <class Index, class Work>
void parallel_for(Index begin, Index end, Index step, const Work& work) {
  parallel_for(Index{0}, (end - begin + step - 1) / step, [&](Index i) { work(begin + i * step); });
}

template <class Range, class Work>
void parallel_for_each(Range& range, const Work& work) {
  parallel_for(std::size_t{0}, std::size(range), [&](std::size_t i) { work(range[i]); });
}

/// Gives each thread its own copy of an exemplar.
template <class T>
class enumerable_thread_specific {
 public:
  explicit enumerable_thread_specific(const T& exemplar) : exemplar_(exemplar) {}

  T& local() {
    const std::scoped_lock lock(mutex_);
    return copies_.try_emplace(std::this_thread::get_id(), exemplar_).first->second;
  }

 private:
  T exemplar_;
  std::map<std::thread::id, T> copies_;
  std::mutex mutex_;
};

template <class Index>
struct blocked_range {
  Index first;
  Index last;
  Index grain_size = 1;

  [[nodiscard]] Index begin() const { return first; }
  [[nodiscard]] Index end() const { return last; }
};

/// Calls `work` on the two halves of `range` concurrently, or on all of it if it is no larger than its grain
/// size.
template <class Index, class Work>
void parallel_for(const blocked_range<Index>& range, const Work& work) {
  const Index midpoint = (range.first + range.last) / 2;
  if (range.last - range.first <= range.grain_size) return work(range);
  parallel_invoke([&] { work(blocked_range<Index>{range.first, midpoint}); },
                  [&] { work(blocked_range<Index>{midpoint, range.last}); });
}

enum class filter_mode : std::uint8_t { serial_in_order, parallel };

struct flow_control {
  bool is_stopped = false;
  void stop() { is_stopped = true; }
};

/// The stages of a pipeline, as `make_filter` and `operator&` compose them.
template <class... Stages>
struct Pipeline : std::tuple<Stages...> {
  template <class Next>
  Pipeline<Stages..., Next> operator&(const Pipeline<Next>& next) const {
    return {{std::get<Stages>(*this)..., std::get<0>(next)}};
  }
};

template <class In, class Out, class Stage>
Pipeline<Stage> make_filter(filter_mode /*mode*/, const Stage& stage) {
  return {{stage}};
}

/// Runs a pipeline of exactly three stages: a serial source, a parallel stage and a serial sink. At most
/// `min(max_tokens, 4)` items are in flight.
template <class Source, class Work, class Sink>
void parallel_pipeline(std::size_t max_tokens, const Pipeline<Source, Work, Sink>& stages) {
  for (flow_control flow; !flow.is_stopped;) {
    std::vector<decltype(std::async(std::get<1>(stages), std::get<0>(stages)(flow)))> results;
    for (std::size_t i = 0; i < std::min<std::size_t>(max_tokens, 4) && !flow.is_stopped; ++i) {
      const auto item = std::get<0>(stages)(flow);
      if (!flow.is_stopped) results.push_back(std::async(std::launch::async, std::get<1>(stages), item));
    }
    for (auto& result : results) std::get<2>(stages)(result.get());
  }
}

// NOLINTEND(readability-identifier-naming)

}  // namespace tbb
