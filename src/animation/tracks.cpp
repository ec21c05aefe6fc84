#include "animation/tracks.hpp"

#include <orrery/assets/read_model.hpp>

#include "core/format.hpp"
#include "core/index.hpp"

#include <map>
#include <utility>

namespace orrery::detail::animation {
namespace {

std::size_t count_blocks(std::size_t value_count) { return (value_count + block_width - 1) / block_width; }

bool is_constant(const Curve& curve) {
  if (curve.channel().interpolation == Interpolation::cubic) return curve.channel().times.size() == 1;
  for (std::size_t i = 1; i < curve.channel().times.size(); ++i) {
    if (curve.get_element(i) != curve.get_element(0)) return false;
  }
  return true;
}

std::uint8_t count_components(Property property) {
  if (property == Property::morph_weights) return 1;
  return property == Property::rotation ? 4 : 3;
}

std::size_t count_rows_per_keyframe(const Track& track) {
  if (track.interpolation == Interpolation::cubic) return std::size_t{3} * track.component_count;
  return track.component_count +
         (track.interpolation == Interpolation::linear && track.component_count == 4 ? 1 : 0);
}

/// Writes `keyframe_count` keyframes of `curve` to `lane` of `rows`.
void write_keyframes(const Curve& curve, const Track& track, std::size_t keyframe_count, std::size_t lane,
                     Lanes* rows) {
  const auto append = [&](const glm::dvec4& value) {
    for (int i = 0; i < track.component_count; ++i) (*rows++)[lane] = static_cast<float>(value[i]);
  };
  if (keyframe_count == 1) return append(curve.sample(0));
  if (track.interpolation != Interpolation::linear || track.component_count != 4) {
    const std::size_t element_count = keyframe_count * (track.interpolation == Interpolation::cubic ? 3 : 1);
    for (std::size_t i = 0; i < element_count; ++i) append(curve.get_element(i));
    return;
  }
  // Consecutive quaternions are given the same hemisphere, so that each arc is the shorter one.
  double sign = 1;
  for (std::size_t i = 0; i < keyframe_count; ++i) {
    const glm::dvec4 value = curve.get_element(i);
    const glm::dvec4 next = curve.get_element(std::min(i + 1, keyframe_count - 1));
    const double relative_sign = glm::dot(value, next) < 0 ? -1 : 1;
    append(sign * value);
    (*rows++)[lane] = static_cast<float>(compute_angle(value, relative_sign * next));
    sign *= relative_sign;
  }
}

}  // namespace

PoseLayout::PoseLayout(std::span<const ModelNode> nodes, std::span<const AnimationClip> clips,
                       const std::vector<bool>& moves_vertices)
    : animated_indices(nodes.size(), no_index) {
  for (const AnimationClip& clip : clips) {
    for (const AnimationChannel& channel : clip.channels) {
      if (channel.property != Property::morph_weights) animated_indices[channel.node] = 0;
    }
  }
  for (const ModelNode& node : nodes) {
    first_morph_weights.push_back(static_cast<std::uint32_t>(morph_weight_count));
    morph_weight_count += node.morph_weights.size();
  }
  morph_block_count = count_blocks(morph_weight_count);
  std::uint32_t animated_count = 0;
  const auto assign_indices = [&](bool is_drawn) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (animated_indices[i] != no_index && moves_vertices[i] == is_drawn)
        animated_indices[i] = animated_count++;
    }
    return morph_block_count + 3 * count_blocks(animated_count);
  };
  drawn_block_count = assign_indices(true);
  default_pose.resize(assign_indices(false));
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    const ModelNode& node = nodes[i];
    for (std::size_t k = 0; k < node.morph_weights.size(); ++k) {
      const std::size_t slot = get_slot(i, Property::morph_weights, k);
      default_pose[slot / block_width].components[0][slot % block_width] = node.morph_weights[k];
    }
    if (animated_indices[i] == no_index) continue;
    store_value(default_pose, i, Property::translation, {node.translation, 0});
    store_value(default_pose, i, Property::rotation,
                {node.rotation.x, node.rotation.y, node.rotation.z, node.rotation.w});
    store_value(default_pose, i, Property::scale, {node.scale, 0});
  }
}

std::size_t PoseLayout::get_slot(std::uint32_t node, Property property, std::size_t morph_target) const {
  if (property == Property::morph_weights) return first_morph_weights[node] + morph_target;
  const std::size_t index = animated_indices[node];
  const std::size_t block = morph_block_count + index / block_width * 3 + std::to_underlying(property);
  return block * block_width + index % block_width;
}

glm::dvec4 PoseLayout::load_value(std::span<const PoseBlock> pose, std::uint32_t node,
                                  Property property) const {
  const std::size_t slot = get_slot(node, property);
  glm::dvec4 value;
  for (int i = 0; i < 4; ++i) value[i] = pose[slot / block_width].components[i][slot % block_width];
  return value;
}

void PoseLayout::store_value(std::span<PoseBlock> pose, std::uint32_t node, Property property,
                             const glm::dvec4& value) const {
  const std::size_t slot = get_slot(node, property);
  for (int i = 0; i < 4; ++i)
    pose[slot / block_width].components[i][slot % block_width] = static_cast<float>(value[i]);
}

ClipTracks::ClipTracks(const AnimationClip& clip, std::span<const ModelNode> nodes, const PoseLayout& layout,
                       std::size_t& value_count)
    : duration(clip.get_duration()) {
  const std::vector<float> constant_timeline{0};
  std::map<std::vector<float>, std::uint32_t> timeline_indices;
  // The key is a timeline, an interpolation and a block. The values are curves and their lanes.
  std::map<std::tuple<std::uint32_t, Interpolation, std::uint32_t>,
           std::vector<std::pair<Curve, std::size_t>>>
      curves_by_track;
  for (const Curve& curve : list_curves(clip, nodes)) {
    const AnimationChannel& channel = curve.channel();
    const bool varies = !is_constant(curve);
    const std::vector<float>& times = varies ? channel.times : constant_timeline;
    const auto [timeline, inserted] = timeline_indices.try_emplace(times, timelines.size());
    if (inserted) timelines.push_back(times);
    const std::size_t slot = layout.get_slot(channel.node, channel.property, curve.morph_target());
    curves_by_track[{timeline->second, varies ? channel.interpolation : Interpolation::step,
                     slot / block_width}]
        .emplace_back(curve, slot % block_width);
  }
  for (const auto& [key, curves] : curves_by_track) {
    const auto [timeline, interpolation, block] = key;
    const Track track{static_cast<std::uint32_t>(rows.size()), block, timeline,
                      count_components(curves[0].first.channel().property), interpolation};
    const std::size_t keyframe_count = timelines[timeline].size();
    const std::size_t row_count = 1 + keyframe_count * count_rows_per_keyframe(track);
    value_count += row_count * block_width;
    if (value_count > model_limits::animation_values) {
      throw_error("the prepared clips must have at most {} values, got at least {}",
                  model_limits::animation_values, value_count);
    }
    rows.resize(rows.size() + row_count);
    for (const auto& [curve, lane] : curves) {
      rows[track.first_row][lane] = 1;
      write_keyframes(curve, track, keyframe_count, lane, &rows[track.first_row + 1]);
    }
    tracks.push_back(track);
  }
}

}  // namespace orrery::detail::animation
