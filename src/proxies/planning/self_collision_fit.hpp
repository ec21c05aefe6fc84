// Poses a robot's self-collision objective as an OverlapProblem.
#pragma once

#include "cover/progress_tracker.hpp"
#include "proxies/link_parts.hpp"
#include "proxies/planning/planned_robot.hpp"

namespace orrery::detail::proxies {

/// Returns covers of `links.parts` with few false self-collisions. `covers` minimise the overshoot, and are
/// the starting point.
std::vector<Cover> minimize_false_positives(const PlannedRobot& planned, const LinkParts& links,
                                            std::vector<Cover> covers, const CoverOptions& options,
                                            const cover::ProgressCallback& report_progress);

}  // namespace orrery::detail::proxies
