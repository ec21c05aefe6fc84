#include "robot/urdf_fixture.hpp"
#include "support/errors.hpp"
#include "support/meshes.hpp"
#include "support/reference_geometry.hpp"

#include <orrery/robot.hpp>

#include <sys/stat.h>

namespace orrery::test {
namespace {

using UrdfReader = UrdfFixture;

TEST_F(UrdfReader, AppliesMeshScaleBeforeOrigin) {
  directory.write_file("tetrahedron.obj", tetrahedron_obj);
  const Robot robot = parse_shape("mesh filename='tetrahedron.obj' scale='-0.001 0.001 0.001'",
                                  "xyz='1 2 3' rpy='1.5707963267948966 0 1.5707963267948966'");
  // The roll rotates y to z, and then the yaw rotates x to y.
  const std::vector<glm::vec3> expected{{1, 2, 3}, {1, 1, 3}, {1, 2, 3.2}, {1.1, 2, 3}};
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_LT(glm::distance(robot.links.at(0).mesh.positions.at(i), expected[i]), 1e-6);
  // The negative scale must not invert the faces.
  EXPECT_NEAR(sum_winding_number({1.01, 1.99, 3.01}, extract_triangles(robot.links[0].mesh)), 1, 1e-9);
}

const std::string z_up_collada =
    R"(<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset><library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="f" count="9">0 0 100 1 0 0 0 1 0</float_array><technique_common><accessor source="#f" count="3" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles count="1">
<input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)";

TEST_F(UrdfReader, ConvertsColladaUnitsButNotUpAxis) {
  directory.write_file("part.dae", z_up_collada);
  const Robot robot = parse_shape("mesh filename='part.dae'");
  EXPECT_LT(glm::distance(robot.links.at(0).mesh.positions.at(0), {0, 0, 1}), 1e-6);
}

TEST_F(UrdfReader, KeepsHiddenNodes) {
  const std::string hidden_node =
      "<node><instance_geometry url='#g'/>"
      "<extra><technique profile='FCOLLADA'><visibility>0</visibility></technique></extra></node>";
  directory.write_file("part.dae",
                       replace_all(z_up_collada, "</visual_scene>", hidden_node + "</visual_scene>"));
  EXPECT_EQ(parse_shape("mesh filename='part.dae'").links.at(0).mesh.triangles.size(), 2);
}

TEST_F(UrdfReader, RotatesGltfToZUp) {
  const std::array<float, 9> positions{0, 1, 0, 0, 0, 1, 1, 0, 0};
  directory.write_file("part.bin",
                       std::string(reinterpret_cast<const char*>(positions.data()), sizeof(positions)));
  directory.write_file("part.gltf",
                       R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "buffers": [{"uri": "part.bin", "byteLength": 36}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}]})");
  EXPECT_THAT(parse_shape("mesh filename='part.gltf' scale='2 3 4'").links.at(0).mesh.positions,
              testing::ElementsAre(glm::vec3(0, 0, 4), glm::vec3(0, -3, 0), glm::vec3(2, 0, 0)));
}

TEST_F(UrdfReader, ReadsAppearance) {
  directory.write_file("part.obj", "mtllib part.mtl\nusemtl green\n" + tetrahedron_obj);
  directory.write_file("part.mtl", "newmtl green\nKd 0 1 0\n");
  const std::string urdf = R"(<robot name='r'><link name='a'>
    <visual><geometry><box size='1 1 1'/></geometry><material name='red'/></visual>
    <visual><geometry><mesh filename='part.obj'/></geometry><material name='red'/></visual>
    <visual><geometry><mesh filename='missing.obj'/></geometry></visual>
    </link><material name='red'><color rgba='1 0 0 0.5'/></material></robot>)";
  const Robot robot = parse_urdf(urdf, {.appearance = true});
  EXPECT_TRUE(robot.links[0].empty());
  EXPECT_THAT(robot.warnings, testing::ElementsAre(testing::HasSubstr("missing.obj")));
  const Model model = posed_model(robot, std::array{Transform{{1, 2, 3}}});
  ASSERT_EQ(model.instances.size(), 2);
  EXPECT_EQ(model.instances[0].transform[3], glm::dvec4(1, 2, 3, 1));
  const auto get_color = [&](int instance) {
    return model.materials.at(model.instances[instance].material.value_or(~0U)).color;
  };
  EXPECT_LT(glm::distance(get_color(0), glm::vec4(1, 0, 0, 0.5)), 1e-6);
  EXPECT_LT(glm::distance(get_color(1), glm::vec4(0, 1, 0, 1)), 1e-6);
}

TEST_F(UrdfReader, ReportsProgressAndCancelsAtEveryReport) {
  directory.write_file("part.obj", tetrahedron_obj);
  // The file is read once for the two collision elements, and once with its materials.
  const std::string collision = make_collision("mesh filename='part.obj'");
  const std::string urdf = make_single_link_urdf(
      collision + collision + "<visual><geometry><mesh filename='part.obj'/></geometry></visual>");
  std::vector<double> fractions;
  std::size_t max_report_count = 100;
  const RobotOptions options{.appearance = true, .progress = [&](double fraction) {
                               fractions.push_back(fraction);
                               return fractions.size() < max_report_count;
                             }};
  parse_urdf(urdf, options);
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_THAT(fractions, testing::IsSupersetOf({0.0, 0.475, 1.0}));
  for (max_report_count = fractions.size(); max_report_count > 0; --max_report_count) {
    fractions.clear();
    EXPECT_THROW(parse_urdf(urdf, options), Cancelled);
    EXPECT_EQ(fractions.size(), max_report_count);
  }
}

