// The work of each frame: animators advance in parallel, and their results then enter the scene serially.
#include "scene/parallel.hpp"
#include "scene/state.hpp"

#include <cstring>

namespace orrery::detail::scene {
namespace {

/// Updates the visibility, the winding orders and the LOD factor of `model` from its animator.
void classify_parts(AnimatedModel& model) {
  const std::span<const std::uint32_t> visible = model.animator.get_visible_attachments();
  if (!std::ranges::equal(visible, model.visible_attachments)) {
    model.visible_attachments.assign_range(visible);
    model.mirrored.resize(visible.size());
    model.needs_new_batches = true;
  }
  const std::span<const AttachmentBinding> bindings = model.animator.get_rig().get_bindings();
  const std::span<const glm::mat3x4> matrices = model.animator.get_matrices();
  float max_squared_growth = 0;
  for (std::size_t i = 0; i < visible.size(); ++i) {
    const std::optional<PreparedRig::Part>& part = model.prepared->parts[visible[i]];
    if (!part || bindings[visible[i]].is_static) continue;
    const glm::mat3x4 rows = matrices[bindings[visible[i]].main_matrix] * (1 / part->default_scale);
    const std::uint8_t mirrored = glm::determinant(glm::mat3(rows)) < 0 ? 1 : 0;
    if (std::exchange(model.mirrored[i], mirrored) != mirrored) model.needs_new_batches = true;
    max_squared_growth = std::max(max_squared_growth, compute_squared_scale(rows));
  }

  const float lod_factor = std::sqrt(max_squared_growth) / model.animator.get_bounds().radius;
  if ((lod_factor <= model.lod_factor && lod_factor > model.lod_factor / 4) || !(lod_factor > 0)) return;
  // The steps are powers of 2, and the first allows the model to shrink to 2/3 of its default radius.
  const float default_radius = model.prepared->animator.get_bounds().radius;
  const float first_step = default_radius > 0 ? 1.5F / default_radius : 1;
  const float new_factor = first_step * std::exp2(std::ceil(std::log2(lod_factor / first_step)));
  if (std::exchange(model.lod_factor, new_factor) != new_factor) model.needs_new_batches = true;
}

/// Returns `bounds`, grown to enclose the vertices after a displacement of `distance` in any mesh's space.
Sphere add_displacement(Sphere bounds, std::span<const glm::vec4> matrix_rows, float distance) {
  // The Frobenius norm is at most sqrt(3) times the length of the longest row.
  float max_row_length = 0;
  for (const glm::vec4& row : matrix_rows)
    max_row_length = std::max(max_row_length, glm::length(glm::vec3(row)));
  bounds.radius += 1.74F * max_row_length * distance;
  return bounds;
}

}  // namespace

void ModelTable::capture_pose(AnimatedModel& model) {
  const Animator& animator = model.animator;
  if (animator.get_pose_version() == model.pose_version) return;
  if (animator.get_rig().get_bindings().data() != model.prepared->animator.get_rig().get_bindings().data())
    throw Error("an Animator of a scene must keep the rig of its model, but was assigned another one");
  model.pose_version = animator.get_pose_version();
  std::ranges::transform(
      animator.get_morph_weights(),
      std::make_reverse_iterator(poses_.begin() + static_cast<std::ptrdiff_t>(model.first_matrix_texel)),
      [](float weight) { return glm::vec4(weight); });
  const std::span<const glm::mat3x4> matrices = animator.get_matrices();
  std::memcpy(&poses_[model.first_matrix_texel].x, matrices.data(), matrices.size_bytes());
  model.pose_bounds = animator.get_bounds();
  classify_parts(model);
  model.has_new_pose = true;
}

void ModelTable::update_batches(SceneState& scene, std::uint32_t model_index) {
  AnimatedModel& model = *models_[model_index];
  // The parts of each drawable.
  std::vector<std::vector<BatchTable::AnimatedPart>> part_lists(1);
  model.max_displacement = 0;
  for (std::size_t i = 0; i < model.visible_attachments.size(); ++i) {
    const std::uint32_t attachment = model.visible_attachments[i];
    const std::uint32_t batch = model.part_batches[attachment];
    const std::optional<PreparedRig::Part>& part = model.prepared->parts[attachment];
    if (batch == no_index || !part) continue;
    (scene.batches.cull_data(batch).blended ? part_lists.emplace_back() : part_lists[0])
        .push_back({&model.prepared->animator.get_rig().get_bindings()[attachment], attachment, batch,
                    model.mirrored[i] != 0, part->default_scale * model.lod_factor});
    if (const auto& shader = scene.batches[batch].material->shader)
      model.max_displacement = std::max(model.max_displacement, shader->max_displacement);
  }
  while (model.drawables.size() < part_lists.size()) {
    const std::uint32_t index = scene.add_node(SceneState::NodeKind::animated, no_index,
                                               to_affine(Pose{.scale = glm::dvec3(model.scale)}), model.root);
    scene.set_source_index(index, model_index);
    model.drawables.push_back(scene.get_handle(index));
  }
  part_lists.resize(model.drawables.size());
  for (std::size_t i = 0; i < part_lists.size(); ++i) {
    if (!scene.contains(model.drawables[i])) continue;
    const std::uint32_t new_batch =
        part_lists[i].empty() ? no_index : scene.batches.acquire_animated(part_lists[i]);
    const std::uint32_t old_batch =
        std::exchange(scene.nodes[model.drawables[i].index].content_index, new_batch);
    if (old_batch != no_index) scene.batches.release(old_batch);
  }
  for (const auto& [attachment, object] : model.static_parts) {
    if (scene.contains(object))
      scene.set_hidden(object.index, !std::ranges::binary_search(model.visible_attachments, attachment));
  }
}

void ModelTable::publish_pose(SceneState& scene, std::uint32_t index) {
  AnimatedModel& model = *models_[index];
  if (!std::exchange(model.has_new_pose, false)) return;
  ++version_;
  if (std::exchange(model.needs_new_batches, false)) update_batches(scene, index);
  model.bounds = model.pose_bounds;
  if (model.max_displacement > 0) {
    const std::size_t row_count = model.first_texel + model.texel_count - model.first_matrix_texel;
    model.bounds = add_displacement(model.bounds, poses().subspan(model.first_matrix_texel, row_count),
                                    model.max_displacement);
  }
  for (const Object drawable : model.drawables) {
    // A dirty node is updated later.
    if (scene.contains(drawable) && !scene.nodes[drawable.index].dirty)
      scene.update_animated_sphere(drawable.index);
  }
  // The others are computed on demand.
  for (const auto& [node, object] : model.node_objects) {
    if (scene.contains(object) && scene.nodes[object.index].first_child != no_index)
      update_node_object(scene, object.index);
  }
}

void ModelTable::advance(SceneState& scene, double seconds) {
  constexpr std::size_t task_size = 16;
  run_ranges(models_.size(), task_size, /*items_per_worker=*/2 * task_size,
             [&](std::size_t first, std::size_t count) {
               for (std::size_t i = first; i < first + count; ++i) {
                 if (!models_[i]) continue;
                 // These arrive while the animator computes.
                 prefetch_range(&poses_[models_[i]->first_texel],
                                models_[i]->texel_count * sizeof(glm::vec4));
                 if (i + 1 < models_.size()) prefetch_range(models_[i + 1].get(), sizeof(AnimatedModel));
                 models_[i]->animator.advance(seconds);
                 capture_pose(*models_[i]);
               }
             });
  for (std::uint32_t i = 0; i < models_.size(); ++i) {
    if (models_[i]) publish_pose(scene, i);
  }
}

}  // namespace orrery::detail::scene
