// Generated robots for the tests of kinematics and collision checking.
#pragma once

#include "robot/urdf_fixture.hpp"
#include "support/random.hpp"

#include <orrery/robot.hpp>

#include <format>

namespace orrery::test {

inline std::string make_link(const std::string& name, const std::string& content = "") {
  return "<link name='" + name + "'>" + content + "</link>\n";
}

/// Returns a `<joint>` element that is named after its `child` link, with the prefix "to_".
inline std::string make_joint(const std::string& type, const std::string& parent, const std::string& child,
                              const std::string& content = "") {
  return "<joint name='to_" + child + "' type='" + type + "'><parent link='" + parent + "'/><child link='" +
         child + "'/>" + content + "</joint>\n";
}

inline std::string make_urdf(const std::string& content) {
  return "<robot name='r'>\n" + content + "</robot>";
}

inline std::string format_triple(const glm::dvec3& v) { return std::format("'{} {} {}'", v.x, v.y, v.z); }

/// Returns a branching robot with random axes and origins, every joint type and a mimic. Its links are "0" to
/// "9", and have every type of shape. The mesh is "tetrahedron.obj".
inline std::string make_random_urdf(std::uint64_t seed) {
  Random random(seed);
  const std::array shapes{"box size='0.3 0.1 0.2'", "mesh filename='tetrahedron.obj' scale='4e-4 1e-3 2e-3'",
                          "cylinder radius='0.06' length='0.3'", "sphere radius='0.08'",
                          "capsule radius='0.04' length='0.2'"};
  const std::array types{"revolute", "continuous", "prismatic", "fixed",   "revolute",
                         "revolute", "planar",     "floating",  "revolute"};
  const auto make_origin = [&](double distance) {
    const std::string position = format_triple(distance * random.direction());
    return "xyz=" + position + " rpy=" + format_triple(3.0 * random.in_cube());
  };
  std::string content;
  for (std::size_t i = 0; i <= types.size(); ++i) {
    std::string collisions = make_collision(shapes[(i + seed) % shapes.size()], make_origin(0.1));
    if (i % 4 == 1) collisions += make_collision(shapes[random.index(shapes.size())], make_origin(0.15));
    content += make_link(std::to_string(i), collisions);
    if (i == 0) continue;
    std::string joint = "<origin " + make_origin(0.4) + "/>";
    joint += "<axis xyz=" + format_triple(random.gaussian()) + "/>";
    joint += i == 3 ? "<limit lower='-0.2' upper='0.3'/>" : "<limit lower='-2' upper='2.5'/>";
    if (i == 6) joint += "<mimic joint='to_1' multiplier='-1.5' offset='0.2'/>";
    const std::size_t parent = i - 1 - random.index(std::min<std::size_t>(i, 2));
    content += make_joint(types[i - 1], std::to_string(parent), std::to_string(i), joint);
  }
  return make_urdf(content);
}

inline Robot read_random_robot(std::uint64_t seed) {
  TemporaryDirectory directory;
  directory.write_file("tetrahedron.obj", tetrahedron_obj);
  return read_robot(directory.write_file("robot.urdf", make_random_urdf(seed)));
}

}  // namespace orrery::test
