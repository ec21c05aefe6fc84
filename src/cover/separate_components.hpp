#pragma once

#include "cover/part_fitter.hpp"

namespace orrery::detail::cover {

/// Returns the cover of `part` with the fewest spheres found whose overshoot is at most `max_overshoot`, in
/// the part's units. `fitter` must be a new PartFitter for `part`. Throws Error if more than
/// `max_cover_spheres` are needed.
Cover cover_within_overshoot(const CoverPart& part, PartFitter& fitter, double max_overshoot,
                             const CoverOptions& options, const ProgressCallback& report_progress);

}  // namespace orrery::detail::cover
