// Loads the MJCF and URDF files of convex decompositions in MuJoCo, and simulates them.
#include <gtest/gtest.h>

#ifndef ORRERY_HAVE_MUJOCO

TEST(Mujoco, IsInstalled) { GTEST_SKIP() << "MuJoCo is not installed; ./run test installs it"; }

#else

#include "robot/urdf_fixture.hpp"
#include "support/data.hpp"

#include <orrery/assets.hpp>
#include <orrery/proxies.hpp>

#include <mujoco/mujoco.h>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <memory>
#include <numbers>

namespace orrery::test {
namespace {

/// A MuJoCo model and its state.
class Simulation {
 public:
  /// Loads `file`. If given, `edit_spec` modifies the model before it is compiled.
  explicit Simulation(const std::filesystem::path& file, const std::function<void(mjSpec*)>& edit_spec = {}) {
    std::array<char, 1000> error{};
    const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(
        mj_parseXML(file.c_str(), nullptr, error.data(), error.size()), mj_deleteSpec);
    if (!spec) throw std::runtime_error(error.data());
    if (edit_spec) edit_spec(spec.get());
    model.reset(mj_compile(spec.get(), nullptr));
    if (!model) throw std::runtime_error(mjs_getError(spec.get()));
    data.reset(mj_makeData(model.get()));
    mj_forward(model.get(), data.get());
  }

  void simulate_until(double seconds) const {
    // MuJoCo resets the time if the simulation diverges, so the steps are counted.
    const long step_count = std::lround((seconds - data->time) / model->opt.timestep);
    for (long i = 0; i < step_count; ++i) mj_step(model.get(), data.get());
  }

  [[nodiscard]] std::ptrdiff_t find_index(mjtObj type, const std::string& name) const {
    const int index = mj_name2id(model.get(), type, name.c_str());
    if (index < 0) throw std::runtime_error("the model has no element named " + name);
    return index;
  }
  [[nodiscard]] glm::dvec3 get_body_position(const std::string& name) const {
    return glm::make_vec3(data->xpos + 3 * find_index(mjOBJ_BODY, name));
  }
  [[nodiscard]] double get_body_mass(const std::string& name) const {
    return model->body_mass[find_index(mjOBJ_BODY, name)];
  }

  std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model{nullptr, mj_deleteModel};
  std::unique_ptr<mjData, decltype(&mj_deleteData)> data{nullptr, mj_deleteData};
};

/// The parameter is the extension of the written file.
// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest parameterises a fixture this way
class Mujoco : public UrdfFixture, public testing::WithParamInterface<std::string> {
 protected:
  /// Writes the decomposition of `source`, a Model or a Robot, and returns the main file's path.
  template <class Source>
  std::filesystem::path write_hulls(const Source& source, const CoverGoal& goal = {}, double density = 1000) {
    const HullModel hulls = decompose_convex(source, goal);
    std::filesystem::path file = directory.path() / ("hulls." + GetParam());
    if (GetParam() == "urdf") {
      write_files(to_urdf(source, hulls, file, density));
    } else {
      write_file(file, to_mjcf(source, hulls, density));
    }
    return file;
  }

