// A pose lasts one frame, so its triangles are tested without a hierarchy.
#include "scene/animation/pick_animated.hpp"

#include "animation/model_access.hpp"
#include "scene/pick_triangles.hpp"

namespace orrery::detail::scene {

std::optional<Pick> pick_animated(const SceneState& scene, std::uint32_t index, DRay ray) {
  thread_local std::vector<glm::vec3> positions;
  const Animator& animator = scene.models[scene.get_source_index(index)].animator;
  const Rig& rig = animator.get_rig();

  std::optional<Pick> nearest;
  for (const BatchTable::AnimatedPart& part : scene.batches[scene.nodes[index].content_index].parts) {
    const BatchTable::Batch& batch = scene.batches[part.batch];
    const Mesh& mesh = *batch.geometry.mesh();
    positions.resize(mesh.positions.size());
    animator.deform_positions(part.attachment, mesh, positions);
    const std::optional<TriangleHit> hit = pick_triangles(mesh, positions, *batch.material, ray);
    if (!hit) continue;
    ray.max_t = hit->t;
    const int nearest_vertex = animation::find_max_index(hit->weights);
    const std::uint32_t matrix =
        part.binding->first_matrix + animation::find_main_slot(mesh, part.binding->matrix_count > 1,
                                                               mesh.triangles[hit->triangle][nearest_vertex]);
    nearest = {.object = {},
               .t = hit->t,
               .normal = hit->normal,
               .triangle = hit->triangle,
               .joint = rig.get_nodes()[rig.get_matrix_nodes()[matrix]].name};
  }
  return nearest;
}

}  // namespace orrery::detail::scene
