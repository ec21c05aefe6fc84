#include "timing.hpp"

#include <algorithm>
#include <ctime>

namespace orrery::bench {
namespace {

std::int64_t read_clock_ns(Clock clock) {
  timespec time{};
  ::clock_gettime(clock == Clock::wall ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

/// Calls `function` `call_count` times and returns the mean time per call in nanoseconds.
double time_calls(const TimedFunction& function, int call_count, Clock clock) {
  const std::int64_t start_ns = read_clock_ns(clock);
  for (int i = 0; i < call_count; ++i) function();
  return static_cast<double>(read_clock_ns(clock) - start_ns) / call_count;
}

}  // namespace

double time_once(const TimedFunction& function, Clock clock) { return time_calls(function, 1, clock); }

std::vector<double> time_interleaved(const std::vector<TimedFunction>& functions, double seconds_per_function,
                                     Clock clock) {
  constexpr int sample_count = 7;
  const double ns_per_sample = seconds_per_function * 1e9 / sample_count;
  std::vector<int> calls_per_sample;
  calls_per_sample.reserve(functions.size());
  for (const TimedFunction& function : functions)
    calls_per_sample.push_back(1 + static_cast<int>(ns_per_sample / time_once(function)));

  std::vector<std::vector<double>> samples(functions.size());
  for (int sample = 0; sample < sample_count; ++sample) {
    for (std::size_t i = 0; i < functions.size(); ++i)
      samples[i].push_back(time_calls(functions[i], calls_per_sample[i], clock));
  }

  std::vector<double> medians;
  for (std::vector<double>& function_samples : samples) {
    std::ranges::sort(function_samples);
    medians.push_back(function_samples[sample_count / 2]);
  }
  return medians;
}

}  // namespace orrery::bench