  /// Returns a robot whose link "a" has `link_content`, and rotates on a base without geometry.
  Robot parse_pendulum(const std::string& link_content) {
    return parse_urdf(
        "<robot name='r'><link name='w'/><link name='a'>" + link_content +
        "</link><joint name='j' type='continuous'><parent link='w'/><child link='a'/></joint></robot>");
  }
};

constexpr std::uint32_t cup_sides = 24;
constexpr double cup_outer_radius = 0.04;
constexpr double cup_inner_radius = 0.036;
constexpr double cup_height = 0.1;
constexpr double cup_floor_height = 0.005;

/// Returns a cup that stands on z = 0.
Model make_cup() {
  const std::array<glm::dvec2, 6> profile{{{0, 0},
                                           {cup_outer_radius, 0},
                                           {cup_outer_radius, cup_height},
                                           {cup_inner_radius, cup_height},
                                           {cup_inner_radius, cup_floor_height},
                                           {0, cup_floor_height}}};
  Mesh mesh;
  for (std::uint32_t ring = 0; ring < profile.size(); ++ring) {
    for (std::uint32_t side = 0; side < cup_sides; ++side) {
      const double angle = 2 * std::numbers::pi * side / cup_sides;
      mesh.positions.emplace_back(profile[ring].x * std::cos(angle), profile[ring].x * std::sin(angle),
                                  profile[ring].y);
      if (ring == 0) continue;
      const std::uint32_t vertex = ring * cup_sides + side;
      const std::uint32_t next_vertex = ring * cup_sides + (side + 1) % cup_sides;
      mesh.triangles.emplace_back(vertex - cup_sides, next_vertex - cup_sides, next_vertex);
      mesh.triangles.emplace_back(vertex - cup_sides, next_vertex, vertex);
    }
  }
  return {{mesh}, {{}}, {"cup"}, {}};
}

double compute_cup_volume() {
  const double unit_polygon_area = cup_sides * std::sin(2 * std::numbers::pi / cup_sides) / 2;
  return unit_polygon_area * (cup_outer_radius * cup_outer_radius * cup_height -
                              cup_inner_radius * cup_inner_radius * (cup_height - cup_floor_height));
}

TEST_P(Mujoco, CupHasMeshMassAndContainsBall) {
  constexpr double ball_radius = 0.025;
  constexpr double density = 2400;
  const bool is_urdf = GetParam() == "urdf";
  const char* cup_name = is_urdf ? "base_link" : "model";
  const Simulation simulation(write_hulls(make_cup(), {}, density), [&](mjSpec* spec) {
    if (is_urdf) mjs_addFreeJoint(mjs_findBody(spec, cup_name));
    mjsBody* world = mjs_findBody(spec, "world");
    mjsGeom* floor = mjs_addGeom(world, nullptr);
    floor->type = mjGEOM_PLANE;
    std::ranges::fill(floor->size, 1);
    mjsBody* ball = mjs_addBody(world, nullptr);
    mjs_setName(ball->element, "ball");
    ball->pos[0] = 0.005;
    ball->pos[2] = 0.13;
    mjs_addFreeJoint(ball);
    mjs_addGeom(ball, nullptr)->size[0] = ball_radius;
    // The default contacts are so soft that the ball would sink through a 5 mm floor.
    spec->option.timestep = 0.0005;
    spec->option.enableflags |= mjENBL_OVERRIDE;
    spec->option.o_solref[0] = 0.002;
  });
  EXPECT_NEAR(simulation.get_body_mass(cup_name), density * compute_cup_volume(), 1e-6);
  simulation.simulate_until(0.5);
  const glm::dvec3 cup_position = simulation.get_body_position(cup_name);
  const glm::dvec3 ball_offset = simulation.get_body_position("ball") - cup_position;
  EXPECT_NEAR(cup_position.z, 0, 5e-4);
  EXPECT_NEAR(ball_offset.z, cup_floor_height + ball_radius, 0.002);
  EXPECT_LT(glm::length(glm::dvec2(ball_offset)), cup_inner_radius - ball_radius + 5e-4);
}

TEST_P(Mujoco, YUpModelIsUpright) {
  // A 1 x 4 x 2 m post, centred at (3, 2, 5) with +Y up, and so at (3, -5, 2) with +Z up.
  const Model post{{make_box({1, 4, 2})}, {{0, 0, glm::translate(glm::dmat4(1), {3, 2, 5})}}, {"post"}, {}};
  const Model model = read_model(directory.write_file("post.glb", to_glb(decompose_convex(post))));
  const Simulation simulation(write_hulls(model), [&](mjSpec* spec) {
    if (GetParam() == "urdf") mjs_addFreeJoint(mjs_findBody(spec, "base_link"));
  });
  const glm::dvec3 expected_center(3, -5, 2);
  EXPECT_LT(glm::distance(glm::make_vec3(simulation.data->xipos + 3), expected_center), 0.01);
  EXPECT_LT(glm::distance(glm::make_vec3(simulation.data->geom_xpos), expected_center), 0.01);
  // MuJoCo's matrices are row-major, so column 2 has the z component of each principal axis.
  const glm::dvec3 axis_z = glm::make_mat3(simulation.data->ximat + 9)[2];
  const double moment_about_z = glm::dot(axis_z * axis_z, glm::make_vec3(simulation.model->body_inertia + 3));
  EXPECT_NEAR(moment_about_z / simulation.model->body_mass[1], (1.0 + 4.0) / 12, 0.01);
}

TEST_P(Mujoco, LinkWithoutInertialKeepsItsMass) {
  const Simulation box(write_hulls(parse_pendulum(make_collision("box size='.1 .1 .3'"))));
  EXPECT_NEAR(mj_getTotalmass(box.model.get()), 3, 1e-9);

  // One hull fills the cup, but must not add to its mass.
  const Mesh cup = make_cup().meshes[0];
  std::ostringstream obj;
  obj.precision(9);
  for (const glm::vec3& p : cup.positions) obj << "v " << p.x << ' ' << p.y << ' ' << p.z << '\n';
  for (const glm::uvec3& t : cup.triangles)
    obj << "f " << t.x + 1 << ' ' << t.y + 1 << ' ' << t.z + 1 << '\n';
  directory.write_file("cup.obj", obj.str());
  const Simulation mesh(write_hulls(parse_pendulum(make_collision("mesh filename='cup.obj'")), {.count = 1}));
  EXPECT_NEAR(mj_getTotalmass(mesh.model.get()), 1000 * compute_cup_volume(), 1e-6);
}

// MuJoCo's own URDF importer is the reference for the conversion to MJCF. It ignores the rotation of
// an inertial, so the inertials here have none.
TEST_P(Mujoco, DynamicsMatchOriginalUrdf) {
  const std::string inertial = R"(<inertial><origin xyz="0.1 0.2 0"/><mass value="2"/>
    <inertia ixx="0.3" iyy="0.4" izz="0.5" ixy="0.01" ixz="0.02" iyz="0.03"/></inertial>)";
  const Robot robot =
      parse_urdf("<robot name='r'><link name='world'/><link name='&lt;a &amp; &quot;b&quot;>'>" + inertial +
                 "</link><link name='b'>" +
                 make_collision("cylinder radius='0.1' length='0.5'", "xyz='0 1 0' rpy='1 2 3'") +
                 make_collision("sphere radius='0.1'") + "</link><link name='c'>" + inertial + R"(</link>
    <joint name="hinge" type="revolute"><parent link="world"/><child link="&lt;a &amp; &quot;b&quot;>"/>
      <origin xyz="1 2 3" rpy="0.5 -1 2"/><axis xyz="0 0.6 0.8"/><dynamics damping="0.5" friction="0.1"/>
      <limit lower="-0.1" upper="0.2" effort="100" velocity="1"/></joint>
    <joint name="slide" type="prismatic"><parent link="&lt;a &amp; &quot;b&quot;>"/><child link="b"/>
      <origin rpy="1 1 0"/><limit lower="-0.3" upper="0.1" effort="100" velocity="1"/></joint>
    <joint name="wheel" type="continuous"><parent link="b"/><child link="c"/><axis xyz="0 1 0"/></joint></robot>)");
  const Simulation expected(robot.file);
  const Simulation actual(write_hulls(robot, {.count = 1}));
  expected.simulate_until(1);
  actual.simulate_until(1);
  ASSERT_EQ(actual.model->nq, 3);
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(actual.data->qpos[i], expected.data->qpos[i], 1e-4) << i;
  EXPECT_EQ(actual.model->jnt_actfrcrange[1], 100);
  for (int i = 0; i < 6; ++i)
    EXPECT_EQ(actual.model->jnt_actfrcrange[i], expected.model->jnt_actfrcrange[i]) << i;
}

using Mjcf = UrdfFixture;

TEST_F(Mjcf, LoadsBodyWithTinyInertia) {
  for (const double scale : {1e-1, 3e-2, 1e-2, 1e-3}) {
    Model cup = make_cup();
    cup.instances[0].transform = glm::scale(glm::dmat4(1), glm::dvec3(scale));
    const Simulation simulation(
        directory.write_file("cup.xml", to_mjcf(cup, decompose_convex(cup, {.count = 3}))));
    EXPECT_NEAR(simulation.get_body_mass("model") / (1000 * std::pow(scale, 3) * compute_cup_volume()), 1,
                1e-4);
  }
}

TEST_F(Mjcf, ConvertsEveryJointType) {
  std::ostringstream urdf;
  urdf << "<robot name='r'><link name='world'/>";
  std::string parent = "world";
  int joint_index = 0;
  for (const std::string_view type : {"floating", "planar", "continuous", "prismatic", "floating"}) {
    const std::string child = std::to_string(joint_index++);
    urdf << "<link name='" << child << "'>" << make_collision("capsule radius='0.1' length='1'") << "</link>";
    urdf << "<joint name='" << child << "' type='" << type << "'><origin xyz='1 0 0'/><axis xyz='0 0 1'/>";
    if (type == "prismatic") urdf << "<mimic joint='" << parent << "' multiplier='2' offset='0.1'/>";
    urdf << "<parent link='" << parent << "'/><child link='" << child << "'/></joint>";
    parent = child;
  }
  const Robot robot = parse_urdf(urdf.str() + "</robot>");
  const Simulation simulation(
      directory.write_file("r.xml", to_mjcf(robot, decompose_convex(robot, {.count = 1}))));
  EXPECT_EQ(simulation.model->nv, 6 + 3 + 1 + 1 + 6);
  simulation.simulate_until(0.3);
  constexpr int hinge_index = 7 + 3;
  const mjtNum* positions = simulation.data->qpos;
  EXPECT_NEAR(positions[hinge_index + 1], 2 * positions[hinge_index] + 0.1, 1e-3);
}

TEST_P(Mujoco, Ur5FirstJointRotates) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const Robot robot = read_robot(get_data_directory() /
                                 "robots/example-robot-data/robots/ur_description/urdf/ur5_robot.urdf");
  const Simulation simulation(write_hulls(robot, {.count = 3}),
                              [](mjSpec* spec) { spec->option.gravity[2] = 0; });
  // The sum of the moving links' masses in the URDF.
  EXPECT_NEAR(simulation.model->body_subtreemass[simulation.find_index(mjOBJ_BODY, "shoulder_link")], 16.9939,
              1e-6);
  // Without contacts or gravity, the joint keeps most of its initial speed of 1 rad/s.
  simulation.data->qvel[0] = 1;
  simulation.simulate_until(0.2);
  EXPECT_NEAR(simulation.data->qpos[0], 0.2, 0.01);
}

