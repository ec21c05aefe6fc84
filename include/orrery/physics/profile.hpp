// The time that each stage of a step takes, and how much of it more cores could save.
#pragma once

#include <string_view>

namespace orrery {

/// The cost of one stage of a step, as `World::profile_step` measures it. Times are in seconds.
struct StageProfile {
  /// "broad phase", "narrow phase", "islands", "solver", "continuous" or "bodies".
  std::string_view name;
  /// The time on one thread.
  double seconds = 0;
  /// The critical path: the serial code, plus the longest chain of dependent tasks in each parallel loop. No
  /// number of cores takes less.
  double serial_seconds = 0;
  /// The time that the requested number of cores would take if scheduling and cache transfers were free.
  double predicted_seconds = 0;
};

}  // namespace orrery
