// Animator's playback controls, and the update of its pose.
#include "animation/animator_state.hpp"
#include "animation/blend.hpp"
#include "core/grow_only.hpp"
#include "core/index.hpp"
#include "core/prefetch.hpp"
#include "core/validate.hpp"
#include "io/text_scanner.hpp"

namespace orrery {

using namespace detail;
using namespace detail::animation;

namespace {

constexpr Interval layer_range = Interval::right_open(0, Animator::max_layers);

void validate_options(const ClipOptions& options) {
  validate_range("ClipOptions::fade", options.fade, Interval::non_negative(), "s");
  validate_range("ClipOptions::speed", options.speed, Interval::closed(-1e6, 1e6));
  validate_range("ClipOptions::layer", options.layer, layer_range);
}

/// Returns the leading elements of `clips` that are on `layer`.
std::span<const ActiveClip> take_layer(std::span<const ActiveClip> clips, std::uint32_t layer) {
  return {clips.begin(),
          std::ranges::find_if(clips, [&](const ActiveClip& active) { return active.layer != layer; })};
}

/// Returns the factor that limits the sum of the weights of `clips` to 1.
float compute_weight_scale(std::span<const ActiveClip> clips) {
  float sum = 0;
  for (const ActiveClip& active : clips) sum += active.weight;
  return 1 / std::max(sum, 1.0F);
}

}  // namespace

Animator::State::State(Rig shared_rig)
    : rig(std::move(shared_rig)),
      node_matrices(data().skeleton.default_node_matrices),
      matrices(data().skeleton.joints.size()),
      morph_weights(data().layout.morph_weight_count) {
  for (const ModelNode& node : data().nodes) own_visibility.push_back(node.visible);
  update_visibility();
}

void Animator::State::update_visibility() {
  node_visibility = own_visibility;
  for (std::size_t i = 0; i < node_visibility.size(); ++i) {
    if (const auto parent = data().nodes[i].parent; parent && !node_visibility[*parent])
      node_visibility[i] = false;
  }
  visible_attachments.clear();
  for (std::uint32_t i = 0; i < data().bindings.size(); ++i) {
    if (node_visibility[data().bindings[i].node]) visible_attachments.push_back(i);
  }
  bounds_hint = {};
  visible_groups.clear();
  for (std::uint32_t i = 0; i < data().spheres.groups.size(); ++i) {
    if (node_visibility[data().spheres.groups[i].node]) visible_groups.push_back(i);
  }
  is_pose_stale = true;
}

std::span<const PoseBlock> Animator::State::blend_layers(std::size_t block_count) const {
  thread_local std::vector<PoseBlock> pose_buffer;
  const PoseLayout& layout = data().layout;
  // The node of the root motion may be in any block.
  pose_buffer.assign_range(
      std::span(layout.default_pose).first(root_motion_extractor ? layout.default_pose.size() : block_count));
  const std::span<PoseBlock> pose = pose_buffer;
  thread_local std::vector<WeightedClip> weighted_clips;
  for (std::span<const ActiveClip> remaining = playback.clips(); !remaining.empty();) {
    const std::uint32_t layer = remaining[0].layer;
    const std::span<const ActiveClip> clips = take_layer(remaining, layer);
    remaining = remaining.subspan(clips.size());
    const float weight_scale = compute_weight_scale(clips);
    weighted_clips.clear();
    for (const ActiveClip& active : clips)
      weighted_clips.push_back({&data().clip_tracks[active.clip], active.time, active.weight * weight_scale});
    blend_layer(weighted_clips, layer < masks.size() ? masks[layer] : std::span<const Lanes>(),
                layout.morph_block_count, pose);
    if (layer == 0 && root_motion_extractor) root_motion_extractor->remove_motion(clips, weight_scale, pose);
  }
  return pose.first(block_count);
}

Animator::Animator(Rig rig) : state_(std::make_unique<State>(std::move(rig))) { update_pose(); }
Animator::Animator(const Animator& other) : state_(std::make_unique<State>(*other.state_)) {}
Animator::Animator(Animator&& other) noexcept = default;
Animator::~Animator() = default;

Animator& Animator::operator=(Animator other) noexcept {
  state_.swap(other.state_);
  if (state_ && other.state_) state_->pose_version = other.state_->pose_version + 1;
  return *this;
}

void Animator::play(NameOrIndex clip, const ClipOptions& options) {
  validate_options(options);
  const std::uint32_t index = state_->rig.find_clip(clip);
  state_->playback.play(index, state_->data().clip_tracks[index].duration, options);
  state_->is_pose_stale = true;
}

void Animator::blend(NameOrIndex clip, float weight, const ClipOptions& options) {
  validate_options(options);
  validate_range("weight", weight, Interval::unit());
  const std::uint32_t index = state_->rig.find_clip(clip);
  state_->playback.blend(index, state_->data().clip_tracks[index].duration, weight, options);
  state_->is_pose_stale = true;
}

void Animator::stop(double fade, std::uint32_t layer) {
  validate_range("fade", fade, Interval::non_negative(), "s");
  validate_range("layer", layer, layer_range);
  state_->playback.stop(fade, layer);
  state_->is_pose_stale = true;
}

void Animator::set_time(NameOrIndex clip, double time) {
  validate_range("time", time, Interval::finite(), "s");
  const std::uint32_t index = state_->rig.find_clip(clip);
  if (!state_->playback.set_time(index, time))
    throw_invalid_argument("clip", "playing", quote_for_message(state_->data().clips[index].name));
  state_->is_pose_stale = true;
}

std::optional<double> Animator::get_time(NameOrIndex clip) const {
  const auto newest =
      std::ranges::find_last(state_->playback.clips(), state_->rig.find_clip(clip), &ActiveClip::clip);
  return newest.empty() ? std::nullopt : std::optional(newest.front().time);
}

bool Animator::is_playing(NameOrIndex clip) const {
  const std::uint32_t index = state_->rig.find_clip(clip);
  return std::ranges::any_of(state_->playback.clips(), [&](const ActiveClip& active) {
    return active.clip == index && active.target_weight > 0 && !active.finished;
  });
}

void Animator::set_mask(std::uint32_t layer, NameOrIndex node) {
  const std::span<const ModelNode> nodes = state_->data().nodes;
  std::vector<float> weights(nodes.size());
  weights[state_->rig.find_node(node)] = 1;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (const auto parent = nodes[i].parent) weights[i] = std::max(weights[i], weights[*parent]);
  }
  set_mask(layer, weights);
}