TEST_F(UrdfReader, VisualFallbackAppliesOnlyWithoutCollisionGeometry) {
  const std::string visual = "<visual><geometry><sphere radius='2'/></geometry></visual>";
  const Robot robot = parse_urdf("<robot><link name='a'>" + visual + make_collision("sphere radius='1'") +
                                     "</link><link name='b'>" + visual + "</link></robot>",
                                 {.visual_fallback = true});
  EXPECT_EQ(robot.links.at(0).spheres.at(0).radius, 1);
  EXPECT_EQ(robot.links.at(1).spheres.at(0).radius, 2);
}

TEST_F(UrdfReader, QuaternionOrigin) {
  const std::string version_1_0 =
      make_single_link_urdf(make_collision("box size='2 4 6'", "quat_xyzw='0 0 0.7071 0.7071'"));
  const std::string version_1_1 = replace_all(version_1_0, "'r'", "'r' version='1.1'");
  EXPECT_LT(glm::distance(parse_urdf(version_1_1).links.at(0).mesh.positions.back(), {-2, 1, 3}), 1e-6);
  EXPECT_ERROR(parse_urdf(version_1_0), "version=\"1.1\"");
  EXPECT_ERROR(parse_urdf(replace_all(version_1_1, "<origin", "<origin rpy='0 0 0'")), "not both");
  EXPECT_ERROR(parse_urdf(replace_all(version_1_1, "0.7071", "0")),
               "quat_xyzw must be a unit quaternion, got \"0 0 0 0\"");
}

TEST_F(UrdfReader, EnforcesTriangleLimitBeforeCopying) {
  std::string large_obj = tetrahedron_obj;
  for (int i = 0; i < 30'000; ++i) large_obj += "v 0 0 0\n";
  directory.write_file("large.obj", large_obj);
  std::string collisions;
  for (int i = 0; i < 100'000; ++i) collisions += make_collision("mesh filename='large.obj'");
  EXPECT_ERROR(parse_urdf(make_single_link_urdf(collisions)), "exceeds the limit of 20000000 triangles");
}

TEST_F(UrdfReader, RejectsMalformedDocuments) {
  EXPECT_ERROR(parse_urdf(arm_urdf.substr(0, 400)), "not valid XML");
  EXPECT_ERROR(parse_urdf("<sdf/>"), "no <robot>");
  EXPECT_ERROR(parse_urdf("<robot>\n<xacro:arm/></robot>"),
               "robot.urdf: line 2: the file is unexpanded xacro");
  EXPECT_ERROR(parse_shape("sphere radius='${r}'"), "xacro");
}

TEST_F(UrdfReader, RejectsInvalidShapes) {
  EXPECT_ERROR(parse_shape("box size='1,5 2 3'"),
               "size must be 3 finite numbers separated by spaces, got \"1,5 2 3\"");
  EXPECT_ERROR(parse_shape("box size='1 2 3 4'"),
               "size must be 3 finite numbers separated by spaces, got \"1 2 3 4\"");
  EXPECT_ERROR(parse_shape("sphere radius='-1'"), "radius must be in [0, 1e+30] m, got \"-1\"");
  EXPECT_ERROR(parse_shape("cylinder radius='1'"), "<cylinder> requires the attribute \"length\"");
  EXPECT_ERROR(parse_shape("cone"), "<cone> is not a URDF shape");
  EXPECT_ERROR(parse_urdf(make_single_link_urdf("<collision/>")), "<collision> requires a <geometry>");
}

TEST_F(UrdfReader, WarnsAboutMissingLimit) {
  EXPECT_THAT(parse_urdf(arm_urdf).warnings, testing::IsEmpty());
  const std::string unlimited = replace_all(arm_urdf, "<limit", "<unknown");
  for (const char* type : {"revolute", "prismatic"}) {
    EXPECT_THAT(parse_urdf(replace_all(unlimited, "revolute", type)).warnings,
                testing::ElementsAre(testing::HasSubstr("the joint \"1\" has no <limit>")));
  }
  EXPECT_THAT(parse_urdf(replace_all(unlimited, "revolute", "continuous")).warnings, testing::IsEmpty());
}

TEST_F(UrdfReader, RejectsFifoAsMesh) {
  ASSERT_EQ(mkfifo((directory.path() / "pipe.obj").c_str(), 0600), 0);
  EXPECT_ERROR(parse_shape("mesh filename='pipe.obj'"), "cannot find the mesh");
}

TEST_F(UrdfReader, RejectsInvalidKinematicTree) {
  EXPECT_ERROR(parse_urdf(replace_all(arm_urdf, "name=\"mount\"", "name=\"1\"")),
               "two joints are named \"1\"");
  EXPECT_ERROR(parse_urdf(replace_all(arm_urdf, "name=\"world\"", "name=\"no\"")),
               "two links are named \"no\"");
  EXPECT_ERROR(parse_urdf(replace_all(arm_urdf, "<parent link=\"world\"", "<parent link=\"no\"")),
               "the joints form a cycle");
}

}  // namespace
}  // namespace orrery::test
