// The sphere around a whole clip, by branch and bound over time.
//
// Between two keyframes, each curve stays within a known distance of its value at the middle of the interval.
// Propagating those distances down the node tree bounds how far each vertex can be from its position at the
// middle. A vertex is accepted if it is inside the sphere with that margin, and the interval is halved for
// the others. The sphere is the minimal one of a core set: the vertices that have been found outside it.
// Clusters of vertices that are well inside the sphere are accepted without deforming any of them.
#include <orrery/animation/clips.hpp>
#include <orrery/bounds/enclosing_sphere.hpp>

#include "animation/channel.hpp"
#include "animation/model_access.hpp"
#include "animation/vertex_clusters.hpp"
#include "assets/model_desc.hpp"
#include "bounds/spectral_norm.hpp"
#include "geometry/numeric.hpp"

#include <ranges>
#include <utility>

namespace orrery::detail::animation {
namespace {

/// The affine transforms that are near `transform`. Each maps a point p to within `translation_deviation +
/// linear_deviation * |p|` of its image under `transform`.
struct TransformRange {
  glm::dmat4 transform{1};
  /// An upper bound on the spectral norm of the linear part of `transform`.
  double max_scale = 1;
  double linear_deviation = 0;
  double translation_deviation = 0;
};

TransformRange compose_ranges(const TransformRange& outer, const TransformRange& inner) {
  const double outer_scale = outer.max_scale + outer.linear_deviation;
  return {outer.transform * inner.transform, outer.max_scale * inner.max_scale,
          outer.linear_deviation * inner.max_scale + outer_scale * inner.linear_deviation,
          outer.translation_deviation + outer.linear_deviation * compute_robust_length(inner.transform[3]) +
              outer_scale * inner.translation_deviation};
}

TransformRange make_exact_range(const glm::dmat4& transform) {
  return {transform, bounds::compute_spectral_norm_bound(transform)};
}

class ClipSphereFitter {
 public:
  ClipSphereFitter(const Model& model, const AnimationClip& clip)
      : model_(model), nodes_(prepare_nodes(model)), curves_(list_curves(clip, nodes_)) {
    for (const AnimationChannel& channel : clip.channels)
      times_.insert(times_.end(), channel.times.begin(), channel.times.end());
    for (const Skin& skin : model.skins) {
      inverse_bind_ranges_.emplace_back(std::from_range,
                                        skin.inverse_bind_matrices | std::views::transform(make_exact_range));
    }
    times_.push_back(0);
    std::erase_if(times_, [](double time) { return time < 0; });
    std::ranges::sort(times_);
    times_.erase(std::ranges::unique(times_).begin(), times_.end());
  }

  /// Returns the visible attachments, in groups that share a node. These are the parts of the model.
  [[nodiscard]] std::vector<std::vector<const Attachment*>> list_parts() const {
    const std::vector<bool> is_visible = assets::compute_visibility(nodes_);
    std::vector<std::vector<const Attachment*>> parts;
    for (const Attachment& attachment : model_.attachments) {
      if (!is_visible[attachment.node] || get_mesh(model_, attachment).positions.empty()) continue;
      if (parts.empty() || parts.back()[0]->node != attachment.node) parts.emplace_back();
      parts.back().push_back(&attachment);
    }
    return parts;
  }

  DSphere fit(std::span<const Attachment* const> attachments) {
    if (attachments.empty()) return {};
    clusters_.clear();
    for (const Attachment* attachment : attachments)
      clusters_.emplace_back(
          attachment, make_vertex_clusters(get_mesh(model_, *attachment), attachment->skin.has_value()));
    core_points_.clear();
    core_sphere_ = {};
    // A few poses give nearly the final sphere, so that the proof is seldom repeated.
    const std::size_t stride = times_.size() / 32 + 1;
    for (bool grew = true; grew;) {
      const std::size_t core_size = core_points_.size();
      for (std::size_t i = 0; i < times_.size(); i += stride) bound_clusters(times_[i], times_[i], max_depth);
      grew = core_points_.size() > core_size;
    }
    for (;;) {
      const std::size_t core_size = core_points_.size();
      const double radius = bound_all_intervals();
      if (core_points_.size() > core_size) continue;
      // The margins cover the rounding of this computation, and of an Animator's floats near the origin.
      return {core_sphere_.center, radius * (1 + 1e-4) + 0x1p-40 * max_abs(core_sphere_.center)};
    }
  }