TEST_P(Mujoco, SpheresKeepMassOfOriginalGeometry) {
  directory.write_file("tetrahedron.obj", tetrahedron_obj);
  const std::string box = make_collision("box size='.1 .1 .3'");
  const std::string cylinder =
      make_collision("cylinder radius='.05' length='.4'", "xyz='.1 0 0' rpy='1 2 3'");
  const std::string mesh = make_collision("mesh filename='tetrahedron.obj' scale='1e-3 1e-3 1e-3'");
  const std::string all_shapes = box + cylinder + mesh + make_collision("sphere radius='.1'");
  for (const std::string& collisions : {box, mesh, all_shapes}) {
    const Robot robot = parse_pendulum(collisions);
    const SphereModel spheres = cover(robot, {.count = 6}, {.fit = {.effort = 0}});
    const std::string text =
        GetParam() == std::string("xml") ? to_mjcf(robot, spheres) : to_urdf(robot, spheres);
    const Simulation expected(robot.file);
    const Simulation actual(directory.write_file(std::string("spheres.") + GetParam(), text));
    const double mass = mj_getTotalmass(expected.model.get());
    EXPECT_NEAR(mj_getTotalmass(actual.model.get()), mass, 1e-5 * mass);
    const std::ptrdiff_t expected_offset = 3 * (expected.model->nbody - 1L);
    const std::ptrdiff_t actual_offset = 3 * (actual.model->nbody - 1L);
    for (int i = 0; i < 3; ++i) {
      EXPECT_NEAR(actual.model->body_ipos[actual_offset + i], expected.model->body_ipos[expected_offset + i],
                  1e-6);
      EXPECT_NEAR(actual.model->body_inertia[actual_offset + i],
                  expected.model->body_inertia[expected_offset + i], 1e-6);
    }
  }
}

TEST_F(Mjcf, Ur5SpheresLetFirstJointRotate) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const Robot robot = read_robot(get_data_directory() /
                                 "robots/example-robot-data/robots/ur_description/urdf/ur5_robot.urdf");
  const SphereModel spheres = cover(robot, {.count = 40}, {.fit = {.effort = 0.02}});
  const Simulation simulation(directory.write_file("spheres.xml", to_mjcf(robot, spheres)),
                              [](mjSpec* spec) { spec->option.gravity[2] = 0; });
  simulation.data->qvel[0] = 1;
  simulation.simulate_until(0.2);
  EXPECT_NEAR(simulation.data->qpos[0], 0.2, 0.01);
}

INSTANTIATE_TEST_SUITE_P(Formats, Mujoco, testing::Values("xml", "urdf"),
                         [](const auto& parameter) { return parameter.param; });

}  // namespace
}  // namespace orrery::test

#endif
