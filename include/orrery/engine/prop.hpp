// Assets that can be both rendered and simulated.
#pragma once

#include <orrery/physics/collider.hpp>
#include <orrery/scene/prefab.hpp>

namespace orrery {

namespace detail::engine {
class PropCache;
}  // namespace detail::engine

/// The kind of collider that represents a model as a dynamic body.
enum class ColliderKind : std::uint8_t {
  decomposition,  ///< Convex hulls that follow the model's surface: `Collider::decomposing`.
  hull,           ///< One convex hull, which fills every cavity.
  spheres,        ///< A sphere cover, which protrudes from flat faces: `Collider::covering`.
};

/// Selects the collider of a model as a dynamic body. It converts implicitly from a kind, or from a sphere
/// count: `Prop("cup.obj", 1, ColliderKind::hull)`, `Prop("cup.obj", 1, 64)`.
struct DynamicCollider {
  /// Selects `collider_kind`, with at most `max_count` hulls or spheres.
  DynamicCollider(ColliderKind collider_kind = ColliderKind::decomposition, std::size_t max_count = 0)
      : kind(collider_kind), count(max_count) {}
  /// Selects a cover of `sphere_count` spheres, or the convex hull if that is 0.
  DynamicCollider(std::size_t sphere_count)
      : DynamicCollider(sphere_count == 0 ? ColliderKind::hull : ColliderKind::spheres, sphere_count) {}

  /// Orders by `kind`, and then by `count`.
  friend auto operator<=>(const DynamicCollider&, const DynamicCollider&) = default;

  /// The kind of collider.
  ColliderKind kind;
  /// The maximum number of hulls in a decomposition, or of spheres in a cover. 0 selects the default goal of
  /// `decompose_convex`, or 32 spheres.
  std::size_t count;
};

/// A Prefab together with its colliders. It is immutable and copies share their data, so create one and add
/// it to an Engine many times.
///
/// A box, sphere, capsule or cylinder collides as that exact shape. The colliders of a model are built on
/// first use:
/// - a static or kinematic body uses its triangles;
/// - a dynamic body uses its convex hull if the model is convex and has at most 20,000 triangles;
/// - any other dynamic body uses the prop's DynamicCollider, by default a convex decomposition.
class Prop {
 public:
  /// Returns a box with the side lengths `size` and `material`, centred on the origin. Textures repeat every
  /// `tile_size`. Lengths are in metres. Throws Error if a length is out of range.
  [[nodiscard]] static Prop box(const glm::dvec3& size, const Material& material = {}, float tile_size = 1);
  /// Returns a sphere with `radius` and `material`, centred on the origin. Textures repeat every `tile_size`.
  /// Lengths are in metres. Throws Error if a length is out of range.
  [[nodiscard]] static Prop ball(double radius, const Material& material = {}, float tile_size = 1);
  /// Returns a capsule along the Y axis with `radius` and `material`, centred on the origin. `length` is the
  /// distance between the centres of its hemispheres, and textures repeat every `tile_size`. Lengths are in
  /// metres. Throws Error if a length is out of range.
  [[nodiscard]] static Prop capsule(double radius, double length, const Material& material = {},
                                    float tile_size = 1);
  /// Returns a cylinder along the Y axis with `radius`, `length` and `material`, centred on the origin.
  /// Textures repeat every `tile_size`. Lengths are in metres. Throws Error if a length is out of range.
  [[nodiscard]] static Prop cylinder(double radius, double length, const Material& material = {},
                                     float tile_size = 1);

  /// Reads the model or URDF `file` and scales it by `scale`. A robot becomes one rigid model, rotated to Y
  /// up, with its joints at zero. `dynamic_collider` applies to dynamic bodies.
  /// Throws Error if `scale` is not in [1e-9, 1e9], or if reading or `make_prefab` fails.
  explicit Prop(const std::filesystem::path& file, double scale = 1, DynamicCollider dynamic_collider = {});
  /// Creates a prop from `model`, scaled by `scale`. `dynamic_collider` applies to dynamic
  /// bodies. Throws Error if `scale` is not in [1e-9, 1e9], or if `make_prefab` fails.
  explicit Prop(Model model, double scale = 1, DynamicCollider dynamic_collider = {});
  /// Creates a prop from `mesh` and `material`, scaled by `scale`. `dynamic_collider` applies to
  /// dynamic bodies. Throws Error if `scale` is not in [1e-9, 1e9], or if `make_prefab` fails.
  explicit Prop(Mesh mesh, const Material& material = {}, double scale = 1,
                DynamicCollider dynamic_collider = {});

  /// Returns a copy scaled by `factor`. It shares this prop's meshes, so the two are instanced together,
  /// and its decomposition or cover. Throws Error unless `factor` is in [1e-9, 1e9].
  [[nodiscard]] Prop scaled(double factor) const;

  /// Returns a copy that looks the same, and collides as `collider` for every type of body. `collider` is in
  /// the prop's space, after its scale. A later `scaled` call scales both.
  [[nodiscard]] Prop with_collider(const Collider& collider) const;

  /// Returns the renderable model.
  [[nodiscard]] const Prefab& prefab() const;
  /// Returns the collider for a dynamic body if `dynamic` is set, and otherwise for a static or kinematic
  /// one. The first call for each builds it, and is thread-safe. Throws Error if the collider cannot be
  /// built.
  [[nodiscard]] const Collider& collider(bool dynamic) const;

 private:
  friend class detail::engine::PropCache;
  struct CollisionSource;
  struct Data;

  Prop() = default;
  /// Creates a primitive that renders as `mesh` and collides as `shape`.
  Prop(Mesh mesh, const Material& material, float tile_size, const Shape& shape);

  /// Makes this prop collide as `other`. Call it before `collider`.
  void share_colliders(const Prop& other);

  std::shared_ptr<Data> data_;
};

}  // namespace orrery
