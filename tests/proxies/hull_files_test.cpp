#include "proxies/distant_boxes.hpp"
#include "robot/urdf_fixture.hpp"
#include "support/errors.hpp"
#include "support/locale.hpp"

#include <orrery/assets.hpp>
#include <orrery/proxies.hpp>

#include <nlohmann/json.hpp>

#include <iterator>
#include <set>

namespace orrery::test {
namespace {

using testing::HasSubstr;

/// Expects the numbers that follow the first `prefix` in `text` to be `expected`.
void expect_numbers(const std::string& text, const std::string& prefix, const std::vector<double>& expected) {
  std::istringstream stream(text.substr(text.find(prefix) + prefix.size()));
  stream.imbue(std::locale::classic());
  const std::vector<double> actual(std::istream_iterator<double>(stream), {});
  EXPECT_THAT(actual, testing::Pointwise(testing::DoubleNear(1e-5), expected)) << prefix;
}

class HullFiles : public UrdfFixture {
 protected:
  HullModel parse_hulls(const std::string& text) { return read_hulls(directory.write_file("h.json", text)); }

  /// Returns a robot whose links have a mesh and no inertial. `names` must be escaped for XML.
  Robot parse_mesh_links(const std::vector<std::string>& names) {
    directory.write_file("mesh.obj", tetrahedron_obj);
    std::string urdf = "<robot name='r'>";
    for (const std::string& name : names)
      urdf += "<link name='" + name + "'>" + make_collision("mesh filename='mesh.obj'") + "</link>";
    return parse_urdf(urdf + "</robot>");
  }

  /// Returns `tetrahedron` for each link of `robot` that has geometry.
  [[nodiscard]] HullModel make_link_hulls(const Robot& robot) const {
    HullModel hulls{.robot = true};
    for (const Robot::Link& link : robot.links) {
      if (!link.empty()) hulls.groups.push_back({link.name, {tetrahedron}});
    }
    return hulls;
  }

