#pragma once

#include "cover/decomposition/fitted_segment.hpp"

namespace orrery::detail::cover {

/// Cuts `parent`, whose error must be positive, by the plane that is expected to bring both parts closest to
/// `target_error`. Advances `parent.random`.
std::array<FittedSegment, 2> split_segment(FittedSegment& parent, const HullFitter& fitter,
                                           double target_error);

}  // namespace orrery::detail::cover
