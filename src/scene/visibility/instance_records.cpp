#include "scene/visibility/instance_records.hpp"

#include "scene/parallel.hpp"

namespace orrery::detail::scene {

void write_instance_records(const SceneState& scene, std::span<const std::uint32_t> node_indices,
                            std::span<InstanceRecord> output) {
  ORRERY_ASSERT(node_indices.size() == output.size());
  constexpr std::size_t task_size = 2048;
  run_ranges(output.size(), task_size, /*items_per_worker=*/4 * task_size,
             [&](std::size_t first, std::size_t count) {
               const std::span indices = node_indices.subspan(first, count);
               scene.for_each_world_transform(
                   indices, [records = &output[first]](std::size_t i, const Affine& transform) {
                     records[i] = {transform.to_rows({}), {compute_low_part(transform.position), 0}};
                   });
               if (scene.models.empty()) return;
               for (std::size_t i = 0; i < indices.size(); ++i) {
                 if (const AnimatedModel* model = scene.find_animated_model(indices[i]))
                   output[first + i].translation_low.w = static_cast<float>(model->first_matrix_texel);
               }
             });
}

}  // namespace orrery::detail::scene
