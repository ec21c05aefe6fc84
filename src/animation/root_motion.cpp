#include "animation/root_motion.hpp"

#include "core/index.hpp"
#include "geometry/validate.hpp"
#include "io/text_scanner.hpp"

#include <numbers>

namespace orrery::detail::animation {
namespace {

glm::dvec3 rotate_about_y(double yaw, const glm::dvec3& vector) {
  return yaw == 0 ? vector : glm::angleAxis(yaw, glm::dvec3(0, 1, 0)) * vector;
}

double wrap_angle(double angle) { return std::remainder(angle, 2 * std::numbers::pi); }

RootMotion concatenate(const RootMotion& first, const RootMotion& second) {
  return {first.translation + rotate_about_y(first.yaw, second.translation), first.yaw + second.yaw};
}

/// Returns `motion` concatenated `count` times, by repeated squaring.
RootMotion repeat_motion(RootMotion motion, std::uint64_t count) {
  RootMotion result;
  for (; count > 0; count /= 2) {
    if (count % 2 == 1) result = concatenate(result, motion);
    motion = concatenate(motion, motion);
  }
  return result;
}

}  // namespace

RootMotionExtractor::RootMotionExtractor(const RigData& rig, std::uint32_t node,
                                         const RootMotionOptions& options)
    : rig_(&rig),
      node_(node),
      axes_(options.horizontal, options.vertical, options.horizontal),
      extracts_yaw_(options.yaw),
      parent_transform_(to_transform(
          rig.skeleton.default_node_matrices[rig.nodes[node].parent.value_or(rig.nodes.size())])),
      to_parent_space_(glm::inverse(glm::dmat3(parent_transform_))),
      up_(glm::normalize(to_parent_space_[1]) * glm::sign(glm::determinant(to_parent_space_))) {
  if (rig.layout.animated_indices[node] == no_index)
    throw_invalid_argument("node", "animated by a clip", quote_for_message(rig.nodes[node].name));
  if (!is_finite(to_parent_space_))
    throw_invalid_argument("node", "below an invertible transform", quote_for_message(rig.nodes[node].name));
  for (const AnimationClip& clip : rig.clips) {
    NodeCurves& curves = curves_.emplace_back();
    for (const AnimationChannel& channel : clip.channels) {
      if (channel.node != node) continue;
      if (channel.property == Property::translation) curves.translation = Curve(channel);
      if (channel.property == Property::rotation) curves.rotation = Curve(channel);
    }
  }
}

RootMotion RootMotionExtractor::project(const glm::dvec3& translation, const glm::dquat& rotation) const {
  RootMotion result{axes_ * transform_point(parent_transform_, translation)};
  if (extracts_yaw_) {
    // The twist of the swing-twist decomposition, relative to the default pose.
    const glm::dquat relative = rotation * glm::conjugate(rig_->nodes[node_].rotation);
    result.yaw = 2 * std::atan2(glm::dot(glm::dvec3(relative.x, relative.y, relative.z), up_), relative.w);
  }
  return result;
}

RootMotion RootMotionExtractor::sample(std::uint32_t clip, double time) const {
  const auto& [translation, rotation] = curves_[clip];
  const ModelNode& node = rig_->nodes[node_];
  return project(translation ? glm::dvec3(translation->sample(time)) : node.translation,
                 rotation && extracts_yaw_ ? to_quaternion(rotation->sample(time)) : node.rotation);
}

// The model's frame at time t is translate(p(t)) * rotate(yaw(t) - yaw(0)) * translate(-p(0)).
RootMotion RootMotionExtractor::compute_displacement(std::uint32_t clip, double start, double end) const {
  const RootMotion origin = sample(clip, 0);
  const RootMotion first = sample(clip, start);
  const RootMotion last = sample(clip, end);
  const double yaw = wrap_angle(last.yaw - first.yaw);
  return {rotate_about_y(origin.yaw - first.yaw, last.translation - first.translation) +
              (origin.translation - rotate_about_y(yaw, origin.translation)),
          yaw};
}

RootMotion RootMotionExtractor::compute_motion(std::span<const ActiveClip> clips, double weight_scale) const {
  RootMotion sum;
  for (const ActiveClip& active : clips) {
    RootMotion motion;
    double start = active.previous_time;
    if (active.wrap_count != 0) {
      const double loop_start = active.wrap_count > 0 ? 0 : active.duration;
      const double loop_end = active.duration - loop_start;
      const auto full_loop_count =
          static_cast<std::uint64_t>(std::min(std::abs(active.wrap_count) - 1, 1e18));
      motion = concatenate(
          compute_displacement(active.clip, start, loop_end),
          repeat_motion(compute_displacement(active.clip, loop_start, loop_end), full_loop_count));
      start = loop_start;
    }
    motion = concatenate(motion, compute_displacement(active.clip, start, active.time));
    sum.translation += weight_scale * active.weight * motion.translation;
    sum.yaw += weight_scale * active.weight * motion.yaw;
  }
  return sum;
}

void RootMotionExtractor::remove_motion(std::span<const ActiveClip> clips, double weight_scale,
                                        std::span<PoseBlock> pose) const {
  const RootMotion default_origin = project(rig_->nodes[node_].translation, rig_->nodes[node_].rotation);
  RootMotion origin = default_origin;
  for (const ActiveClip& active : clips) {
    const RootMotion clip_origin = sample(active.clip, 0);
    origin.translation +=
        weight_scale * active.weight * (clip_origin.translation - default_origin.translation);
    origin.yaw += weight_scale * active.weight * wrap_angle(clip_origin.yaw);
  }
  const PoseLayout& layout = rig_->layout;
  const glm::dvec3 translation = layout.load_value(pose, node_, Property::translation);
  glm::dquat rotation = to_quaternion(layout.load_value(pose, node_, Property::rotation));
  const RootMotion current = project(translation, rotation);
  rotation = glm::angleAxis(origin.yaw - current.yaw, up_) * rotation;
  layout.store_value(pose, node_, Property::translation,
                     {translation + to_parent_space_ * (origin.translation - current.translation), 0});
  layout.store_value(pose, node_, Property::rotation, {rotation.x, rotation.y, rotation.z, rotation.w});
}

}  // namespace orrery::detail::animation