 private:
  /// The fraction of the radius by which a vertex must be outside the sphere to join the core set.
  static constexpr double core_tolerance = 0.001;
  /// The fraction of the radius by which an accepted interval's bound may exceed it.
  static constexpr double interval_tolerance = 0.008;
  /// Limits the work where the bound does not converge, as for a spline through the zero quaternion.
  static constexpr int max_depth = 12;

  struct VertexList {
    const Attachment* attachment;
    std::vector<std::uint32_t> indices;
  };

  /// Returns an upper bound on the distance from the centre to any vertex at any time. It is valid only if
  /// the core set has not changed during the call.
  double bound_all_intervals() {
    // The last pose is the only one that is not a limit of an open interval between keyframes.
    double radius = bound_clusters(times_.back(), times_.back(), max_depth);
    for (std::size_t i = 0; i + 1 < times_.size(); ++i)
      radius = std::max(radius, bound_clusters(times_[i], times_[i + 1], 0));
    return radius;
  }

  /// Returns `bound_interval` for all vertices, or the radius of the sphere if that is larger.
  double bound_clusters(double start, double end, int depth) {
    pose_nodes(start, end);
    std::vector<VertexList> candidates;
    for (const auto& [attachment, clusters] : clusters_) {
      compute_slot_transforms(*attachment);
      VertexList list{attachment, {}};
      for (const VertexCluster& cluster : clusters) {
        if (!is_cluster_inside(*attachment, cluster.bounds)) list.indices.append_range(cluster.vertices);
      }
      if (!list.indices.empty()) candidates.push_back(std::move(list));
    }
    const double bound = candidates.empty() ? 0 : bound_interval(start, end, candidates, depth);
    return std::max(bound, core_sphere_.radius);
  }

  /// Whether `cluster` stays inside the sphere. Each of its vertices is a convex combination of its images
  /// under the cluster's slots, so it suffices that each image of the cluster does.
  [[nodiscard]] bool is_cluster_inside(const Attachment& attachment, const ClusterBounds& cluster) const {
    const double rounding = get_mesh(model_, attachment).rounding;
    const std::vector<double>& weight_deviations = weight_deviations_[attachment.node];
    double radius = cluster.sphere.radius + rounding;
    for (std::size_t k = 0; k < cluster.max_offsets.size(); ++k) {
      radius += (std::abs(nodes_[attachment.node].morph_weights[k]) +
                 (weight_deviations.empty() ? 0 : weight_deviations[k])) *
                (cluster.max_offsets[k] * (1 + 0x1p-22) + rounding);
    }
    return std::ranges::all_of(cluster.influences, [&](const ClusterBounds::Influence& influence) {
      const auto& [joint, offset] = slots_[influence.slot];
      const glm::dvec3 in_joint_space = transform_point(offset.transform, cluster.sphere.center);
      return compute_robust_length(transform_point(joint.transform, in_joint_space) - core_sphere_.center) +
                 joint.translation_deviation +
                 joint.linear_deviation * compute_robust_length(in_joint_space) +
                 (joint.max_scale + joint.linear_deviation) * offset.max_scale * radius <=
             core_sphere_.radius;
    });
  }