  const ConvexHull tetrahedron{{{0, 0, 1e-20F}, {1000.1F, 0, 0}, {0, 200.3F, 0}, {0, 0, 100.7F}},
                               {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
};

TEST_F(HullFiles, JsonRoundTripsExactly) {
  const HullModel distant = decompose_convex(make_distant_boxes());
  EXPECT_EQ(parse_hulls(to_json(distant)), distant);
  EXPECT_NEAR(nlohmann::json::parse(to_json(distant))["hulls"][0]["vertices"][0][0].get<double>(), 6.4e6,
              0.1);
  const HullModel links{"r.urdf", true, {{"z\"\n", {tetrahedron, tetrahedron}}, {"a", {}}}, {}, 0.1};
  EXPECT_EQ(parse_hulls(to_json(links)), links);
}

TEST_F(HullFiles, RejectsMalformedJson) {
  const std::string json = to_json(HullModel{.groups = {{"", {tetrahedron}}}, .overshoot = 0.5});
  const std::vector<std::array<std::string, 3>> cases{
      {"\"version\":1", "\"version\":2", "h.json: the file has version 2"},
      {"orrery-hulls", "orrery-spheres", R"("format" must be "orrery-hulls")"},
      {"\"hulls\"", "\"spheres\"", R"(exactly one of "hulls" and "links")"},
      {"triangles", "faces", "'triangles' not found"},
      {"[1,2,3]", "[1,2]", "a triangle must have 3 numbers, got 2"},
      {"[1,2,3]", "[1,2,-3]", "unsigned 32-bit integers, got (1, 2, -3)"},
      {"[1,2,3]", "[1,2,4]", "hull 0: each index of a hull's triangles must be in [0, 4), got 4"},
      {"[1,2,3]", "[1,3,2]", "must form a closed surface"},
      {",[1,2,3]", "", "at least 4 vertices and 4 triangles, got 4 and 3"},
      {"[[0.0,", "[[1e39,", "a vertex must be in the range of a float"},
      {":0.5", ":-1", "overshoot must be"},
      {"}\n", "", "not a valid hull file"}};
  for (const auto& [from, to, message] : cases)
    EXPECT_ERROR(parse_hulls(replace_all(json, from, to)), message);
  EXPECT_ERROR(parse_hulls(std::string(1000, '[')), "nests");
}

TEST_F(HullFiles, ObjAndGlbHaveOnePartForEachHull) {
  const HullModel hulls{.groups = {{"", {tetrahedron, tetrahedron}}}, .origin = {6.4e6, 0, 0}};
  for (const auto& file :
       {directory.write_file("h.obj", to_obj(hulls)), directory.write_file("h.glb", to_glb(hulls))}) {
    const Model model = read_model(file);
    EXPECT_THAT(model.parts, testing::ElementsAre("hull_0", "hull_1"));
    const Mesh mesh = flatten(model, hulls.origin);
    ASSERT_EQ(mesh.triangles.size(), 8);
    for (int i = 0; i < 3; ++i)
      EXPECT_LT(glm::distance(mesh.positions[mesh.triangles[7][i]], tetrahedron.vertices[1 + i]), 1e-4);
  }
}

TEST_F(HullFiles, ObjAndGlbPoseRobotLinks) {
  const Robot robot = parse_urdf(arm_urdf);
  const HullModel hulls = make_link_hulls(robot);
  for (const auto& file : {directory.write_file("h.obj", to_obj(robot, hulls)),
                           directory.write_file("h.glb", to_glb(robot, hulls))})
    EXPECT_EQ(flatten(read_model(file)).positions.at(0), glm::vec3(0, 0, 1));
  EXPECT_ERROR(to_obj(hulls), "HullModel::robot must be false");
}

TEST_F(HullFiles, UrdfChangesOnlyCollisionsOfMeshLinks) {
  const Robot primitives = parse_urdf(arm_urdf);
  const std::vector<OutputFile> unchanged =
      to_urdf(primitives, make_link_hulls(primitives), directory.path() / "h.urdf");
  ASSERT_EQ(unchanged.size(), 1);
  EXPECT_EQ(unchanged[0].bytes, arm_urdf);

  directory.write_file("mesh.obj", tetrahedron_obj);
  const std::string input = replace_all(arm_urdf, R"(box size="0.2 0.2 1e-2")", "mesh filename='mesh.obj'");
  const Robot robot = parse_urdf(input);
  const std::vector<OutputFile> files = to_urdf(robot, make_link_hulls(robot), directory.path() / "h.urdf");
  write_files(files);
  EXPECT_THAT(files[0].bytes, testing::StartsWith(input.substr(0, input.find("<collision name"))));
  EXPECT_THAT(files[0].bytes, testing::EndsWith(input.substr(input.find("</link>"))));
  EXPECT_EQ(files.at(1).path, directory.path() / "h_no_0.obj");
  EXPECT_EQ(read_robot(files[0].path).links.at(1).mesh.positions, tetrahedron.vertices);
}

TEST_F(HullFiles, UrdfCoversVisualPrimitivesWithHulls) {
  const Robot robot =
      parse_urdf(make_single_link_urdf(make_collision("sphere radius='1'") +
                                       "<visual><geometry><box size='1 2 3'/></geometry></visual>"),
                 {.visual = true});
  EXPECT_EQ(to_urdf(robot, make_link_hulls(robot), "h.urdf").size(), 2);
}

TEST_F(HullFiles, NamesAreEscapedAndFileNamesAreUnique) {
  const Robot robot =
      parse_mesh_links({"../a/b", "..\\A:B", "&quot;&lt;&#10;v 1 # \\", "手", std::string(300, 'x')});
  const HullModel hulls = make_link_hulls(robot);
  std::set<std::filesystem::path> paths;
  for (const char* name : {"杯.urdf", "椅.urdf"}) {
    const std::vector<OutputFile> files = to_urdf(robot, hulls, directory.path() / name);
    write_files(files);
    for (const OutputFile& file : files) {
      EXPECT_EQ(file.path.parent_path(), directory.path());
      EXPECT_TRUE(paths.insert(file.path).second) << file.path;
    }
    EXPECT_EQ(read_robot(files[0].path).mesh_files.size(), 5);
  }
  EXPECT_EQ(read_model(directory.write_file("h.obj", to_obj(robot, hulls))).vertex_count(), 5 * 4);
  EXPECT_THAT(to_mjcf(robot, hulls), HasSubstr(R"(<body name="&#34;&#60;&#10;v 1 # \">)"));
}

TEST_F(HullFiles, InertialIsThatOfMeshInAnyLocale) {
  // A 1 x 2 x 4 box of 12 kg centred at (2, 3, 5), inside a much larger hull.
  const Model box{{make_box({1, 2, 4})}, {{0, 0, glm::translate(glm::dmat4(1), {2, 3, 5})}}, {"box"}, {}};
  HullModel hulls{.groups = {{"", {tetrahedron}}}};
  for (glm::vec3& vertex : hulls.groups[0].hulls[0].vertices) vertex /= 8;
  const ScopedDecimalComma decimal_comma;
  const std::string mjcf = to_mjcf(box, hulls, 1.5);
  EXPECT_FALSE(mjcf.contains(','));
  expect_numbers(mjcf, "<inertial pos=\"", {2, 3, 5});
  expect_numbers(mjcf, " mass=\"", {12});
  expect_numbers(mjcf, "fullinertia=\"", {20, 17, 5, 0, 0, 0});
}

TEST_F(HullFiles, MjcfRotatesInertiaIntoLinkFrame) {
  // A yaw of 45 degrees moves the axis of the smallest moment to (1, 1, 0).
  const Robot robot =
      parse_urdf(make_single_link_urdf(make_collision("sphere radius='1'") +
                                       "<inertial><origin rpy='0 0 0.785398163'/><mass value='1'/><inertia "
                                       "ixx='2' iyy='4' izz='5'/></inertial>"));
  expect_numbers(to_mjcf(robot, make_link_hulls(robot)), "fullinertia=\"", {3, 3, 5, -1, 0, 0});
}

TEST_F(HullFiles, WritersRejectInvalidArguments) {
  const Robot robot = parse_urdf(arm_urdf);
  HullModel hulls = make_link_hulls(robot);
  EXPECT_ERROR(to_mjcf(robot, hulls, 0), "density must be");
  EXPECT_ERROR(to_mjcf(parse_urdf(replace_all(arm_urdf, "revolute", "screw")), hulls),
               "line 19: type must be fixed,");
  EXPECT_ERROR(to_mjcf(parse_urdf(replace_all(arm_urdf, "<limit", "<axis xyz='0 0 0'/><limit")), hulls),
               "xyz must be a unit vector");
  hulls.groups.push_back({"unknown", {tetrahedron}});
  EXPECT_ERROR(to_urdf(robot, hulls, "h.urdf"), "no link with geometry named");
  hulls.groups.resize(1);
  EXPECT_ERROR(to_mjcf(robot, hulls), "has geometry, but no hulls");
  EXPECT_ERROR(to_glb(HullModel()), "at least one hull");
}

}  // namespace
}  // namespace orrery::test
