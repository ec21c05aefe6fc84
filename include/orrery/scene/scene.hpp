// The scene graph.
#pragma once

#include <orrery/animation/animator.hpp>
#include <orrery/core/handle.hpp>
#include <orrery/geometry/ray.hpp>
#include <orrery/scene/prefab.hpp>
#include <orrery/scene/sky.hpp>
#include <orrery/scene/sprites.hpp>

#include <functional>

namespace orrery {

class Scene;

namespace detail::scene {
class SceneState;
/// Propagates pending changes through the hierarchy of `scene`, and returns its state.
const std::shared_ptr<SceneState>& get_updated_state(const Scene& scene);
}  // namespace detail::scene

/// An object's transform relative to its parent: scale, then rotation, then translation.
struct Pose {
  /// The translation, in the parent's space. It must be within the range of `float`.
  glm::dvec3 position{0};
  /// The rotation. It must be nonzero, and need not be normalised. GLM's constructor takes w first.
  glm::dquat rotation{1, 0, 0, 0};
  /// The scale factor along each local axis. A negative factor mirrors the object.
  glm::dvec3 scale{1};
};

/// Identifies an object in a Scene.
using Object = BasicHandle<struct ObjectTag>;

/// A line segment for visual debugging. It is one pixel wide and unlit, and is drawn faintly where an opaque
/// surface hides it.
struct DebugLine {
  glm::dvec3 start{0};  ///< One end point, in world space.
  glm::dvec3 end{0};    ///< The other end point, in world space.
  glm::vec4 color{1};   ///< The linear RGB colour, and the opacity.
};

/// A ray's intersection with a scene, from `Scene::pick`.
struct Pick {
  /// The object that owns the geometry. For a prefab, it is a child of the object that `Scene::add` returned.
  Object object;
  /// The ray parameter of the hit: `point` is `ray.origin + t * ray.direction`.
  double t = 0;
  /// The hit position, in world space.
  glm::dvec3 point{0};
  /// The triangle's world-space unit normal, oriented against the ray.
  glm::dvec3 normal{0};
  /// The triangle's index in `Geometry::mesh()`.
  std::uint32_t triangle = 0;
  /// For a moving part of an animated model, the name of the joint or node that influences the hit most. It
  /// is otherwise empty, and is valid until the model is removed.
  std::string_view joint{};
};

/// A transform hierarchy of drawable objects, lights and groups. It shares ownership of each geometry and
/// material for as long as an object uses it.
///
/// A stale handle, an invalid value, or exceeding `max_objects` throws Error and leaves the scene unchanged.
/// A default `parent` handle means no parent. Const functions reflect all earlier changes, and may run
/// concurrently with each other, but not with a non-const function.
class Scene {
 public:
  /// The maximum number of objects, including groups and lights.
  static constexpr std::size_t max_objects = 100'000'000;

  /// Creates an empty scene with the default sky.
  Scene();
  /// Takes over the objects and handles of `other`, which may then only be assigned to or destroyed.
  Scene(Scene&& other) noexcept;
  /// Replaces the contents with those of `other`, which may then only be assigned to or destroyed.
  Scene& operator=(Scene&& other) noexcept;
  /// Releases the scene's geometries and materials.
  ~Scene();

  /// Adds an object that draws `geometry` with `material`, at `pose` relative to `parent`.
  Object add(const Geometry& geometry, const Material& material = {}, const Pose& pose = {},
             Object parent = {});
  /// Adds a group at `pose` relative to `parent`, with the instances and lights of `prefab` as its children,
  /// and returns the group.
  Object add(const Prefab& prefab, const Pose& pose = {}, Object parent = {});
  /// Adds `light` as a child of `parent`, with an identity pose. The light's position and direction are in
  /// the new object's space. Scaling does not affect its range.
  Object add(const Light& light, Object parent = {});
  /// Adds an empty object at `pose` relative to `parent`, to serve as the parent of other objects.
  Object add_group(const Pose& pose = {}, Object parent = {});
  /// Removes `object` and its descendants, and invalidates their handles.
  void remove(Object object);

