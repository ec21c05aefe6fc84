#include "proxies/distant_boxes.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

#include <orrery/proxies.hpp>

namespace orrery::test {
namespace {

class SphereFiles : public testing::Test {
 protected:
  /// Writes `text` to a temporary file called `name`, and reads its spheres.
  SphereModel parse_spheres(const std::string& name, const std::string& text) {
    return read_spheres(directory.write_file(name, text));
  }

  TemporaryDirectory directory;
};

TEST_F(SphereFiles, JsonAndGlbRoundTrip) {
  const Model model = make_distant_boxes();
  const SphereModel expected = cover(model, {.count = 4}, {.separate_parts = true, .fit = {.effort = 0}});
  write_file(directory.path() / "s.json", to_json(expected));
  const SphereModel actual = read_spheres(directory.path() / "s.json");
  EXPECT_EQ(actual.spheres(), expected.spheres());
  EXPECT_EQ(actual.groups.at(1).name, "ri\"ght\n");
  EXPECT_EQ(actual.overshoot, expected.overshoot);

  // Part 0 of the GLB is the model, and each later part is a sphere.
  const std::vector<DSphere> part_bounds =
      part_spheres(read_model(directory.write_file("s.glb", to_glb(model, expected))));
  ASSERT_EQ(part_bounds.size(), 5);
  for (int i = 0; i < 4; ++i) {
    EXPECT_LT(glm::distance(part_bounds[i + 1].center, expected.spheres()[i].center), 1e-6);
    EXPECT_NEAR(part_bounds[i + 1].radius / expected.spheres()[i].radius, 1.005, 0.005);
  }
}

TEST_F(SphereFiles, ReadsVersion1AndThirdPartyFormats) {
  const std::vector<DSphere> expected{{{1, 2, 3}, 0.5}};
  const std::map<std::string, std::string> files{
      {"a.json", R"({"format":"orrery-spheres","version":1,"file":"m.obj",)"
                 R"("spheres":[{"center":[1,2,3],"radius":0.5}],"overshoot":0.1})"},
      {"b.JSON", "\xef\xbb\xbf{\"version\":1,\"links\":{\"a\":[{\"center\":[1,2,3],\"radius\":0.5}]}}\r\n"},
      {"c.yaml",
       "robot_cfg: {kinematics: {collision_sphere_buffer: 0.25, collision_spheres: {a: [{center: [1,2,3], "
       "radius: 0.25}, {center: [0,0,0], radius: -10}]}}}"},
      {"d.xrdf",
       "format: xrdf\ncollision: {geometry: g, buffer_distance: {a: 0.25}}\ngeometry: {g: {spheres: {a: "
       "[{center: [1,2,3], radius: 0.25}]}}}"}};
  for (const auto& [name, text] : files) EXPECT_EQ(parse_spheres(name, text).spheres(), expected) << name;
}

TEST_F(SphereFiles, RejectsMalformedFiles) {
  EXPECT_ERROR(parse_spheres("x.json", R"({"version":2,"spheres":[]})"),
               "x.json: the file has version 2, but only version 1 is supported");
  EXPECT_ERROR(parse_spheres("x.json", R"({"spheres":[{"center":[1,2],"radius":1}]})"),
               "a sphere's center must have 3 numbers, got 2");
  EXPECT_ERROR(parse_spheres("x.json", R"({"spheres":[{"center":[1,2,3]}]})"), "radius");
  EXPECT_ERROR(parse_spheres("x.json", std::string(100'000, '[')), "nests");
  EXPECT_ERROR(parse_spheres("x.yml", std::string(100'000, '[')), "not valid YAML");
  EXPECT_ERROR(parse_spheres("x.yml", "collision_spheres:\n a:\n - {center: [1,2,x], radius: 1}"), "line 3");
  EXPECT_ERROR(parse_spheres("x.yml", "collision_spheres: {a: [{center: [1,2,.nan], radius: 1}]}"),
               "a sphere must be finite, got center (1, 2, nan) and radius 1");
  EXPECT_ERROR(parse_spheres("x.yml", "- 1"), "no collision_spheres");
}

TEST_F(SphereFiles, JsonPreservesOrderOfManyLinks) {
  SphereModel expected{.robot = true};
  for (int i = 20'000; i > 0; --i) expected.groups.push_back({"[" + std::to_string(i), {{{i, 0, 0}, 1}}});
  EXPECT_EQ(parse_spheres("a.json", to_json(expected)).spheres(), expected.spheres());
}

TEST_F(SphereFiles, RejectsOversizedJsonBeforeParsing) {
  EXPECT_ERROR(parse_spheres("a.json", std::string(3'000'000, ',')), "exceeds the limit of 100000 spheres");
}

TEST_F(SphereFiles, OmitsEmptySpheres) {
  const SphereModel spheres{.robot = true, .groups = {{"a", {{}, {{1, 2, 3}, 4}}}}};
  EXPECT_EQ(parse_spheres("a.yml", to_curobo(spheres)).spheres().size(), 1);
  const Model box{{make_box({1, 1, 1})}, {{}}, {"box"}, {}};
  EXPECT_EQ(read_model(directory.write_file("a.glb", to_glb(box, spheres))).parts.size(), 2);
}

}  // namespace
}  // namespace orrery::test