void Animator::set_mask(std::uint32_t layer, std::span<const float> node_weights) {
  const RigData& rig = state_->data();
  validate_range("layer", layer, layer_range);
  if (!node_weights.empty() && node_weights.size() != rig.nodes.size())
    throw_error("node_weights must have 0 or {} elements, got {}", rig.nodes.size(), node_weights.size());
  std::vector<Lanes> mask(node_weights.empty() ? 0 : rig.layout.default_pose.size());
  for (std::uint32_t node = 0; node < node_weights.size(); ++node) {
    validate_range("node_weights", node_weights[node], Interval::unit());
    const auto set_weight = [&](Property property, std::size_t morph_target) {
      const std::size_t slot = rig.layout.get_slot(node, property, morph_target);
      mask[slot / block_width][slot % block_width] = node_weights[node];
    };
    for (std::size_t k = 0; k < rig.nodes[node].morph_weights.size(); ++k)
      set_weight(Property::morph_weights, k);
    if (rig.layout.animated_indices[node] == no_index) continue;
    for (const Property property : {Property::translation, Property::rotation, Property::scale})
      set_weight(property, 0);
  }
  grow_to_size(state_->masks, layer + 1);
  state_->masks[layer] = std::move(mask);
  state_->is_pose_stale = true;
}

void Animator::add_marker(NameOrIndex clip, double time, std::uint32_t id) {
  const std::uint32_t index = state_->rig.find_clip(clip);
  const double duration = state_->data().clip_tracks[index].duration;
  // Keyframe times are floats, so the nominal end of a clip can be just past its duration.
  if (static_cast<float>(time) == duration) time = duration;
  validate_range("time", time, Interval::closed(0, duration), "s");
  state_->playback.add_marker(index, time, id);
}

void Animator::enable_root_motion(NameOrIndex node, const RootMotionOptions& options) {
  state_->root_motion_extractor = RootMotionExtractor(state_->data(), state_->rig.find_node(node), options);
  state_->is_pose_stale = true;
}

void Animator::disable_root_motion() {
  state_->root_motion_extractor.reset();
  state_->root_motion = {};
  state_->is_pose_stale = true;
}

void Animator::set_visible(NameOrIndex node, bool visible) {
  const std::uint32_t index = state_->rig.find_node(node);
  if (state_->own_visibility[index] == visible) return;
  state_->own_visibility[index] = visible;
  state_->update_visibility();
}

bool Animator::is_visible(NameOrIndex node) const {
  return state_->node_visibility[state_->rig.find_node(node)];
}

void Animator::advance(double seconds) {
  validate_range("seconds", seconds, Interval::closed(0, 1e9), "s");
  State& state = *state_;
  if (state.playback.advance(seconds)) state.is_pose_stale = true;
  if (state.root_motion_extractor) {
    const std::span<const ActiveClip> clips = take_layer(state.playback.clips(), 0);
    state.root_motion = state.root_motion_extractor->compute_motion(clips, compute_weight_scale(clips));
  }
  update_pose();
}

void Animator::update_pose() {
  State& state = *state_;
  if (!state.is_pose_stale) return;
  ++state.pose_version;
  const RigData& rig = state.data();
  // In a crowd the outputs have left the cache since the last frame. They arrive while the clips are blended.
  for (const Skeleton::MovingNode& moving :
       std::span(rig.skeleton.moving_nodes).first(rig.skeleton.drawn_node_count))
    prefetch(&state.node_matrices[moving.node][1]);
  for (const glm::mat3x4& matrix : state.matrices) prefetch(&matrix);
  const std::span<const PoseBlock> pose = state.blend_layers(rig.layout.drawn_block_count);
  for (std::size_t i = 0; i < state.morph_weights.size(); ++i)
    state.morph_weights[i] = pose[i / block_width].components[0][i % block_width];
  compute_matrices(rig.skeleton, pose.subspan(rig.layout.morph_block_count), rig.skeleton.drawn_node_count,
                   state.node_matrices, state.matrices);
  state.bounds = compute_pose_bounds(rig.spheres, state.get_deformation(), state.bounds_hint);
  if (!(state.bounds.radius < std::numeric_limits<float>::infinity())) {
    state.bounds = {};
    throw Error("the animated pose overflows float");
  }
  state.is_pose_stale = false;
}

}  // namespace orrery