  /// Returns an upper bound on the distance from the centre to any of `vertices` during the interval. It
  /// grows the core set to enclose the poses that it visits. `pose_nodes` must have been called for the
  /// interval.
  double bound_interval(double start, double end, std::span<const VertexList> vertices, int depth) {
    const double tolerance = depth == max_depth ? infinity<double> : interval_tolerance;
    Classification result = classify_vertices(vertices, tolerance);
    while (result.max_distance > core_sphere_.radius * (1 + core_tolerance)) {
      core_points_.push_back(result.farthest);
      core_sphere_ = enclosing_sphere(core_points_);
      result = classify_vertices(vertices, tolerance);
    }
    if (result.undecided.empty()) return result.accepted_bound;
    const double middle = (start + end) / 2;
    pose_nodes(start, middle);
    const double first_bound = bound_interval(start, middle, result.undecided, depth + 1);
    pose_nodes(middle, end);
    const double second_bound = bound_interval(middle, end, result.undecided, depth + 1);
    return std::max({result.accepted_bound, first_bound, second_bound});
  }

  /// Poses the nodes at the middle of the interval, and bounds their deviations within it.
  void pose_nodes(double start, double end) {
    // The deviations of each node's translation, rotation and scale, indexed by Property.
    std::vector<glm::dvec3> deviations(nodes_.size(), glm::dvec3(0));
    weight_deviations_.resize(nodes_.size());
    for (const Curve& curve : curves_) {
      const AnimationChannel& channel = curve.channel();
      curve.apply((start + end) / 2, nodes_[channel.node]);
      const double deviation = curve.bound_deviation(start, end);
      if (channel.property == Property::morph_weights) {
        weight_deviations_[channel.node].resize(nodes_[channel.node].morph_weights.size());
        weight_deviations_[channel.node][curve.morph_target()] = deviation;
      } else {
        deviations[channel.node][std::to_underlying(channel.property)] = deviation;
      }
    }
    node_ranges_.clear();
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const ModelNode& node = nodes_[i];
      const double max_scale =
          node.matrix ? bounds::compute_spectral_norm_bound(*node.matrix) : max_abs(node.scale);
      const TransformRange local{node.compute_local_transform(), max_scale,
                                 deviations[i].y * max_scale + deviations[i].z, deviations[i].x};
      node_ranges_.push_back(node.parent ? compose_ranges(node_ranges_[*node.parent], local) : local);
    }
  }

  /// The transform of one influence slot: `offset` into the joint's space, and then `joint`. They are
  /// separate because a vertex's deviation depends on its distance from the joint.
  struct SlotTransform {
    TransformRange joint;
    TransformRange offset;
  };

  void compute_slot_transforms(const Attachment& attachment) {
    const TransformRange placement = make_exact_range(attachment.transform);
    slots_.assign(1, {attachment.skin ? TransformRange() : node_ranges_[attachment.node], placement});
    if (!attachment.skin) return;
    const Skin& skin = model_.skins[*attachment.skin];
    for (std::size_t j = 0; j < skin.joints.size(); ++j) {
      slots_.push_back({compose_ranges(placement, node_ranges_[skin.joints[j]]),
                        inverse_bind_ranges_[*attachment.skin][j]});
    }
  }

  struct VertexRange {
    glm::dvec3 position{0};
    /// The largest distance from `position` during the interval, with the rounding of the file's values.
    double deviation = 0;
    /// The part of `deviation` that does not shrink with the interval.
    double rounding = 0;
  };

  [[nodiscard]] VertexRange deform_vertex(const Attachment& attachment, const Mesh& mesh,
                                          std::size_t vertex) const {
    VertexRange morphed{mesh.positions[vertex], 0, mesh.rounding};
    const std::vector<double>& weight_deviations = weight_deviations_[attachment.node];
    for (std::size_t k = 0; k < mesh.morph_targets.size(); ++k) {
      if (mesh.morph_targets[k].positions.empty()) continue;
      const glm::dvec3 offset = mesh.morph_targets[k].positions[vertex];
      const double weight = nodes_[attachment.node].morph_weights[k];
      const double weight_deviation = weight_deviations.empty() ? 0 : weight_deviations[k];
      morphed.position += weight * offset;
      morphed.deviation += weight_deviation * glm::length(offset);
      // The second term covers the rounding of the weight to float.
      morphed.rounding += (std::abs(weight) + weight_deviation) * mesh.rounding +
                          0x1p-23 * std::abs(weight) * glm::length(offset);
    }
    VertexRange result;
    double weight_sum = 0;
    for_each_influence(mesh, attachment.skin.has_value(), vertex, [&](std::uint32_t slot, double weight) {
      const auto& [joint, offset] = slots_[slot];
      const glm::dvec3 in_joint_space = transform_point(offset.transform, morphed.position);
      const double max_scale = (joint.max_scale + joint.linear_deviation) * offset.max_scale;
      result.position += weight * transform_point(joint.transform, in_joint_space);
      result.deviation += weight * (joint.translation_deviation +
                                    joint.linear_deviation * compute_robust_length(in_joint_space) +
                                    max_scale * (morphed.deviation + morphed.rounding));
      result.rounding += weight * max_scale * morphed.rounding;
      weight_sum += weight;
    });
    const double normalization = 1 / weight_sum;
    return {result.position * normalization, result.deviation * normalization, result.rounding};
  }

