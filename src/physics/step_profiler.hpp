// Measures the work and the critical path of each stage of a step that runs on one thread.
#pragma once

#include <orrery/physics/profile.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

namespace orrery::detail::physics {

enum class Stage : std::uint8_t { broad_phase, narrow_phase, islands, solver, continuous, bodies };

class StepProfiler {
 public:
  explicit StepProfiler(int core_count) : core_count_(core_count) {}

  /// Returns the number of seconds since the last call, or since construction.
  double restart_timer() {
    const Clock::time_point previous = std::exchange(start_time_, Clock::now());
    return std::chrono::duration<double>(start_time_ - previous).count();
  }

  /// Adds `seconds` of work with the critical path `serial_seconds` to the current stage.
  void add_work(double seconds, double serial_seconds) {
    StageProfile& profile = stages[std::to_underlying(stage_)];
    profile.seconds += seconds;
    profile.serial_seconds += serial_seconds;
    profile.predicted_seconds += std::max(seconds / core_count_, serial_seconds);
  }

  /// Adds the time since the timer was restarted to the current stage, as serial work.
  void add_serial_work() {
    const double seconds = restart_timer();
    add_work(seconds, seconds);
  }

  void begin_stage(Stage stage) {
    add_serial_work();
    stage_ = stage;
  }

  /// Indexed by Stage.
  std::array<StageProfile, 6> stages{
      {{"broad phase"}, {"narrow phase"}, {"islands"}, {"solver"}, {"continuous"}, {"bodies"}}};

 private:
  using Clock = std::chrono::steady_clock;

  int core_count_;
  Stage stage_ = Stage::bodies;
  Clock::time_point start_time_ = Clock::now();
};

}  // namespace orrery::detail::physics
