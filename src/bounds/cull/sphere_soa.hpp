// Spheres in the layout that the SIMD culling kernels read.
#pragma once

#include <orrery/bounds/cull.hpp>

namespace orrery::detail::bounds {

struct SphereEntry {
  Sphere sphere;
  std::uint32_t id;
  /// A value of the caller's that is stored beside the sphere, so that culling reads it sequentially.
  std::uint32_t tag;
};

/// A structure of arrays of `SphereEntry`. The arrays are padded with empty spheres to a multiple of
/// `padding`, so that a kernel needs no remainder loop.
class SphereSoa {
 public:
  /// Two of the widest vectors.
  static constexpr std::size_t padding = 32;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t padded_size() const { return ids.size(); }

  /// Removes the entries from index `size` on, or appends empty spheres.
  void resize(std::size_t size) {
    const std::size_t padded = (size + padding - 1) / padding * padding;
    for (std::size_t i = size; i < std::min(size_, padded); ++i) radius[i] = -1;
    size_ = size;
    if (padded == padded_size()) return;
    x.resize(padded);
    y.resize(padded);
    z.resize(padded);
    radius.resize(padded, -1);
    ids.resize(padded);
    tags.resize(padded);
  }

  [[nodiscard]] SphereEntry get(std::size_t i) const {
    return {{{x[i], y[i], z[i]}, radius[i]}, ids[i], tags[i]};
  }

  void set(std::size_t i, const SphereEntry& entry) {
    x[i] = entry.sphere.center.x;
    y[i] = entry.sphere.center.y;
    z[i] = entry.sphere.center.z;
    radius[i] = entry.sphere.radius;
    ids[i] = entry.id;
    tags[i] = entry.tag;
  }

  /// Returns a view of `count` spheres, starting at index `first`.
  [[nodiscard]] SphereArrays get_arrays(std::size_t first, std::size_t count) const {
    return {{x.data() + first, count},
            {y.data() + first, count},
            {z.data() + first, count},
            {radius.data() + first, count}};
  }

  /// Returns a sphere that encloses all the nonempty spheres, centred on their bounding box.
  [[nodiscard]] DSphere compute_bounds() const;

  std::vector<float> x;
  std::vector<float> y;
  std::vector<float> z;
  std::vector<float> radius;
  std::vector<std::uint32_t> ids;
  std::vector<std::uint32_t> tags;

 private:
  std::size_t size_ = 0;
};

}  // namespace orrery::detail::bounds
