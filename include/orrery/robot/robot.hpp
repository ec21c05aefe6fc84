// The robot description that `read_robot` loads from a URDF file.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/core/cancelled.hpp>
#include <orrery/geometry/sphere.hpp>

#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>

namespace orrery {

/// The geometry and kinematic tree of a URDF, in metres and radians.
struct Robot {
  /// A box, a cylinder or a capsule of a link, and its tessellation in `Link::mesh`.
  struct Primitive {
    /// The type of a primitive. A cylinder or a capsule is along the z axis.
    enum class Type : std::uint8_t {
      box,       ///< A `<box>`.
      cylinder,  ///< A `<cylinder>`.
      capsule,   ///< A `<capsule>`.
    };

    /// The primitive's type.
    Type type = Type::box;
    /// The rigid transform from the primitive's frame to the link's.
    glm::dmat4 origin{1};
    /// The side lengths of a box, and otherwise (radius, length, 0).
    glm::dvec3 size{0};
    /// The index of the first triangle of its tessellation in `Link::mesh`.
    std::size_t first_triangle = 0;
    /// The number of triangles in its tessellation.
    std::size_t triangle_count = 0;
  };

  /// A rigid body of the robot: one `<link>` element.
  struct Link {
    /// The link's name, which is unique among the links.
    std::string name;
    /// The link's meshes, boxes, cylinders and capsules as one mesh, in the link's frame. May be empty.
    Mesh mesh{};
    /// The link's `<sphere>` shapes, in the link's frame.
    std::vector<DSphere> spheres{};
    /// The half-open byte range of each of the link's `<collision>` elements in `Robot::urdf`.
    std::vector<std::pair<std::size_t, std::size_t>> collision_text{};
    /// The byte offset of the link's closing tag in `Robot::urdf`; 0 if the link has no geometry.
    std::size_t closing_tag = 0;
    /// Whether `mesh` and `spheres` are the visual geometry, and not the collision geometry.
    bool visual = false;
    /// The exact shapes of the parts of `mesh` that are tessellated, in triangle order. Clear it after
    /// replacing `mesh`.
    std::vector<Primitive> primitives{};
    /// Whether the link has a `<visual>` element.
    bool has_visual = false;
    /// With `RobotOptions::appearance`, the link's visual geometry and its materials, in the link's frame.
    Model appearance{};
    /// Whether the link has an `<inertial>` element.
    bool has_inertial = false;

    /// Returns whether the link has neither triangles nor spheres.
    [[nodiscard]] bool empty() const { return mesh.triangles.empty() && spheres.empty(); }
  };

  /// A connection between two links: one `<joint>` element.
  struct Joint {
    /// The value of a joint's `type` attribute.
    enum class Type : std::uint8_t {
      fixed,       ///< No motion.
      revolute,    ///< Rotation about the axis, between limits.
      continuous,  ///< Rotation about the axis, without limits.
      prismatic,   ///< Translation along the axis, between limits.
      planar,      ///< Translation perpendicular to the axis, and rotation about it.
      floating,    ///< Any rigid motion.
    };

    /// A joint's `<limit>` element, in radians or metres, and seconds. An absent limit is infinite.
    struct Limits {
      /// The minimum position of a revolute or prismatic joint.
      double lower = -std::numeric_limits<double>::infinity();
      /// The maximum position of a revolute or prismatic joint.
      double upper = std::numeric_limits<double>::infinity();
      /// The maximum magnitude of the velocity.
      double velocity = std::numeric_limits<double>::infinity();
      /// The maximum magnitude of the torque in N m, or of the force in N.
      double effort = std::numeric_limits<double>::infinity();
      /// The maximum magnitude of the acceleration, from URDF 1.2.
      double acceleration = std::numeric_limits<double>::infinity();
      /// The maximum magnitude of the jerk, from URDF 1.2.
      double jerk = std::numeric_limits<double>::infinity();
    };

    /// The constraint `position = multiplier * position of joint + offset`.
    struct Mimic {
      /// The name of the joint that is mimicked.
      std::string joint;
      /// The factor on that joint's position.
      double multiplier = 1;
      /// In radians or metres.
      double offset = 0;
    };

