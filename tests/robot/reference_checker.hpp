// A brute-force collision checker, which tests every pair of shapes with no bounding volume of its own.
#pragma once

#include <orrery/collision.hpp>
#include <orrery/robot.hpp>

#include <map>
#include <ranges>

namespace orrery::test {

class ReferenceChecker {
 public:
  /// Tests all pairs of links except `ignored_pairs`.
  ReferenceChecker(const Robot& robot, std::vector<LinkPair> ignored_pairs)
      : kinematics_(robot), ignored_pairs_(std::move(ignored_pairs)) {
    for (std::size_t i = 0; i < robot.links.size(); ++i) add_link(robot.links[i], i);
  }

  void add_shape(const CheckerBody& body, const Shape& shape, const Transform& transform = {},
                 std::vector<std::size_t> ignored_links = {}) {
    entries_.push_back({body, shape, transform, std::move(ignored_links)});
  }

  /// Returns the distance of each tested pair of bodies.
  [[nodiscard]] std::map<BodyPair, double> compute_distances(std::span<const double> configuration) const {
    const std::vector<Transform> poses = kinematics_.compute_link_poses(configuration);
    const auto get_pose = [&](const Entry& entry) {
      const Transform link = entry.body.link ? poses[*entry.body.link] : Transform();
      return Transform{link(entry.transform.position), link.rotation * entry.transform.rotation,
                       entry.transform.scale};
    };
    std::map<BodyPair, double> distances;
    for (const Entry& a : entries_) {
      for (const Entry& b : entries_) {
        if (!is_tested(a, b)) continue;
        const double separation = distance(a.shape, get_pose(a), b.shape, get_pose(b)).distance;
        double& min_distance = distances.try_emplace({a.body, b.body}, separation).first->second;
        min_distance = std::min(min_distance, separation);
      }
    }
    return distances;
  }

 private:
  struct Entry {
    CheckerBody body;
    Shape shape;
    Transform transform;
    std::vector<std::size_t> ignored_links;
  };

  void add_link(const Robot::Link& link, std::size_t index) {
    for (const DSphere& sphere : link.spheres) add_shape({index}, Shape::sphere(sphere));
    std::vector<glm::uvec3> triangles = link.mesh.triangles;
    for (const Robot::Primitive& primitive : std::views::reverse(link.primitives)) {
      const auto first = triangles.begin() + static_cast<std::ptrdiff_t>(primitive.first_triangle);
      triangles.erase(first, first + static_cast<std::ptrdiff_t>(primitive.triangle_count));
      Transform origin{primitive.origin[3], glm::quat_cast(primitive.origin)};
      const glm::dvec3 size = primitive.size;
      if (primitive.type == Robot::Primitive::Type::box) {
        add_shape({index}, Shape::box(size), origin);
      } else if (primitive.type == Robot::Primitive::Type::capsule) {
        add_shape({index}, Shape::capsule({0, 0, -size.y / 2}, {0, 0, size.y / 2}, size.x), origin);
      } else {
        origin.rotation *= glm::dquat(glm::dvec3(0, 1, 0), glm::dvec3(0, 0, 1));
        add_shape({index}, Shape::cylinder(size.x, size.y), origin);
      }
    }
    if (!triangles.empty()) add_shape({index}, Shape::mesh({link.mesh.positions, triangles}));
  }

  /// Whether `a` and `b` are tested, and are in the order of a BodyPair.
  [[nodiscard]] bool is_tested(const Entry& a, const Entry& b) const {
    if (!a.body.link || (b.body.link && *b.body.link <= *a.body.link)) return false;
    if (a.body.object && b.body.object) return true;
    if (b.body.object) return !std::ranges::contains(b.ignored_links, a.body.link);
    if (a.body.object) return !std::ranges::contains(a.ignored_links, b.body.link);
    return !std::ranges::contains(ignored_pairs_, LinkPair{*a.body.link, b.body.link.value_or(0)});
  }

  Kinematics kinematics_;
  std::vector<LinkPair> ignored_pairs_;
  std::vector<Entry> entries_;
};

}  // namespace orrery::test
