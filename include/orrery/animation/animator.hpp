// Real-time playback of animation clips.
#pragma once

#include <orrery/animation/rig.hpp>
#include <orrery/geometry/ray.hpp>

#include <glm/mat3x4.hpp>

namespace orrery {

/// Options for `Animator::play` and `Animator::blend`.
struct ClipOptions {
  /// The duration of the linear cross-fade, in seconds.
  double fade = 0;
  /// Clip seconds per second, in [-1e6, 1e6]. With a negative speed, the clip starts at its end.
  double speed = 1;
  /// Whether the clip repeats. Otherwise it keeps its last pose.
  bool loop = true;
  /// Whether a clip that is already playing starts again. Otherwise it continues from its current time.
  bool restart = false;
  /// The layer, which must be less than `Animator::max_layers`. Each layer overrides the lower ones in the
  /// properties that its clips animate.
  std::uint32_t layer = 0;
  /// Whether a looping clip shares its phase with the other such clips of its layer, as a walk and a run
  /// must. Their cycle lasts the weighted mean of their durations, and only the one with the largest weight
  /// reports markers.
  bool synchronize = false;
};

/// Something that a clip reached during `Animator::advance`. A clip that is fading out reports nothing.
struct AnimationEvent {
  /// The kind of event.
  enum class Type : std::uint8_t {
    marker,    ///< The clip passed a time from `Animator::add_marker`.
    looped,    ///< A looping clip passed its end.
    finished,  ///< A clip that does not loop reached its end.
  };

  Type type = Type::marker;  ///< The kind of event.
  std::uint32_t clip = 0;    ///< An index into `Rig::get_clips`.
  std::uint32_t layer = 0;   ///< The layer on which the clip plays.
  std::uint32_t id = 0;      ///< A marker's `id`, and otherwise 0.
  std::uint32_t count = 1;   ///< The number of occurrences, which exceeds 1 if the frame spans several loops.
};

/// Selects the motion that `Animator::enable_root_motion` moves from the pose to the caller.
struct RootMotionOptions {
  bool horizontal = true;  ///< Whether to extract the translation along the model's X and Z axes.
  bool vertical = false;   ///< Whether to extract the translation along the model's Y axis.
  bool yaw = false;        ///< Whether to extract the rotation about the model's Y axis.
};

/// The displacement of a model during one `Animator::advance`. Apply it as `position += rotation *
/// translation`, and then `rotation *= glm::angleAxis(yaw, glm::dvec3(0, 1, 0))`.
struct RootMotion {
  glm::dvec3 translation{0};  ///< In model space as it was before the call, and so in model units.
  double yaw = 0;             ///< The rotation about the model's Y axis, in radians.
};

/// A sphere around some of the vertices that one joint or node moves.
struct JointSphere {
  Sphere sphere;           ///< In model space.
  std::uint32_t node = 0;  ///< The joint, as an index into `Rig::get_nodes`.
};

/// A ray's intersection with an animated mesh, from `Animator::raycast`.
struct JointHit {
  double t = 0;            ///< The ray parameter of the hit.
  std::uint32_t node = 0;  ///< The joint, as an index into `Rig::get_nodes`.
};

/// The playback state and the pose of one instance of a Rig.
///
/// The outputs describe the pose of the last `advance` or `update_pose`, in model space: the world space of
/// the file. Neither allocates once warm. Different animators may be used on different threads. An unknown
/// clip or node, or a value out of range, throws Error and changes nothing.
class Animator {
 public:
  /// The number of layers.
  static constexpr std::uint32_t max_layers = 256;

  /// Creates an animator in the default pose of `rig`, with no clip playing.
  explicit Animator(Rig rig);
  /// Copies the playback state and the pose of `other`.
  Animator(const Animator& other);
  /// Takes over the state of `other`, which may then only be assigned to or destroyed.
  Animator(Animator&& other) noexcept;
  /// Replaces the rig, the playback state and the pose with those of `other`.
  Animator& operator=(Animator other) noexcept;
  /// Releases the animator's share of the rig.
  ~Animator();

