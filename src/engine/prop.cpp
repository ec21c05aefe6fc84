#include <orrery/engine/prop.hpp>
#include <orrery/proxies.hpp>

#include "engine/load_y_up.hpp"
#include "geometry/validate.hpp"
#include "proxies/centered_mesh.hpp"

#include <mutex>

namespace orrery {

using namespace detail;
using namespace detail::engine;

namespace {

Model make_single_mesh_model(Mesh mesh, const Material& material) {
  Model model;
  model.meshes.push_back(std::move(mesh));
  model.instances.push_back({.material = 0});
  model.materials.push_back(material);
  return model;
}

/// Returns `mesh` with normals, and with box-projected UVs that repeat every `tile_size`.
Mesh add_normals_and_uvs(Mesh mesh, float tile_size) {
  add_normals(mesh);
  add_box_uvs(mesh, tile_size);
  return mesh;
}

/// Validates `scale`, the parameter `name`, and returns its uniform scaling matrix.
glm::dmat4 make_scale_matrix(const char* name, double scale) {
  validate_range(name, scale, Interval::closed(1e-9, 1e9));
  return glm::dmat3(scale);
}

/// Returns the convex hull of `model` if the two have nearly the same volume.
std::optional<Shape> compute_hull_if_convex(const Model& model) {
  // A larger model is rarely convex, and its hull is expensive to compute.
  constexpr std::size_t max_triangle_count = 20'000;
  constexpr double relative_volume_tolerance = 0.005;
  if (model.triangle_count() > max_triangle_count) return std::nullopt;
  Shape hull = collision_shape(model, Precision::hull);
  const MassProperties hull_mass = Collider(hull).mass();
  // Each triangle contributes the signed volume of its tetrahedron with the hull's centre of mass.
  const Mesh mesh = flatten(model, hull_mass.center);
  double signed_volume = 0;
  for (const glm::uvec3& triangle : mesh.triangles) {
    const glm::dmat3 vertices(mesh.positions[triangle.x], mesh.positions[triangle.y],
                              mesh.positions[triangle.z]);
    signed_volume += glm::determinant(vertices) / 6;
  }
  if (std::abs(std::abs(signed_volume) - hull_mass.volume) < relative_volume_tolerance * hull_mass.volume)
    return hull;
  return std::nullopt;
}

Collider make_dynamic_collider(const Model& model, const DynamicCollider& selection) {
  if (selection.kind == ColliderKind::hull) return collision_shape(model, Precision::hull);
  if (const std::optional<Shape> hull = compute_hull_if_convex(model)) return *hull;

  const proxies::CenteredMesh centered(model);
  const TriangleView triangles(centered.mesh.positions, centered.mesh.triangles);
  const Transform to_model{centered.origin};
  if (selection.kind == ColliderKind::decomposition)
    return Collider::decomposing(triangles, {.count = selection.count}).transformed(to_model);
  if (selection.count == 0) return Collider::covering(triangles).transformed(to_model);
  return Collider::covering(triangles, selection.count).transformed(to_model);
}

}  // namespace

/// The collision geometry that a prop shares with its scaled copies.
struct Prop::CollisionSource {
  /// Positions and triangles only.
  Model model;
  DynamicCollider selection;
  /// Guards the colliders below, and those of every Data that shares this source.
  std::mutex mutex;
  std::optional<Collider> static_collider;
  std::optional<Collider> dynamic_collider;
};

struct Prop::Data {
  Prefab prefab;
  std::shared_ptr<CollisionSource> source;
  /// The size relative to `source->model`.
  double scale = 1;
  std::optional<Collider> static_collider{};
  std::optional<Collider> dynamic_collider{};
};

Prop::Prop(Model model, double scale, DynamicCollider dynamic_collider) {
  const glm::dmat4 scale_matrix = make_scale_matrix("scale", scale);
  for (Instance& instance : model.instances) instance.transform = scale_matrix * instance.transform;
  for (Light& light : model.lights) light.position *= scale;
  const auto source = std::make_shared<CollisionSource>();
  source->model = geometry_of(model);
  source->selection = dynamic_collider;
  data_ = std::make_shared<Data>(Data{make_prefab(std::move(model)), source});
  data_->prefab.rig_scale = scale;
}

Prop::Prop(const std::filesystem::path& file, double scale, DynamicCollider dynamic_collider) {
  Model model = load_y_up(file).model;
  try {
    *this = Prop(std::move(model), scale, dynamic_collider);
  } catch (const Error& error) {
    throw_error("{}: {}", file.string(), error.what());
  }
}

Prop::Prop(Mesh mesh, const Material& material, double scale, DynamicCollider dynamic_collider)
    : Prop(make_single_mesh_model(std::move(mesh), material), scale, dynamic_collider) {}

Prop::Prop(Mesh mesh, const Material& material, float tile_size, const Shape& shape)
    : Prop(make_single_mesh_model(add_normals_and_uvs(std::move(mesh), tile_size), material)) {
  data_->static_collider = Collider(shape);
  data_->source->static_collider = data_->static_collider;
  data_->source->dynamic_collider = data_->static_collider;
  data_->dynamic_collider = data_->static_collider;
}

Prop Prop::box(const glm::dvec3& size, const Material& material, float tile_size) {
  return {make_box(size), material, tile_size, Shape::box(size)};
}

Prop Prop::ball(double radius, const Material& material, float tile_size) {
  constexpr int side_count = 48;
  return {make_ball(radius, side_count), material, tile_size, Shape::sphere(radius)};
}

Prop Prop::capsule(double radius, double length, const Material& material, float tile_size) {
  return {make_capsule(radius, length), material, tile_size,
          Shape::capsule({0, -length / 2, 0}, {0, length / 2, 0}, radius)};
}

Prop Prop::cylinder(double radius, double length, const Material& material, float tile_size) {
  constexpr int side_count = 48;
  return {make_cylinder(radius, length, side_count), material, tile_size, Shape::cylinder(radius, length)};
}

Prop Prop::scaled(double factor) const {
  const glm::dmat4 scale_matrix = make_scale_matrix("factor", factor);
  Prop copy;
  copy.data_ = std::make_shared<Data>(Data{data_->prefab, data_->source, data_->scale * factor});
  for (Prefab::Piece& piece : copy.data_->prefab.pieces) {
    for (glm::dmat4& transform : piece.transforms) transform = scale_matrix * transform;
  }
  for (Light& light : copy.data_->prefab.lights) light.position *= factor;
  copy.data_->prefab.rig_scale *= factor;
  return copy;
}

Prop Prop::with_collider(const Collider& collider) const {
  const auto source = std::make_shared<CollisionSource>();
  source->static_collider = collider;
  source->dynamic_collider = collider;
  Prop copy;
  copy.data_ = std::make_shared<Data>(Data{data_->prefab, source});
  return copy;
}

void Prop::share_colliders(const Prop& other) {
  data_->source = other.data_->source;
  data_->scale = other.data_->scale;
}

const Prefab& Prop::prefab() const { return data_->prefab; }

const Collider& Prop::collider(bool dynamic) const {
  CollisionSource& source = *data_->source;
  const std::scoped_lock lock(source.mutex);
  std::optional<Collider>& collider = dynamic ? data_->dynamic_collider : data_->static_collider;
  if (collider) return *collider;

  std::optional<Collider>& unscaled = dynamic ? source.dynamic_collider : source.static_collider;
  if (!unscaled) {
    unscaled = dynamic ? make_dynamic_collider(source.model, source.selection)
                       : Collider(collision_shape(source.model, Precision::triangles));
  }
  return collider.emplace(data_->scale == 1 ? *unscaled : unscaled->transformed({.scale = data_->scale}));
}

}  // namespace orrery