  struct Classification {
    /// The vertex that is farthest from the centre at the middle of the interval, and its distance.
    glm::dvec3 farthest{0};
    double max_distance = -1;
    /// The largest distance from the centre that an accepted vertex can have during the interval.
    double accepted_bound = 0;
    std::vector<VertexList> undecided;
  };

  /// Accepts the `vertices` that leave the sphere by at most `tolerance` times its radius during the
  /// interval.
  Classification classify_vertices(std::span<const VertexList> vertices, double tolerance) {
    const double limit = core_sphere_.radius * (1 + tolerance);
    Classification result;
    for (const auto& [attachment, indices] : vertices) {
      compute_slot_transforms(*attachment);
      const Mesh& mesh = get_mesh(model_, *attachment);
      VertexList undecided{attachment, {}};
      for (const std::uint32_t vertex : indices) {
        const VertexRange range = deform_vertex(*attachment, mesh, vertex);
        const double distance = compute_robust_length(range.position - core_sphere_.center);
        if (!std::isfinite(distance + range.deviation)) throw Error("a pose of the clip overflows double");
        if (distance > result.max_distance) result.farthest = range.position;
        result.max_distance = std::max(result.max_distance, distance);
        if (distance + range.deviation > limit + range.rounding) {
          undecided.indices.push_back(vertex);
        } else {
          result.accepted_bound = std::max(result.accepted_bound, distance + range.deviation);
        }
      }
      if (!undecided.indices.empty()) result.undecided.push_back(std::move(undecided));
    }
    return result;
  }

  const Model& model_;
  std::vector<ModelNode> nodes_;
  std::vector<Curve> curves_;
  /// 0 and every later keyframe time, in increasing order.
  std::vector<double> times_;
  /// Indexed by skin and then by joint.
  std::vector<std::vector<TransformRange>> inverse_bind_ranges_;
  std::vector<std::pair<const Attachment*, std::vector<VertexCluster>>> clusters_;
  std::vector<glm::dvec3> core_points_;
  DSphere core_sphere_;

  // The state of the last `pose_nodes` and `compute_slot_transforms`.
  std::vector<TransformRange> node_ranges_;
  /// For each node, the deviation of each morph weight, or nothing if they are constant.
  std::vector<std::vector<double>> weight_deviations_;
  std::vector<SlotTransform> slots_;
};

}  // namespace
}  // namespace orrery::detail::animation

namespace orrery {

DSphere compute_clip_bounds(const Model& model, NameOrIndex clip) {
  detail::animation::ClipSphereFitter fitter(model, model.clips[find_clip(model.clips, clip)]);
  return fitter.fit(fitter.list_parts() | std::views::join | std::ranges::to<std::vector>());
}

std::vector<DSphere> compute_clip_part_bounds(const Model& model, NameOrIndex clip) {
  detail::animation::ClipSphereFitter fitter(model, model.clips[find_clip(model.clips, clip)]);
  std::vector<DSphere> spheres;
  for (const auto& part : fitter.list_parts()) spheres.push_back(fitter.fit(part));
  return spheres;
}

}  // namespace orrery
