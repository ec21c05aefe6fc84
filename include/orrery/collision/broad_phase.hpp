#pragma once

#include <orrery/core/handle.hpp>
#include <orrery/geometry/frustum.hpp>
#include <orrery/geometry/ray.hpp>
#include <orrery/geometry/sphere.hpp>

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace orrery {

/// A collision filter. Two objects can form a pair only if each one's `layers` has a bit in common with the
/// other's `mask`.
struct Filter {
  /// A bit mask of the layers to which the object belongs.
  std::uint32_t layers = 1;
  /// A bit mask of the layers with which the object collides.
  std::uint32_t mask = ~0U;
};

/// A dynamic set of bounding spheres. It finds the pairs that overlap, and the spheres that intersect a
/// sphere, a ray or a frustum. The spheres can have any sizes and positions, all in one coordinate space.
/// Objects that do not move have almost no cost per frame.
///
/// A call that throws Error for an invalid argument changes nothing. An object with an empty sphere is in no
/// pair and no query result. Const functions reflect all preceding changes, and can run concurrently with
/// each other, but not with a non-const function.
class BroadPhase {
 public:
  /// Identifies an object in the BroadPhase that created it. Other instances reject it.
  using Handle = BasicHandle<BroadPhase>;

  /// Two objects whose spheres overlap and whose filters match.
  struct Pair {
    /// The object with the smaller `index`.
    Handle a;
    /// The object with the larger `index`.
    Handle b;

    /// Orders pairs by `a`, then by `b`.
    friend auto operator<=>(const Pair&, const Pair&) = default;
  };

  /// The result of `raycast` or `nearest`.
  struct Found {
    /// The closest object.
    Handle handle;
    /// For `raycast`, the ray parameter t of the hit. For `nearest`, the distance from the point.
    float distance = 0;
  };

  /// A narrow-phase callback for `raycast` and `nearest`. It returns the exact t or distance of the object
  /// with the given handle, which must not be less than that of its sphere, or `std::nullopt` to skip the
  /// object.
  using Refine = std::function<std::optional<float>(Handle)>;

  /// The maximum number of objects in one BroadPhase.
  static constexpr std::size_t max_objects = 100'000'000;
  /// The query mask that selects all layers.
  static constexpr std::uint32_t every_layer = ~0U;

  /// Creates a BroadPhase with no objects.
  BroadPhase();
  /// Takes over the objects and handles of `other`, which can then only be assigned to or destroyed.
  BroadPhase(BroadPhase&& other) noexcept;
  /// Replaces all objects with those of `other`, whose handles stay valid for this instance. `other` can then
  /// only be assigned to or destroyed.
  BroadPhase& operator=(BroadPhase&& other) noexcept;
  /// Destroys all objects.
  ~BroadPhase();

  /// Adds an object with the bounds `sphere` and the collision filter `filter`, and returns its handle.
  /// Throws Error if `sphere` is not finite, or if there are already `max_objects` objects.
  Handle add(const Sphere& sphere, const Filter& filter = {});
  /// Sets the bounds of the object `handle` to `sphere`. Passing its current sphere does not count as
  /// movement. Throws Error if `contains(handle)` is false, or if `sphere` is not finite.
  void move(Handle handle, const Sphere& sphere);
  /// Sets the collision filter of the object `handle` to `filter`. Throws Error if `contains(handle)` is
  /// false.
  void set_filter(Handle handle, const Filter& filter);
  /// Removes the object `handle`, which invalidates the handle. Throws Error if `contains(handle)` is false.
  void remove(Handle handle);

  /// Returns the number of objects, including those with empty spheres.
  [[nodiscard]] std::size_t size() const;
  /// Returns whether `handle` identifies an object that was added to this instance and has not been removed.
  [[nodiscard]] bool contains(Handle handle) const;
  /// Returns the bounds of the object `handle`. Any empty sphere is returned as `Sphere()`. Throws Error if
  /// `contains(handle)` is false.
  [[nodiscard]] Sphere sphere(Handle handle) const;

  /// Returns every pair of objects whose spheres overlap or are tangent, and whose filters match. Call it
  /// once per frame. The span is valid until the next call. Its order depends only on the sequence of changes
  /// and of calls to this function, and not on other queries.
  [[nodiscard]] std::span<const Pair> pairs();

  /// Replaces `handles` with the objects in the layers of `mask` whose spheres intersect `sphere`, in
  /// unspecified order. Throws Error if `sphere` is not finite.
  void query(const Sphere& sphere, std::vector<Handle>& handles, std::uint32_t mask = every_layer) const;
  /// Replaces `handles` with the objects in the layers of `mask` whose spheres are not entirely outside any
  /// plane of `frustum`, in unspecified order. Throws Error if a plane is not finite.
  void query(const Frustum& frustum, std::vector<Handle>& handles, std::uint32_t mask = every_layer) const;
  /// Replaces `handles` with the objects in the layers of `mask` whose spheres `ray` intersects, in
  /// unspecified order. Throws Error if the origin or the direction of `ray` is not finite, its direction is
  /// zero, or its `max_t` is NaN.
  void query(const Ray& ray, std::vector<Handle>& handles, std::uint32_t mask = every_layer) const;

  /// Returns the first object in the layers of `mask` that `ray` hits, if any. Hits are on the spheres, or
  /// are computed by `refine` if it is set. Throws Error if the origin or the direction of `ray` is not
  /// finite, its direction is zero, or its `max_t` is NaN.
  [[nodiscard]] std::optional<Found> raycast(const Ray& ray, std::uint32_t mask = every_layer,
                                             const Refine& refine = {}) const;
  /// Returns the object in the layers of `mask` that is nearest to `point`, if any. Distances are to the
  /// spheres, and are 0 inside them, or are computed by `refine` if it is set. Throws Error if `point` is not
  /// finite.
  [[nodiscard]] std::optional<Found> nearest(const glm::vec3& point, std::uint32_t mask = every_layer,
                                             const Refine& refine = {}) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
