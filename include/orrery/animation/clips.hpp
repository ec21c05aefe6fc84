// Poses and bounds of a model's clips, in double precision. They are for tools and for loading; an Animator
// plays clips in real time.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/geometry/sphere.hpp>

#include <concepts>
#include <string_view>

namespace orrery {

/// Selects a clip or a node, by its name or by its index. It is a parameter type, and does not own the name.
///
/// A name selects the first item that has it. If none does and the name is a decimal number, it is an index,
/// so that a command line or a file can select an unnamed item.
struct NameOrIndex {
  /// Selects the item that is called `item_name`.
  template <std::convertible_to<std::string_view> Text>
  NameOrIndex(const Text& item_name) : name(item_name) {}
  /// Selects item number `item_index`.
  template <std::integral Integer>
  NameOrIndex(Integer item_index) : index(static_cast<std::int64_t>(item_index)) {}

  /// The name. It is ignored if `index` is set.
  std::string_view name;
  /// The zero-based index.
  std::optional<std::int64_t> index;
};

/// Returns the index of `clip` in `clips`. Throws Error, with a list of the clips, if there is no such clip.
[[nodiscard]] std::uint32_t find_clip(std::span<const AnimationClip> clips, NameOrIndex clip);

/// Returns `model` as a static model, in the pose of `clip` at `time` seconds: its meshes are morphed and
/// skinned, and it has no clips. A time outside the keyframes gives the first or the last pose. `model` must
/// have been read with `ReadOptions::animation`.
///
/// Throws Error if there is no such clip, `time` is not finite, or `model` is invalid.
[[nodiscard]] Model pose_model(Model model, NameOrIndex clip, double time);

/// Returns a sphere, in the model's world space, that encloses the visible meshes of `model` at every time of
/// `clip`, between keyframes too. It is within about 1% of the minimal such sphere, and empty if there are
/// no vertices. The cost is at most proportional to the vertex count times the keyframe count.
///
/// Throws Error if there is no such clip, or `model` is invalid.
[[nodiscard]] DSphere compute_clip_bounds(const Model& model, NameOrIndex clip);

/// Returns, for each of `model.parts`, the sphere that `compute_clip_bounds` gives for that part alone.
/// Throws Error if there is no such clip, or `model` is invalid.
[[nodiscard]] std::vector<DSphere> compute_clip_part_bounds(const Model& model, NameOrIndex clip);

}  // namespace orrery
