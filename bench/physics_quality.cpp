#include "physics_quality.hpp"

#include <algorithm>

namespace orrery::bench {

/// Every part of every body at its current pose.
struct QualityMeter::Snapshot {
  struct Part {
    const Shape* shape;
    Transform pose;
    std::size_t body_index;
    bool is_dynamic;
  };

  /// The handle of `parts[i]` has the index i.
  BroadPhase broad_phase;
  std::vector<Part> parts;
};

QualityMeter::QualityMeter(const test::PhysicsScene& scene)
    : scene_(scene), colliders_(scene.make_colliders()) {
  for (const test::SceneJoint& joint : scene.joints)
    joined_pairs_.emplace_back(std::minmax(joint.body_index_a, joint.body_index_b));
  std::ranges::sort(joined_pairs_);
}

QualityMeter::Snapshot QualityMeter::take_snapshot(const PhysicsBackend& backend) const {
  constexpr double bounds_margin = 1e-3;  // Covers the rounding of a centre to float.
  Snapshot snapshot;
  for (std::size_t i = 0; i < scene_.bodies.size(); ++i) {
    const test::SceneBody& body = scene_.bodies[i];
    const Transform pose = backend.get_body_state(i).pose;
    for (const Collider::Part& part : colliders_[body.collider_index].parts()) {
      const DSphere bounds = part.shape.bounds(pose);
      snapshot.broad_phase.add({glm::vec3(bounds.center), static_cast<float>(bounds.radius + bounds_margin)},
                               body.filter);
      snapshot.parts.push_back({&part.shape, pose, i, body.type == BodyType::dynamic});
    }
  }
  return snapshot;
}

std::vector<double> QualityMeter::measure_penetrations(const PhysicsBackend& backend) const {
  Snapshot snapshot = take_snapshot(backend);
  std::vector<double> body_depths(scene_.bodies.size());
  std::vector<Contact> pair_contacts;
  for (const BroadPhase::Pair& pair : snapshot.broad_phase.pairs()) {
    const Snapshot::Part& a = snapshot.parts[pair.a.index];
    const Snapshot::Part& b = snapshot.parts[pair.b.index];
    if (a.body_index == b.body_index || !(a.is_dynamic || b.is_dynamic)) continue;
    if (std::ranges::binary_search(joined_pairs_, std::pair(a.body_index, b.body_index))) continue;
    contacts(*a.shape, a.pose, *b.shape, b.pose, pair_contacts);
    for (const Contact& contact : pair_contacts) {
      for (const std::size_t body_index : {a.body_index, b.body_index})
        body_depths[body_index] = std::max(body_depths[body_index], contact.depth);
    }
  }

  std::vector<double> dynamic_body_depths;
  for (std::size_t i = 0; i < scene_.bodies.size(); ++i) {
    if (scene_.bodies[i].type == BodyType::dynamic) dynamic_body_depths.push_back(body_depths[i]);
  }
  return dynamic_body_depths;
}

double QualityMeter::measure_joint_separation(const PhysicsBackend& backend) const {
  double max_separation = 0;
  for (const test::SceneJoint& joint : scene_.joints) {
    const auto compute_anchor = [&](std::size_t body_index) {
      const test::SceneBody& body = scene_.bodies[body_index];
      return backend.get_body_state(body_index)
          .pose(glm::conjugate(body.rotation) * (joint.anchor - body.position));
    };
    max_separation = std::max(max_separation, glm::distance(compute_anchor(joint.body_index_a),
                                                            compute_anchor(joint.body_index_b)));
  }
  return max_separation;
}

int QualityMeter::count_lost_bodies(const PhysicsBackend& backend) const {
  const Snapshot snapshot = take_snapshot(backend);
  const glm::dvec3 down(0, -1, 0);
  std::vector<BroadPhase::Handle> candidates;
  int lost_body_count = 0;
  for (std::size_t i = 0; i < scene_.bodies.size(); ++i) {
    const test::SceneBody& body = scene_.bodies[i];
    if (body.type != BodyType::dynamic || body.filter.mask == 0) continue;
    const glm::dvec3 center = backend.get_body_state(i).pose(colliders_[body.collider_index].mass().center);
    snapshot.broad_phase.query(Ray{center, down}, candidates);
    std::optional<double> ground_distance;
    for (const BroadPhase::Handle candidate : candidates) {
      const Snapshot::Part& part = snapshot.parts[candidate.index];
      if (part.is_dynamic) continue;
      if (const std::optional<Hit> hit = raycast(*part.shape, part.pose, DRay{center, down}))
        ground_distance = std::min(ground_distance.value_or(hit->t), hit->t);
    }
    // A ray that starts inside a convex shape hits it at t = 0.
    if (ground_distance.value_or(0) == 0) ++lost_body_count;
  }
  return lost_body_count;
}

}  // namespace orrery::bench