  /// Sets the transform of `object` relative to its parent to `pose`.
  void set_pose(Object object, const Pose& pose);
  /// Sets the transform of `object` relative to its parent to `transform`, which may include shear.
  /// Throws Error unless `transform` is affine and within the range of `float`.
  void set_transform(Object object, const glm::dmat4& transform);
  /// Makes `object` a child of `parent`. Its local transform is preserved, so its world transform may change.
  /// Throws Error if `parent` is `object` or one of its descendants.
  void set_parent(Object object, Object parent);
  /// Assigns `material` to every object with geometry in the subtree of `object`.
  void set_material(Object object, const Material& material);
  /// Returns the material of `object`, or for a group, the one that all geometry in its subtree has. Throws
  /// Error if there is none, or if there are several.
  [[nodiscard]] Material get_material(Object object) const;
  /// Calls `edit` on the material of each object with geometry in the subtree of `object`. Other objects with
  /// an equal material keep theirs. `edit` must not modify the scene.
  void edit_materials(Object object, const std::function<void(Material&)>& edit);
  /// Sets whether `object` is `hidden`. Hiding an object also hides its descendants, including lights.
  void set_hidden(Object object, bool hidden);
  /// Replaces the light of `object` with `light`. Throws Error if `object` is not a light.
  void set_light(Object object, const Light& light);

  /// Returns the animator of `model`, a group that `add` returned for a prefab with a `Prefab::rig`. The
  /// reference is valid until `model` is removed. Changes to it take effect in the next `advance_animations`.
  ///
  /// The first call for a model replaces its moving meshes with one object, which invalidates their handles.
  /// The first for a prefab also prepares its clips and bind meshes. Throws Error if `model` has no rig.
  [[nodiscard]] Animator& get_animator(Object model);
  /// Advances every animator by `seconds` in [0, 1e9], in parallel, and updates the models, their bounds and
  /// the objects that are attached to their nodes.
  void advance_animations(double seconds);
  /// Returns an object that follows `node` of `model`. It can be hidden, given a material and used as a
  /// parent, but not moved. Its `parent` is `model`. Like `get_animator`, it makes `model` animated. Throws
  /// Error, with a list of the nodes, if there is no such node.
  [[nodiscard]] Object find_node(Object model, NameOrIndex node);
  /// Returns the children of `object`, from oldest to newest. For a model with a rig, or one of its nodes,
  /// they are the child nodes, as `find_node` returns them, followed by the attached objects.
  [[nodiscard]] std::vector<Object> get_children(Object object);
  /// Returns the name of `object` if it is a model's node, and otherwise an empty string.
  [[nodiscard]] std::string_view get_name(Object object) const;

  /// Returns whether `object` was added to this scene and has not been removed.
  [[nodiscard]] bool contains(Object object) const;
  /// Returns the parent of `object`, or a default handle if it has none.
  [[nodiscard]] Object parent(Object object) const;
  /// Returns the transform from the local space of `object` to world space.
  [[nodiscard]] glm::dmat4 world_transform(Object object) const;
  /// Returns the number of drawable objects: those that have geometry and are not hidden.
  [[nodiscard]] std::size_t drawable_count() const;
  /// Returns the minimal world-space sphere that encloses the bounding spheres of the drawable objects. It
  /// takes a few passes over them.
  [[nodiscard]] DSphere bounds() const;
  /// Returns a world-space sphere that encloses the drawable objects. It is looser than `bounds()`, but takes
  /// only one pass, over the moving objects.
  [[nodiscard]] DSphere extent() const;
  /// Returns all lights, in world space. A hidden light has an intensity of 0. The span is valid until the
  /// scene is modified.
  [[nodiscard]] std::span<const Light> lights() const;
  /// Returns the nearest intersection of the world-space `ray` with a drawable object, if there is one. Both
  /// sides of a triangle are hit, and points and lines never are. The ray passes through a masked material
  /// below its cutoff, and through a blended one where its colour map or vertex colour has an alpha of 0.
  /// Throws Error if `ray` is not finite or has a zero direction.
  [[nodiscard]] std::optional<Pick> pick(const DRay& ray) const;

  /// Moves static objects into the spatial index that accelerates culling and picking. `Renderer::draw` calls
  /// it; without a Renderer, call it once per frame.
  void settle();

  /// The environment light, the background and the fog.
  Sky sky;
  /// The billboards and particle emitters.
  Sprites sprites;
  /// The scrolling background layers, from back to front. They are drawn over the sky.
  std::vector<Backdrop> backdrops;
  /// The lines that every frame draws, until the application removes them.
  std::vector<DebugLine> debug_lines;

 private:
  friend const std::shared_ptr<detail::scene::SceneState>& detail::scene::get_updated_state(
      const Scene& scene);

  /// Not shared. A renderer has a weak reference, to free its copy of the transforms.
  std::shared_ptr<detail::scene::SceneState> state_;
};

}  // namespace orrery
