// URDF text and a fixture that the tests of the robot and proxies layers share.
#pragma once

#include "support/files.hpp"

#include <orrery/robot.hpp>

namespace orrery::test {

/// A tetrahedron with outward faces, and edges of 1000, 200 and 100 along x, y and z.
inline const std::string tetrahedron_obj =
    "v 0 0 0\nv 1000 0 0\nv 0 200 0\nv 0 0 100\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// Three links: one without geometry, one with a cylinder and a box, and one with a sphere. The names need
/// escaping in XML or YAML, and some text resembles a link's collision element without being one.
inline const std::string arm_urdf = R"(<?xml version="1.0"?>
<!-- <collision> in a comment -->
<robot name='arm'   extra = "kept">
  <link name="world"/>
  <link name="no">
    <visual><geometry><mesh filename="missing.dae"/></geometry></visual>
    <collision name="a > b">
      <origin xyz="0 0 0.1" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.05" length="0.4"/></geometry>
      <!-- </collision> -->
    </collision>
    <inertial><mass value="1"/><inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/></inertial>
    <collision><geometry><box size="0.2 0.2 1e-2"/></geometry></collision>
  </link>
  <link name="tip: &quot;&lt;1&gt;&quot;">
    <collision><origin xyz="0.00001 0 0.3"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
  <joint name="mount" type="fixed"><parent link="world"/><child link="no"/><origin xyz="0 0 1"/></joint>
  <joint name="1" type="revolute"><parent link="no"/><child link="tip: &quot;&lt;1&gt;&quot;"/>
    <limit lower="0.5" upper="1" effort="1" velocity="1"/></joint>
  <gazebo reference="no"><collision><mu>1</mu></collision></gazebo>
</robot>
)";

/// Returns a `<collision>` element. `shape` is the shape's tag and attributes, such as "box size='1 2 3'".
inline std::string make_collision(const std::string& shape, const std::string& origin_attributes = "") {
  return "<collision><origin " + origin_attributes + "/><geometry><" + shape + "/></geometry></collision>";
}

/// Returns a URDF whose only link, "a", is on line 2 and contains `link_content`.
inline std::string make_single_link_urdf(const std::string& link_content) {
  return "<robot name='r'>\n<link name='a'>" + link_content + "</link></robot>";
}

class UrdfFixture : public testing::Test {
 protected:
  /// Writes `urdf` to robot.urdf in `directory`, and reads it.
  Robot parse_urdf(const std::string& urdf, const RobotOptions& options = {}) {
    return read_robot(directory.write_file("robot.urdf", urdf), options);
  }

  /// Reads a URDF with one link that has one collision element, from the arguments of `make_collision`.
  Robot parse_shape(const std::string& shape, const std::string& origin_attributes = "") {
    return parse_urdf(make_single_link_urdf(make_collision(shape, origin_attributes)));
  }

  TemporaryDirectory directory;
};

}  // namespace orrery::test