    /// The joint's name, which is unique among the joints.
    std::string name;
    /// The index of the parent link in `Robot::links`.
    std::size_t parent = 0;
    /// The index of the child link in `Robot::links`.
    std::size_t child = 0;
    /// The transform from the child link's frame to the parent link's, with the joint at position zero.
    glm::dmat4 origin{1};
    /// Whether the joint's type is `fixed`.
    bool fixed = false;
    /// Whether the joint is revolute, continuous or prismatic, and does not mimic another joint.
    bool driven = false;
    /// Position zero clamped to the joint's limits: in metres for a prismatic joint, and otherwise in
    /// radians.
    double rest = 0;
    /// The joint's type.
    Type type = Type::fixed;
    /// The unit axis in the child link's frame. Fixed and floating joints do not use it.
    glm::dvec3 axis{1, 0, 0};
    /// The limits of a revolute, continuous or prismatic joint.
    Limits limits{};
    /// The `<mimic>` element of a revolute, continuous or prismatic joint.
    std::optional<Mimic> mimic{};
    /// The joint's index among the file's `<joint>` elements.
    std::size_t file_index = 0;
  };

  /// The path of the URDF file, as passed to `read_robot`.
  std::filesystem::path file;
  /// The text of the URDF file. UTF-16 and Latin-1 are converted to UTF-8.
  std::string urdf;
  /// The paths of the mesh files that were read.
  std::vector<std::filesystem::path> mesh_files;
  /// The links, in file order.
  std::vector<Link> links;
  /// The joints, in topological order: a link's parent joint precedes its child joints.
  std::vector<Joint> joints;
  /// The paths of the mesh files that the URDF refers to, and that exist but were not read.
  std::vector<std::filesystem::path> unused_mesh_files{};
  /// The `name` attribute of the `<robot>` element.
  std::string name{};
  /// Problems that did not prevent reading, such as a missing mesh of `Link::appearance`.
  std::vector<std::string> warnings{};
  /// The names of the joints that `lock_joints` has fixed, which still move in `urdf`.
  std::vector<std::string> locked_joint_names{};
};

/// Settings for `read_robot`.
struct RobotOptions {
  /// Maps the NAME of `package://NAME/` to its directory. Other packages are searched for in the URDF's
  /// ancestor directories, and then through ROS_PACKAGE_PATH and AMENT_PREFIX_PATH.
  std::map<std::string, std::filesystem::path> packages{};
  /// Reads the visual geometry instead of the collision geometry, for each link that has any. The mesh files
  /// of the unused geometry are never opened.
  bool visual = false;
  /// Reads the visual geometry of each link that has no collision geometry.
  bool visual_fallback = false;
  /// Also reads `Link::appearance`. A visual mesh that cannot be read adds a warning.
  bool appearance = false;
  /// An optional callback, as `ReadOptions::progress` is. Each mesh file is an equal fraction of the work.
  std::function<bool(double)> progress{};
};

/// Reads the URDF file at `urdf`, and the mesh files of the geometry that `options` selects. A glTF mesh is
/// rotated from +Y up to +Z up; other formats keep their axes.
///
/// Throws Error with the file name, the cause and, where there is one, the line number if the URDF is
/// malformed or is unexpanded xacro, if a mesh file is missing or malformed, or if the robot exceeds 64 MB of
/// URDF, 20 million triangles or 100,000 spheres. Throws Cancelled if `options.progress` returns false.
[[nodiscard]] Robot read_robot(const std::filesystem::path& urdf, const RobotOptions& options = {});

/// Returns whether the extension of `file` is `.urdf`, `.xacro` or `.xml`, ignoring case.
[[nodiscard]] bool is_robot_file(const std::filesystem::path& file);

/// Returns the index in `robot.links` of the link called `name`. Throws Error if there is none.
[[nodiscard]] std::size_t find_link(const Robot& robot, std::string_view name);

/// Two different links of a robot.
struct LinkPair {
  /// An index into `Robot::links`. In results, it is less than `second`.
  std::size_t first = 0;
  /// An index into `Robot::links`.
  std::size_t second = 0;

  /// Orders pairs by `first`, then by `second`.
  friend auto operator<=>(const LinkPair&, const LinkPair&) = default;
};

}  // namespace orrery
