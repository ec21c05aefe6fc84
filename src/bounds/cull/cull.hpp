// The SIMD culling kernel that `cull` and SphereIndex share.
#pragma once

#include <orrery/bounds/cull.hpp>

namespace orrery::detail::bounds {

/// The margin of a plane test, relative to the magnitude of the coordinates. It covers the rounding of the
/// plane to float and the rounding of the signed distance.
inline constexpr float cull_relative_margin = 0x1p-21F;

/// The number of planes in two frusta.
inline constexpr std::size_t max_cull_planes = 12;

/// The planes that bound a convex volume.
struct PlaneSet {
  PlaneSet() = default;
  /// Takes the planes of both frusta, except those that are all zero and so reject nothing.
  PlaneSet(const Frustum& frustum, const Frustum& second_frustum) {
    for (const Frustum* source : {&frustum, &second_frustum}) {
      for (const glm::vec4& plane : source->planes) {
        if (plane != glm::vec4(0)) planes[count++] = plane;
      }
    }
  }

  [[nodiscard]] std::span<const glm::vec4> get_span() const { return {planes.data(), count}; }

  std::array<glm::vec4, max_cull_planes> planes;
  std::size_t count = 0;
};

/// Writes the id of each of `spheres` that is not entirely outside any of `planes` to `output`, and returns
/// the number written. If `ids` is null, a sphere's id is its index. There must be at most
/// `max_cull_planes` planes. `output` must have capacity for every sphere, or for the nonempty ones and one
/// vector.
std::size_t cull_spheres(std::span<const glm::vec4> planes, const SphereArrays& spheres,
                         const std::uint32_t* ids, std::uint32_t* output);

}  // namespace orrery::detail::bounds