  /// Cross-fades `options.layer` to `clip`. If the layer is already playing or fading to it, only the speed
  /// and the loop flag change, so a game may call this every frame. The first clip on layer 0 starts without
  /// a fade.
  void play(NameOrIndex clip, const ClipOptions& options = {});
  /// Fades the weight of `clip` on `options.layer` to `weight` in [0, 1], and leaves the other clips as they
  /// are. Weights that sum to more than 1 are normalised; otherwise the lower layers, or the default pose,
  /// supply the remainder. A weight of 0 stops the clip.
  void blend(NameOrIndex clip, float weight, const ClipOptions& options = {});
  /// Fades out every clip on `layer` in `fade` seconds.
  void stop(double fade = 0, std::uint32_t layer = 0);
  /// Moves `clip` to `time` seconds, without events or root motion. A time outside the clip wraps if the clip
  /// loops, and is otherwise clamped. Throws Error if the clip is not on any layer.
  void set_time(NameOrIndex clip, double time);
  /// Returns the time of `clip` in seconds, or no value if it is not on any layer.
  [[nodiscard]] std::optional<double> get_time(NameOrIndex clip) const;
  /// Returns whether `clip` is on a layer, has not finished, and is not fading out.
  [[nodiscard]] bool is_playing(NameOrIndex clip) const;

  /// Limits `layer` to `node` and its descendants.
  void set_mask(std::uint32_t layer, NameOrIndex node);
  /// Scales the effect of `layer` on each node by its element of `node_weights`, which must be in [0, 1]. An
  /// empty span removes the mask.
  void set_mask(std::uint32_t layer, std::span<const float> node_weights);
  /// Makes `advance` report an event with `id` whenever `clip` passes `time` seconds, which must be within
  /// the clip.
  void add_marker(NameOrIndex clip, double time, std::uint32_t id);
  /// Removes the motion of `node` on layer 0 from the pose, and reports it through `get_root_motion`. The
  /// ancestors of `node` are assumed to keep their default pose. Throws Error if no clip animates `node`.
  void enable_root_motion(NameOrIndex node, const RootMotionOptions& options = {});
  /// Leaves all motion in the pose, which is the default.
  void disable_root_motion();
  /// Sets whether `node` is `visible`. The bounds and ray casts omit the meshes of a node unless it and all
  /// its ancestors are visible.
  void set_visible(NameOrIndex node, bool visible);
  /// Returns whether `node` and all its ancestors are visible.
  [[nodiscard]] bool is_visible(NameOrIndex node) const;

  /// Advances the clips and fades by `seconds` in [0, 1e9], and calls `update_pose`.
  void advance(double seconds);
  /// Recomputes the pose and its bounds if anything has changed. Throws Error if the pose overflows float.
  void update_pose();

  /// Returns the rig.
  [[nodiscard]] const Rig& get_rig() const;
  /// Returns the events of the last `advance`. The next one invalidates the span.
  [[nodiscard]] std::span<const AnimationEvent> get_events() const;
  /// Returns the motion that the last `advance` extracted.
  [[nodiscard]] RootMotion get_root_motion() const;
  /// Returns the transform from the space of `node` to model space. An animated node that moves no vertex is
  /// evaluated by this call, from the current playback state, at about the cost of `update_pose`.
  [[nodiscard]] glm::dmat4 get_node_transform(NameOrIndex node) const;
  /// Returns the skinning matrices, from mesh space to model space. Element i of each is row i of the affine
  /// transform, so it maps a point `p` to `glm::vec4(p, 1) * matrix`. See AttachmentBinding.
  [[nodiscard]] std::span<const glm::mat3x4> get_matrices() const;
  /// Returns the morph target weights of all nodes. See AttachmentBinding.
  [[nodiscard]] std::span<const float> get_morph_weights() const;
  /// Returns the indices into `Model::attachments` of the visible meshes, in ascending order.
  [[nodiscard]] std::span<const std::uint32_t> get_visible_attachments() const;
  /// Returns a number that increases whenever this animator's pose is recomputed or assigned.
  [[nodiscard]] std::uint64_t get_pose_version() const;
  /// Returns a sphere that encloses every visible vertex, whether it is deformed exactly or in float
  /// arithmetic. It follows from the joint spheres, without skinning a vertex.
  [[nodiscard]] Sphere get_bounds() const;

  /// Returns the joint spheres of the visible meshes. Each vertex is in their convex hull; one that follows a
  /// single joint is inside one of that joint's spheres.
  [[nodiscard]] std::vector<JointSphere> compute_joint_spheres() const;
  /// Returns the first hit of the model-space `ray` on either side of a deformed triangle of the visible
  /// meshes, with the joint that moves the nearest corner most. Throws Error if `ray` is not finite or has a
  /// zero direction.
  [[nodiscard]] std::optional<JointHit> raycast(const DRay& ray) const;
  /// Writes the morphed and skinned vertices of `mesh`, in model space, to `positions`. `attachment` is an
  /// index into `Model::attachments`, and `mesh` is its mesh or a reordered copy. Throws Error if the sizes
  /// differ, or `mesh` has joints or morph targets that the attachment lacks.
  void deform_positions(std::uint32_t attachment, const Mesh& mesh, std::span<glm::vec3> positions) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace orrery
