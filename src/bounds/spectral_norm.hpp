#pragma once

#include <glm/mat3x3.hpp>

namespace orrery::detail::bounds {

/// Returns an upper bound, within a relative error of 1e-7, on the spectral norm of the finite matrix
/// `linear`: the largest factor by which it lengthens a vector. The caller must allow for a few roundings in
/// the result.
double compute_spectral_norm_bound(glm::dmat3 linear);

}  // namespace orrery::detail::bounds
