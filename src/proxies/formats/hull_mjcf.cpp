// Converts a model to a free body, and a robot to a tree of bodies, in MJCF.
#include <orrery/proxies/hull_files.hpp>
#include <orrery/proxies/sphere_files.hpp>

#include "core/format.hpp"
#include "geometry/numeric.hpp"
#include "proxies/formats/hull_formats.hpp"
#include "proxies/formats/mjcf_writer.hpp"
#include "proxies/formats/simulated_links.hpp"
#include "proxies/inertial.hpp"
#include "proxies/link_geometry.hpp"
#include "proxies/planning/sphere_checker.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

using detail::robot::JointDynamics;
using JointType = Robot::Joint::Type;

/// MuJoCo reserves this name for the root of all bodies.
constexpr std::string_view world_body_name = "world";
constexpr std::size_t max_excluded_pairs = 1'000'000;

class MjcfRobotConverter {
 public:
  /// A link is represented by its primitives in `dynamics`, and otherwise by its `link_hulls`, if it has any.
  MjcfRobotConverter(const Robot& robot, detail::robot::RobotDynamics dynamics,
                     std::vector<std::vector<ConvexHull>> link_hulls, const glm::dvec3& hull_offset,
                     double density)
      : robot_(robot),
        dynamics_(std::move(dynamics)),
        link_hulls_(std::move(link_hulls)),
        hull_offset_(hull_offset),
        density_(density),
        child_joints_(robot.links.size()),
        is_root_(robot.links.size(), true) {
    for (std::size_t i = 0; i < robot.joints.size(); ++i) {
      child_joints_[robot.joints[i].parent].push_back(i);
      is_root_[robot.joints[i].child] = false;
    }
  }

  /// Returns the file, with contacts excluded between the links of `excluded_pairs`.
  std::string convert_robot(std::set<LinkPair> excluded_pairs = {}) && {
    for (std::size_t link_index = 0; link_index < robot_.links.size(); ++link_index) {
      if (is_world_body(link_index)) {
        add_child_bodies(link_index);
      } else if (is_root_[link_index]) {
        writer_.begin_body(get_body_name(link_index), glm::dmat4(1));
        finish_body(link_index);
      }
    }
    add_base_pairs(excluded_pairs);
    for (const auto& [first, second] : excluded_pairs)
      writer_.add_exclusion(get_body_name(first), get_body_name(second));
    add_mimic_constraints();
    return writer_.serialize_file(robot_.name);
  }

 private:
  /// Whether the link represents the world by URDF's convention, and so needs no body.
  [[nodiscard]] bool is_world_body(std::size_t link_index) const {
    const Robot::Link& link = robot_.links[link_index];
    return is_root_[link_index] && link.name == world_body_name && link.empty();
  }

  /// Returns the link's name. The reserved name gets a suffix that makes it unique.
  [[nodiscard]] std::string get_body_name(std::size_t link_index) const {
    std::string name = robot_.links[link_index].name;
    if (name != world_body_name) return name;
    while (std::ranges::contains(robot_.links, name, &Robot::Link::name)) name += "_link";
    return name;
  }

  /// Adds the link's mass, geoms and descendants to the open body, and closes it.
  void finish_body(std::size_t link_index) {
    const Robot::Link& link = robot_.links[link_index];
    const auto& [inertial, primitives] = dynamics_.links[link_index];
    if (inertial) writer_.add_inertial(*inertial);
    for (const detail::robot::PrimitiveShape& primitive : primitives)
      writer_.add_primitive(primitive, density_);
    if (primitives.empty() && !link_hulls_[link_index].empty()) {
      const std::vector<ConvexHull>& hulls = link_hulls_[link_index];
      if (!inertial)
        writer_.add_inertial(compute_inertial(tessellate_link(link), hulls, hull_offset_, density_));
      writer_.add_hulls(link.name, hulls, hull_offset_);
    }
    add_child_bodies(link_index);
    writer_.end_body();
  }

  void add_child_bodies(std::size_t link_index) {
    for (const std::size_t joint_index : child_joints_[link_index]) {
      const Robot::Joint& joint = robot_.joints[joint_index];
      writer_.begin_body(get_body_name(joint.child), joint.origin);
      add_joint(joint, dynamics_.joints[joint_index]);
      finish_body(joint.child);
    }
  }

  void add_joint(const Robot::Joint& joint, const JointDynamics& dynamics) {
    const auto add_slide = [&](const glm::dvec3& axis) {
      writer_.add_element(format_text(R"(<joint type="slide" axis="{}"/>)", format_components(axis)));
    };
    const std::string name = escape_xml(joint.name);
    if (joint.type == JointType::fixed) return;
    if (joint.type == JointType::floating) {
      // Only a child of the world body may have a free joint.
      const bool is_free = is_world_body(joint.parent);
      for (int i = 0; i < 3 && !is_free; ++i) add_slide(glm::dmat3(1)[i]);
      writer_.add_element(format_text(R"(<joint name="{}" type="{}"/>)", name, is_free ? "free" : "ball"));
      return;
    }
    if (joint.type == JointType::planar) {
      add_slide(perpendicular(joint.axis));
      add_slide(glm::cross(joint.axis, perpendicular(joint.axis)));
    }
    std::string element =
        format_text(R"(<joint name="{}" type="{}" axis="{}")", name,
                    joint.type == JointType::prismatic ? "slide" : "hinge", format_components(joint.axis));
    const Robot::Joint::Limits& limits = joint.limits;
    if (limits.lower < limits.upper && std::isfinite(limits.upper - limits.lower))
      element += format_text(R"( range="{} {}")", limits.lower, limits.upper);
    if (limits.effort > 0 && std::isfinite(limits.effort))
      element += format_text(R"( actuatorfrcrange="-{0} {0}")", limits.effort);
    if (dynamics.damping > 0) element += format_text(R"( damping="{}")", dynamics.damping);
    if (dynamics.friction > 0) element += format_text(R"( frictionloss="{}")", dynamics.friction);
    writer_.add_element(element + "/>");
  }

