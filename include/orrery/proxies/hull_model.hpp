// Convex decompositions of whole models and robots.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/cover/decompose.hpp>
#include <orrery/robot/robot.hpp>

#include <optional>
#include <string>
#include <vector>

namespace orrery {

/// Named groups of convex hulls that represent a model or a robot.
struct HullModel {
  /// The hulls of one robot link, or of a whole model.
  struct Group {
    /// The name of the link; empty for a model.
    std::string name;
    /// The hulls. Their vertices plus `HullModel::origin` are in the link's frame for a robot, and in world
    /// space for a model.
    std::vector<ConvexHull> hulls;

    /// Compares the names and the hulls, in order.
    friend bool operator==(const Group&, const Group&) = default;
  };

  /// The path of the model or URDF file that the hulls represent. May be empty.
  std::string source{};
  /// Whether the groups are the links of a robot.
  bool robot = false;
  /// One group for a model, or one for each link that has geometry, in the order of `Robot::links`.
  std::vector<Group> groups{};
  /// The offset to add to every vertex. `decompose_convex` sets it only for a model so far from zero that
  /// floats would lose precision.
  glm::dvec3 origin{0};
  /// If known, an upper bound on how far the hulls extend outside the geometry, in the vertices' units.
  std::optional<double> overshoot{};

  /// Returns the number of hulls, summed over the groups.
  [[nodiscard]] std::size_t hull_count() const;

  /// Compares all fields exactly.
  friend bool operator==(const HullModel&, const HullModel&) = default;
};

/// Returns the hulls of all groups, relative to `hulls.origin`, as `Collider::from_hulls` takes them. Throws
/// Error if they are a robot's, whose groups have different frames.
[[nodiscard]] std::vector<ConvexHull> flatten_hulls(const HullModel& hulls);

/// Returns a message if `hulls` cannot be a decomposition of `model`: if they omit one of a sample of its
/// vertices, or extend beyond it by more than `hulls.overshoot` along one of 26 directions. Hulls without an
/// overshoot may be approximate, and must only be within 10% of the model's size of those vertices.
///
/// Throws Error if `model` has no triangles, if `hulls` are a robot's, or if `Shape::hull` rejects one.
[[nodiscard]] std::optional<std::string> find_hull_mismatch(const Model& model, const HullModel& hulls);

/// Returns one group of convex hulls that meet `goal` and cover the triangles of all instances of `model`:
/// `decompose_convex(read_model("cup.obj"))`. They contain the exact coordinates in the file as well as their
/// float values. The overload for a `TriangleView` describes `goal` and its default.
///
/// Throws Error if `model` has no triangles, if `goal` or `options` is out of range, or if `goal` cannot be
/// met. Throws Cancelled if `options.progress` returns false.
[[nodiscard]] HullModel decompose_convex(const Model& model, const CoverGoal& goal = {},
                                         const DecompositionOptions& options = {});

/// Returns one group of convex hulls for each link of `robot` that has geometry, in metres in the link's
/// frame. `goal` applies to each link, and the links are decomposed in parallel. The hulls cover the exact
/// boxes, cylinders, capsules and spheres of the URDF as well as its meshes.
///
/// Throws Error if no link has geometry, if `goal` or `options` is out of range, or if a link cannot meet
/// `goal`. Throws Cancelled if `options.progress` returns false.
[[nodiscard]] HullModel decompose_convex(const Robot& robot, const CoverGoal& goal = {},
                                         const DecompositionOptions& options = {});

}  // namespace orrery
