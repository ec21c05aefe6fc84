#include <orrery/assets/structure.hpp>

#include "core/validate.hpp"

#include <algorithm>

namespace orrery {

glm::dmat4 ModelNode::compute_local_transform() const {
  if (matrix) return *matrix;
  glm::dmat4 transform = glm::mat4_cast(rotation);
  for (int axis = 0; axis < 3; ++axis) transform[axis] *= scale[axis];
  transform[3] = {translation, 1};
  return transform;
}

std::vector<glm::dmat4> compute_world_transforms(std::span<const ModelNode> nodes) {
  std::vector<glm::dmat4> transforms;
  transforms.reserve(nodes.size());
  for (const ModelNode& node : nodes) {
    glm::dmat4 transform = node.compute_local_transform();
    if (node.parent) {
      detail::validate_range("ModelNode::parent", *node.parent,
                             detail::Interval::right_open(0, transforms.size()));
      transform = transforms[*node.parent] * transform;
    }
    transforms.push_back(transform);
  }
  return transforms;
}

float AnimationClip::get_duration() const {
  float duration = 0;
  for (const AnimationChannel& channel : channels) {
    if (!channel.times.empty()) duration = std::max(duration, channel.times.back());
  }
  return duration;
}

}  // namespace orrery