  /// MuJoCo ignores contacts across a joint, unless one side is static. Hulls that touch at a joint of the
  /// base would then jam it, so those pairs are excluded explicitly.
  void add_base_pairs(std::set<LinkPair>& excluded_pairs) const {
    // A link's weld root is its topmost ancestor that it reaches through fixed joints only.
    std::vector<std::size_t> weld_roots(robot_.links.size());
    std::ranges::iota(weld_roots, 0);
    for (const Robot::Joint& joint : robot_.joints) {
      if (joint.fixed) weld_roots[joint.child] = weld_roots[joint.parent];
    }
    std::vector<std::vector<std::size_t>> welded_bodies(robot_.links.size());
    for (std::size_t i = 0; i < robot_.links.size(); ++i) {
      if (!robot_.links[i].empty()) welded_bodies[weld_roots[i]].push_back(i);
    }
    std::size_t pair_count = 0;
    for (const Robot::Joint& joint : robot_.joints) {
      const std::size_t base = weld_roots[joint.parent];
      if (!is_root_[base] || joint.fixed || joint.type == JointType::floating) continue;
      pair_count += welded_bodies[base].size() * welded_bodies[joint.child].size();
      if (pair_count > max_excluded_pairs)
        throw_error("the robot exceeds the limit of {} pairs of links adjacent to its base",
                    max_excluded_pairs);
      for (const std::size_t base_body : welded_bodies[base]) {
        for (const std::size_t moving_body : welded_bodies[joint.child])
          excluded_pairs.insert({std::min(base_body, moving_body), std::max(base_body, moving_body)});
      }
    }
  }

  /// Adds a constraint for each joint that mimics a joint with one degree of freedom.
  void add_mimic_constraints() {
    std::set<std::string_view> scalar_joints;
    for (const Robot::Joint& joint : robot_.joints) {
      if (joint.driven || joint.mimic) scalar_joints.insert(joint.name);
    }
    for (const Robot::Joint& joint : robot_.joints) {
      if (joint.mimic && scalar_joints.contains(joint.mimic->joint))
        writer_.add_mimic(joint.name, *joint.mimic);
    }
  }

  const Robot& robot_;
  detail::robot::RobotDynamics dynamics_;
  std::vector<std::vector<ConvexHull>> link_hulls_;
  glm::dvec3 hull_offset_;
  double density_;
  /// For each link, the indices of the joints whose parent it is.
  std::vector<std::vector<std::size_t>> child_joints_;
  std::vector<bool> is_root_;
  MjcfWriter writer_;
};

}  // namespace

std::string to_mjcf(const Model& model, const HullModel& hulls, double density) {
  validate_density(density);
  const SimulatedBody body = make_simulated_body(model, collect_model_hulls(hulls), hulls.origin, density);
  const std::string name = get_model_name(hulls);
  MjcfWriter writer;
  writer.begin_body(name == world_body_name ? "world_link" : name,
                    glm::translate(glm::dmat4(1), body.origin));
  writer.add_element("<freejoint/>");
  writer.add_inertial(body.inertial);
  writer.add_hulls(name, body.hulls, glm::dvec3(0));
  writer.end_body();
  return writer.serialize_file(name);
}

std::string to_mjcf(const Robot& robot, const HullModel& hulls, double density) {
  validate_density(density);
  return MjcfRobotConverter(robot, detail::robot::read_dynamics(robot), collect_link_hulls(robot, hulls),
                            hulls.origin, density)
      .convert_robot();
}

std::string to_mjcf(const Robot& robot, const SphereModel& spheres) {
  detail::robot::RobotDynamics dynamics = detail::robot::read_dynamics(robot);
  // A link with no spheres keeps its mass, and collides with nothing.
  for (const auto& [link, link_dynamics] : std::views::zip(robot.links, dynamics.links)) {
    link_dynamics.primitives.clear();
    if (!link_dynamics.inertial && !link.empty())
      link_dynamics.inertial = compute_link_inertial(link, default_hull_density);
  }
  std::map<std::string_view, std::size_t> link_indices;
  for (const SimulatedLink& link : collect_simulated_links(robot, spheres)) {
    link_indices[robot.links[link.index].name] = link.index;
    for (const auto& [center, radius] : link.spheres) {
      dynamics.links[link.index].primitives.push_back({detail::robot::PrimitiveShape::Type::sphere,
                                                       glm::translate(glm::dmat4(1), center),
                                                       {radius, 0, 0}});
    }
  }
  std::set<LinkPair> excluded_pairs;
  if (spheres.ignored_pairs)
    excluded_pairs.insert_range(resolve_ignored_pairs(*spheres.ignored_pairs, link_indices));
  // The ignored pairs hold only while the joints are locked.
  return MjcfRobotConverter(lock_joints(robot, spheres.locked_joints), std::move(dynamics),
                            std::vector<std::vector<ConvexHull>>(robot.links.size()), {},
                            default_hull_density)
      .convert_robot(std::move(excluded_pairs));
}

}  // namespace orrery
