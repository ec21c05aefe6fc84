// The spectral norm is the square root of the largest eigenvalue of the Gram matrix.
#include "bounds/spectral_norm.hpp"

#include "geometry/numeric.hpp"

namespace orrery::detail::bounds {

double compute_spectral_norm_bound(glm::dmat3 linear) {
  const double max_element = std::max({max_abs(linear[0]), max_abs(linear[1]), max_abs(linear[2])});
  if (max_element == 0) return 0;
  // Extreme magnitudes are rescaled so that the products below neither overflow nor underflow.
  const double scale = max_element > 1e-20 && max_element < 1e20 ? 1 : compute_unit_scale(max_element);
  linear *= scale;
  const glm::dmat3 gram = glm::transpose(linear) * linear;

  // Gershgorin's bound is tight for rotation and scale, whose columns are orthogonal.
  const glm::dvec3 diagonal(gram[0][0], gram[1][1], gram[2][2]);
  const glm::dvec3 off_diagonal(gram[0][1], gram[0][2], gram[1][2]);
  const double max_diagonal = max_component(diagonal);
  const double off_diagonal_sum =
      std::abs(off_diagonal.x) + std::abs(off_diagonal.y) + std::abs(off_diagonal.z);
  if (off_diagonal_sum <= 2e-7 * max_diagonal) return std::sqrt(max_diagonal + off_diagonal_sum) / scale;

  // Smith, "Eigenvalues of a symmetric 3 x 3 matrix", 1961. The largest eigenvalue increases with the cosine,
  // so adding more than its rounding error to the cosine keeps the result an upper bound, even where two
  // eigenvalues coincide and acos is ill-conditioned.
  const double mean = (diagonal.x + diagonal.y + diagonal.z) / 3;
  const double spread = std::sqrt((length2(diagonal - mean) + 2 * length2(off_diagonal)) / 6);
  const double cosine = glm::determinant((gram - glm::dmat3(mean)) / spread) / 2;
  const double padded_cosine = std::clamp(cosine + 64 * unit_roundoff<double> * mean / spread, -1.0, 1.0);
  return std::sqrt(mean + 2 * spread * std::cos(std::acos(padded_cosine) / 3)) / scale;
}

}  // namespace orrery::detail::bounds
