// Scene's public functions, which validate their arguments and then delegate to SceneState.
#include <orrery/bounds/enclosing_sphere.hpp>

#include "core/validate.hpp"
#include "scene/state.hpp"
#include "scene/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::scene;

namespace {

[[noreturn, gnu::cold]] void throw_not_movable() {
  throw Error("object must not be a node or a mesh of an animated model, because its animator moves it");
}

/// Returns the node index of `object`. Throws Error if the handle is stale, or an animator moves the object.
std::uint32_t get_movable_index(const SceneState& state, Object object) {
  const std::uint32_t index = state.get_index(object);
  const SceneState::NodeKind kind = state.nodes[index].kind;
  if (kind == SceneState::NodeKind::model_node || kind == SceneState::NodeKind::animated) throw_not_movable();
  return index;
}

}  // namespace

Scene::Scene() : state_(std::make_shared<SceneState>()) {}
Scene::Scene(Scene&& other) noexcept = default;
Scene& Scene::operator=(Scene&& other) noexcept = default;
Scene::~Scene() = default;

const std::shared_ptr<SceneState>& detail::scene::get_updated_state(const Scene& scene) {
  scene.state_->update_dirty_nodes();
  return scene.state_;
}

Object Scene::add(const Geometry& geometry, const Material& material, const Pose& pose, Object parent) {
  validate_material(material);
  const Affine local_transform = to_affine(pose);
  const std::uint32_t parent_index = state_->get_parent_index(parent, 1);
  const std::uint32_t batch_index = state_->batches.acquire(geometry, material);
  return state_->get_handle(
      state_->add_node(SceneState::NodeKind::geometry, batch_index, local_transform, parent_index));
}

Object Scene::add(const Prefab& prefab, const Pose& pose, Object parent) {
  validate_range("Prefab::rig_scale", prefab.rig_scale, Interval::closed(1e-30, 1e30));
  const Object root = add_group(pose, parent);
  if (prefab.rig) {
    state_->nodes[root.index].kind = SceneState::NodeKind::prefab;
    state_->nodes[root.index].content_index = state_->models.sources.acquire({prefab.rig, prefab.rig_scale});
  }
  try {
    for (const auto& [geometry, material, transforms, attachments] : prefab.pieces) {
      validate_material(material);
      const std::uint32_t root_index = state_->get_parent_index(root, transforms.size());
      // Only the first instance needs the material lookup.
      std::optional<std::uint32_t> batch_index;
      for (std::size_t i = 0; i < transforms.size(); ++i) {
        const Affine local_transform = to_affine(transforms[i]);
        batch_index = batch_index ? state_->batches.add_reference(*batch_index)
                                  : state_->batches.acquire(geometry, material);
        const std::uint32_t index =
            state_->add_node(SceneState::NodeKind::geometry, *batch_index, local_transform, root_index);
        if (prefab.rig && i < attachments.size()) state_->set_source_index(index, attachments[i]);
      }
    }
    for (const Light& light : prefab.lights) add(light, root);
  } catch (const Error&) {
    remove(root);
    throw;
  }
  return root;
}

Object Scene::add(const Light& light, Object parent) {
  validate_light(light);
  return state_->get_handle(state_->add_light(light, state_->get_parent_index(parent, 1)));
}

Object Scene::add_group(const Pose& pose, Object parent) {
  return state_->get_handle(
      state_->add_node(SceneState::NodeKind::group, 0, to_affine(pose), state_->get_parent_index(parent, 1)));
}

void Scene::remove(Object object) { state_->remove_subtree(state_->get_index(object)); }

void Scene::set_pose(Object object, const Pose& pose) {
  state_->set_pose(get_movable_index(*state_, object), pose);
}

void Scene::set_transform(Object object, const glm::dmat4& transform) {
  state_->set_local_transform(get_movable_index(*state_, object), to_affine(transform));
}

void Scene::set_parent(Object object, Object parent) {
  state_->set_parent(get_movable_index(*state_, object), state_->get_parent_index(parent, 0));
}

void Scene::set_material(Object object, const Material& material) {
  validate_material(material);
  state_->set_subtree_material(state_->get_index(object), material);
}

void Scene::set_hidden(Object object, bool hidden) {
  const std::uint32_t index = state_->get_index(object);
  if (state_->nodes[index].kind == SceneState::NodeKind::model_node)
    return state_->models.set_node_hidden(*state_, index, hidden);
  state_->set_hidden(index, hidden);
}

void Scene::set_light(Object object, const Light& light) {
  validate_light(light);
  state_->set_light(state_->get_index(object), light);
}

bool Scene::contains(Object object) const { return state_->contains(object); }

Object Scene::parent(Object object) const {
  return state_->get_handle(state_->nodes[state_->get_index(object)].parent);
}

glm::dmat4 Scene::world_transform(Object object) const {
  const std::uint32_t index = state_->get_index(object);
  if (state_->nodes[index].kind == SceneState::NodeKind::model_node)
    return world_transform(parent(object)) * state_->models.compute_local_transform(*state_, index);
  const Affine& transform = get_updated_state(*this)->world_transforms[index];
  glm::dmat4 matrix(glm::dmat3(transform.linear));
  matrix[3] = {transform.position, 1};
  return matrix;
}

std::size_t Scene::drawable_count() const { return get_updated_state(*this)->spheres.size(); }

DSphere Scene::bounds() const {
  // Covers the rounding of the float scale and radius.
  constexpr double radius_padding = 1 + 0x1p-21;
  const SceneState& state = *get_updated_state(*this);
  std::vector<std::uint32_t> index_buffer;
  std::vector<DSphere> spheres;
  spheres.reserve(state.spheres.size());
  // An empty set of planes selects every drawable node. The index's float spheres are too coarse far from the
  // origin, so each sphere is recomputed with a double-precision centre.
  for (const std::uint32_t index : state.spheres.cull({}, index_buffer)) {
    const Sphere& local_bounds = state.get_local_bounds(index);
    const Affine& transform = state.world_transforms[index];
    spheres.push_back({transform.transform_point(local_bounds.center),
                       local_bounds.radius * std::abs(transform.signed_max_scale) * radius_padding});
  }
  return enclosing_sphere(spheres);
}

DSphere Scene::extent() const { return get_updated_state(*this)->spheres.compute_bounds(); }

std::span<const Light> Scene::lights() const { return get_updated_state(*this)->world_lights; }

void Scene::settle() {
  state_->update_dirty_nodes();
  state_->spheres.settle();
}

}  // namespace orrery
