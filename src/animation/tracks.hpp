// Poses and keyframes in structure-of-arrays form, so that eight nodes are sampled and blended at once.
#pragma once

#include "animation/channel.hpp"

#include <array>

namespace orrery::detail::animation {

inline constexpr std::size_t block_width = 8;

/// One component of eight values.
struct alignas(32) Lanes : std::array<float, block_width> {};

/// One property of eight nodes, or eight morph weights. Only a rotation uses all four components.
struct PoseBlock {
  std::array<Lanes, 4> components;
};

/// Assigns a lane to each animated value. The blocks of the morph weights come first. Each group of eight
/// animated nodes then has three blocks, indexed by Property. The nodes that move a vertex precede the
/// others, so that a prefix of a pose suffices for drawing.
struct PoseLayout {
  /// `moves_vertices` has an element for each of `nodes`.
  PoseLayout(std::span<const ModelNode> nodes, std::span<const AnimationClip> clips,
             const std::vector<bool>& moves_vertices);

  /// Returns the index of the value's block times `block_width`, plus its lane.
  [[nodiscard]] std::size_t get_slot(std::uint32_t node, Property property,
                                     std::size_t morph_target = 0) const;
  [[nodiscard]] glm::dvec4 load_value(std::span<const PoseBlock> pose, std::uint32_t node,
                                      Property property) const;
  void store_value(std::span<PoseBlock> pose, std::uint32_t node, Property property,
                   const glm::dvec4& value) const;

  /// Each node's index among the nodes whose transform a clip animates, or `no_index`.
  std::vector<std::uint32_t> animated_indices;
  /// Each node's first index among all morph weights.
  std::vector<std::uint32_t> first_morph_weights;
  std::size_t morph_block_count = 0;
  /// The length of the prefix for drawing.
  std::size_t drawn_block_count = 0;
  std::size_t morph_weight_count = 0;
  /// The values of the nodes when no clip plays.
  std::vector<PoseBlock> default_pose;
};

/// The curves of one clip that share a block, an interpolation and their keyframe times.
struct Track {
  /// The index in `ClipTracks::rows` of a row that is 1 in the track's lanes, and 0 in the others. The
  /// keyframes follow it. A keyframe has one row for each component; a cubic one has three, and a linear
  /// rotation has an extra row with the angle to the next keyframe.
  std::uint32_t first_row;
  std::uint32_t block;
  /// An index into `ClipTracks::timelines`.
  std::uint32_t timeline;
  std::uint8_t component_count;
  Interpolation interpolation;
};

struct ClipTracks {
  /// `value_count` accumulates the size of all clips. Throws Error if it exceeds the limit.
  ClipTracks(const AnimationClip& clip, std::span<const ModelNode> nodes, const PoseLayout& layout,
             std::size_t& value_count);

  /// Ordered by timeline.
  std::vector<Track> tracks;
  /// The distinct lists of keyframe times. Constant curves share a timeline of one keyframe.
  std::vector<std::vector<float>> timelines;
  std::vector<Lanes> rows;
  double duration;
};

}  // namespace orrery::detail::animation
