#include "app/command.hpp"

namespace orrery::test {
namespace {

/// Returns the OBJ text of the cube [0, side]^3, translated by `x_offset`.
std::string make_cube_obj(double side, double x_offset = 0) {
  std::ostringstream text;
  text.precision(17);
  for (int i = 0; i < 8; ++i)
    text << "v " << x_offset + side * (i & 1) << ' ' << side * (i >> 1 & 1) << ' ' << side * (i >> 2) << '\n';
  return text.str() +
         "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
}

TEST_F(Command, CollideDistanceAndClosestPoints) {
  directory.write_file("cube.obj", make_cube_obj(1));
  // The quaternion is a 90-degree rotation about z, rounded to three decimals. B then spans x in [-4, -3].
  const ProcessResult result = run_orrery("collide --pose-b -3,0,0,0,0,0.707,0.707 cube.obj cube.obj --json");
  EXPECT_EQ(result.exit_status, 0);
  const Json line = result.parse_json_lines().at(0);
  EXPECT_EQ(line["colliding"], false);
  EXPECT_NEAR(line["distance"].get<double>(), 3, 1e-12);
  EXPECT_NEAR(line["closest"][0][0].get<double>(), 0, 1e-12);
  EXPECT_NEAR(line["closest"][1][0].get<double>(), -3, 1e-12);
}

TEST_F(Command, CollideDetectsContactAndContainment) {
  directory.write_file("big.obj", make_cube_obj(0.7));
  directory.write_file("small.obj", make_cube_obj(0.01));
  directory.write_file("far.obj", make_cube_obj(0.01, 6.4e6));
  for (const char* arguments :
       {"big.obj big.obj --pose-b 0.7,0.1,0", "big.obj small.obj --pose-b 0.3,0.3,0.3",
        "small.obj big.obj --pose-a 0.3,0.3,0.3", "far.obj small.obj --pose-b 6400000.0099,0,0"}) {
    const ProcessResult result = run_orrery(std::string("collide --json ") + arguments);
    EXPECT_EQ(result.exit_status, 0);
    EXPECT_EQ(result.parse_json_lines().at(0)["colliding"], true) << arguments;
    EXPECT_EQ(result.parse_json_lines().at(0)["distance"], 0);
  }
  EXPECT_NEAR(run_orrery("collide --json far.obj small.obj --pose-b 6400000.0101,0,0")
                  .parse_json_lines()
                  .at(0)["distance"]
                  .get<double>(),
              1e-4, 1e-8);
}

TEST_F(Command, CollideReportsContainmentInRoom) {
  directory.write_file("room.obj", make_cube_obj(-3));  // The negative side reverses the faces.
  directory.write_file("cube.obj", make_cube_obj(1));
  const std::string arguments = "collide room.obj cube.obj --pose-b -2,-2,-2";
  EXPECT_THAT(run_orrery(arguments).standard_output,
              testing::AllOf(HasSubstr("one is contained in the other"), HasSubstr("--interior hollow")));
  EXPECT_EQ(run_orrery(arguments + " --json").parse_json_lines().at(0)["contained"], true);
  const Json hollow = run_orrery(arguments + " --json --interior hollow").parse_json_lines().at(0);
  EXPECT_EQ(hollow["contained"], false);
  EXPECT_NEAR(hollow["distance"].get<double>(), 1, 1e-12);
  const Json crossing =
      run_orrery("collide room.obj cube.obj --pose-b -0.5,-2,-2 --json").parse_json_lines().at(0);
  EXPECT_EQ(crossing["colliding"], true);
  EXPECT_EQ(crossing["contained"], false);
}

TEST_F(Command, CoverFillsDoubleSidedCube) {
  directory.write_file(
      "cube.obj",
      make_cube_obj(1) +
          "f -7 -5 -6 -8\nf -2 -1 -3 -4\nf -4 -3 -7 -8\nf -5 -1 -2 -6\nf -6 -2 -4 -8\nf -3 -1 -5 -7\n");
  ASSERT_EQ(run_orrery("cover cube.obj --count 24 -o spheres.json").exit_status, 0);
  const Json spheres = Json::parse(read_file(directory.path() / "spheres.json"))["spheres"];
  constexpr int resolution = 9;
  for (int i = 0; i < resolution * resolution * resolution; ++i) {
    const std::array cell{i % resolution, i / resolution % resolution, i / resolution / resolution};
    EXPECT_TRUE(std::ranges::any_of(spheres, [&](const Json& sphere) {
      const auto get_offset = [&](int axis) {
        return (cell[axis] + 0.5) / resolution - sphere["center"][axis].get<double>();
      };
      return std::hypot(get_offset(0), get_offset(1), get_offset(2)) <= sphere["radius"].get<double>();
    })) << i;
  }
  const Json report = run_orrery("cover cube.obj --check spheres.json --json").parse_json_lines().at(0);
  EXPECT_THAT(report["volume_ratio"].get<double>(), testing::AllOf(testing::Gt(1), testing::Lt(3)));
}

TEST_F(Command, CollideAtEveryPrecision) {
  directory.write_file("pair.obj", "o left\n" + make_cube_obj(1) + "o right\n" + make_cube_obj(1, 9));
  directory.write_file("cube.obj", make_cube_obj(1));
  std::map<std::string, double> distances;
  for (const Json& line :
       run_orrery("collide pair.obj cube.obj --pose-b 3,0,0 --precision all --json").parse_json_lines())
    distances[line["precision"]] = line["distance"];
  EXPECT_EQ(distances.at("sphere"), 0);
  EXPECT_NEAR(distances.at("parts"), 3 - std::sqrt(3), 1e-5);
  EXPECT_NEAR(distances.at("spheres"), 1.8, 0.2);
  EXPECT_EQ(distances.at("hull"), 0);
  EXPECT_NEAR(distances.at("hulls"), 2, 1e-4);
  EXPECT_NEAR(distances.at("triangles"), 2, 1e-12);
}

TEST_F(Command, CollideRejectsInvalidInput) {
  directory.write_file("cube.obj", make_cube_obj(1));
  directory.write_file("cloud.obj", "v 0 0 0\nv 1 1 1\n");
  for (const char* pose : {"1,2", "1,2,nan", "1,2,3,0,0,0,0", "1,2,x", "1,2,3,4", "1,,0,2"}) {
    const ProcessResult result = run_orrery(std::string("collide cube.obj cube.obj --pose-a ") + pose);
    EXPECT_EQ(result.exit_status, 2) << pose;
    EXPECT_THAT(result.standard_error, HasSubstr("--pose-a: must be x,y,z or x,y,z,qx,qy,qz,qw"));
    EXPECT_THAT(result.standard_error, HasSubstr(pose));
  }
  const ProcessResult result = run_orrery("collide cube.obj cloud.obj");
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.standard_error, HasSubstr("cloud.obj: the model must have triangles"));
}

}  // namespace
}  // namespace orrery::test
