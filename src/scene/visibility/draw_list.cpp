// A DrawList is the result of `Visibility` for one view, with each instance replaced by its transform.
#include <orrery/scene/draw_list.hpp>

#include "core/grow_only.hpp"
#include "scene/visibility/visibility.hpp"

namespace orrery {

using namespace detail;
using namespace detail::scene;

void DrawList::collect(const Scene& scene, const View& view) {
  thread_local Visibility visibility;
  thread_local std::vector<std::uint32_t> index_buffer;
  const SceneState& state = *get_updated_state(scene);
  const ViewQuery query{view};
  visibility.collect(state, {&query, 1});
  const ViewDraws& draws = visibility.get_draws(0);
  draws_.assign_range(draws.opaque);
  draws_.append_range(draws.blended);
  opaque_draw_count_ = draws.opaque.size();
  instance_count_ = draws.instance_count;

  grow_to_size(index_buffer, instance_count_);
  grow_to_size(instances_, instance_count_);
  const std::span indices = std::span(index_buffer).first(instance_count_);
  visibility.write_instances(indices);
  for (std::uint32_t& index : indices) index = state.spheres.find_id(index);
  animators_.clear();
  for (const std::uint32_t index : indices.first(state.models.empty() ? 0 : indices.size())) {
    const AnimatedModel* model = state.find_animated_model(index);
    animators_.push_back(model == nullptr ? nullptr : &model->animator);
  }
  state.for_each_world_transform(
      indices, [&](std::size_t i, const Affine& transform) { instances_[i] = transform.to_rows(view.eye); });
}

}  // namespace orrery
