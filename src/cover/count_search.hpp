// Chooses the number of spheres for each part.
#pragma once

#include "cover/part_fitter.hpp"

namespace orrery::detail::cover {

/// Returns the cover with the fewest spheres found whose overshoot is at most `max_overshoot`, in the part's
/// units. `fitter` must have one sphere. Returns nothing if more than `max_count` are needed.
std::optional<Cover> minimize_sphere_count(PartFitter& fitter, double max_overshoot, std::size_t max_count,
                                           double effort, const ProgressCallback& report_progress);

/// Distributes `total_count` spheres among `fitters` to minimise the largest overshoot, and runs their local
/// searches. Each fitter must have one sphere, which is included in `total_count`.
void distribute_spheres(std::vector<PartFitter*> fitters, std::size_t total_count, double effort,
                        const ProgressCallback& report_progress);

}  // namespace orrery::detail::cover
