#pragma once

#include "animation/tracks.hpp"

namespace orrery::detail::animation {

struct WeightedClip {
  const ClipTracks* tracks;
  double time;
  float weight;
};

/// Samples `clips` and blends them over `pose`. Their weights must sum to at most 1. `mask` is empty, or
/// scales the weights in each lane of each block. `pose` may be a prefix of the layout.
void blend_layer(std::span<const WeightedClip> clips, std::span<const Lanes> mask,
                 std::size_t morph_block_count, std::span<PoseBlock> pose);

}  // namespace orrery::detail::animation
