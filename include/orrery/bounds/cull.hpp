// Frustum culling of many spheres at once.
#pragma once

#include <orrery/geometry/frustum.hpp>
#include <orrery/geometry/sphere.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace orrery {

/// A non-owning structure-of-arrays view of spheres, which is the fastest layout to cull. The four arrays
/// must have the same size.
struct SphereArrays {
  std::span<const float> x;       ///< The x coordinate of each centre.
  std::span<const float> y;       ///< The y coordinate of each centre.
  std::span<const float> z;       ///< The z coordinate of each centre.
  std::span<const float> radius;  ///< The radius of each sphere. A negative radius marks an empty sphere.
};

/// Writes the indices of the `spheres` that are visible in `frustum` to the start of `output`, in ascending
/// order, and returns that prefix. It takes linear time and does not allocate.
///
/// The test is conservative. The result includes every sphere for which `intersects(frustum, sphere)` is
/// true. Any other sphere is included only if it is outside by less than about 1e-6 times the magnitude of
/// its coordinates. It includes no empty sphere.
///
/// Throws Error if the arrays of `spheres` differ in size, if `output` has fewer elements than there are
/// spheres, or if there are 2^32 spheres or more.
[[nodiscard]] std::span<std::uint32_t> cull(const Frustum& frustum, const SphereArrays& spheres,
                                            std::span<std::uint32_t> output);

/// Writes the indices of the `spheres` that are visible in `frustum` to the start of `output`, in ascending
/// order, and returns that prefix. The result is conservative, and equals that of the faster SphereArrays
/// overload.
///
/// Throws Error if `output` has fewer elements than `spheres`, or if there are 2^32 spheres or more.
[[nodiscard]] std::span<std::uint32_t> cull(const Frustum& frustum, std::span<const Sphere> spheres,
                                            std::span<std::uint32_t> output);

/// A persistent set of spheres for frustum culling, keyed by ids that the caller chooses.
///
/// Spheres that have stopped moving are kept in k-d trees, so that their cost depends on how many are
/// visible. The others are tested in one SIMD batch. Each sphere takes about 30 bytes.
class Culler {
 public:
  /// The exclusive upper bound of an id.
  static constexpr std::uint32_t max_ids = 100'000'000;

  /// Creates an empty set.
  Culler();
  /// Takes the spheres of `other`, which may then only be assigned to or destroyed.
  Culler(Culler&& other) noexcept;
  /// Replaces the spheres with those of `other`, which may then only be assigned to or destroyed.
  Culler& operator=(Culler&& other) noexcept;
  /// Frees the spheres and their trees.
  ~Culler();

  /// Inserts or updates the sphere with the given `id`, in amortised constant time. An empty `sphere` removes
  /// it. Ids index an array, so they should be dense. Throws Error if `id` is not below `max_ids`, or if
  /// `sphere` is not finite (any negative radius is valid).
  void set(std::uint32_t id, const Sphere& sphere);
  /// Returns the sphere with the given `id`, or an empty sphere if there is none.
  [[nodiscard]] Sphere sphere(std::uint32_t id) const;
  /// Returns the number of spheres in the set.
  [[nodiscard]] std::size_t size() const;

  /// Moves new spheres, and those that have stopped moving, into the k-d trees. Call it once a frame. It
  /// affects the speed of `cull` and the order of its result, and does work on every 32nd call or after many
  /// insertions.
  void settle();

  /// Returns the ids of the spheres that are visible in both `frustum` and `second_frustum`, whose default
  /// rejects nothing. The test is conservative, as in orrery::cull. The result is a prefix of `output`, which
  /// grows to slightly more than `size()` elements. The relative order of the ids does not depend on the
  /// frusta.
  [[nodiscard]] std::span<std::uint32_t> cull(const Frustum& frustum, std::vector<std::uint32_t>& output,
                                              const Frustum& second_frustum = {}) const;

  /// Returns a sphere that encloses every sphere in the set. It is not minimal, and may also enclose the
  /// former positions of spheres that have moved or been removed. The time is linear in the number of moving
  /// spheres.
  [[nodiscard]] DSphere extent() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
