// Timers and optimisation barriers for the benchmark suites.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace orrery::bench {

/// A function whose run time is measured.
using TimedFunction = std::function<void()>;

enum class Clock : std::uint8_t {
  wall,  ///< Elapsed real time.
  cpu,   ///< CPU time, summed over all threads of the process.
};

/// Calls `function` once and returns the time on `clock` in nanoseconds.
double time_once(const TimedFunction& function, Clock clock = Clock::wall);

/// Returns the time per call of each of `functions` in nanoseconds, as the median of seven samples. The
/// samples are interleaved so that changes in machine load affect all functions equally. After one
/// calibration call, each function runs for about `seconds_per_function`, and at least once per sample.
std::vector<double> time_interleaved(const std::vector<TimedFunction>& functions,
                                     double seconds_per_function = 0.15, Clock clock = Clock::wall);

/// Prevents the compiler from eliminating the computation of `value`.
template <class T>
void do_not_optimize(const T& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

/// Returns a function that calls `query` on each of `items`. `items` must outlive that function.
template <class Item, class Query>
TimedFunction make_query_loop(const std::vector<Item>& items, const Query& query) {
  return [&items, query] {
    for (const Item& item : items) do_not_optimize(query(item));
  };
}

}  // namespace orrery::bench
