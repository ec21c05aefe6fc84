// Concave models as dynamic bodies, through props and scene files.
#include <orrery/engine.hpp>

#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"
#include "support/random.hpp"

#include <format>

namespace orrery::test {
namespace {

std::string to_obj_text(const TriangleSoup& mesh) {
  std::string text;
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    text += std::format("v {} {} {}\n", mesh.vertices[i].x, mesh.vertices[i].y, mesh.vertices[i].z);
    if (i % 3 == 2) text += "f -3 -2 -1\n";
  }
  return text;
}

/// Returns a table of five boxes that stands on y = 0, with its top face at y = 0.75.
TriangleSoup make_table_mesh() {
  TriangleSoup table;
  table.append(make_box_mesh({1.4, 0.04, 0.7}), {{0, 0.73, 0}});
  for (const double x : {-0.675, 0.675}) {
    for (const double z : {-0.325, 0.325}) table.append(make_box_mesh({0.05, 0.71, 0.05}), {{x, 0.355, z}});
  }
  return table;
}

/// Returns a cup that stands on y = 0. It is 95 mm high and 80 mm wide, and its wall and base are 4 mm thick.
TriangleSoup make_cup_mesh() {
  constexpr int side_count = 48;
  // Pairs of a radius and a height.
  constexpr auto profile = std::to_array<glm::dvec2>(
      {{0, 0}, {0.04, 0}, {0.04, 0.095}, {0.036, 0.095}, {0.036, 0.004}, {0, 0.004}});
  TriangleSoup cup;
  for (std::size_t ring = 0; ring + 1 < profile.size(); ++ring) {
    for (int side = 0; side < side_count; ++side) {
      for (const int quad_vertex : {0, 2, 3, 0, 3, 1}) {
        const glm::dvec2 point = profile[ring + quad_vertex / 2];
        const double angle = glm::two_pi<double>() * ((side + quad_vertex % 2) % side_count) / side_count;
        cup.vertices.emplace_back(point.x * std::cos(angle), point.y, point.x * std::sin(angle));
      }
    }
  }
  return cup;
}

class ConcaveScene : public testing::Test {
 protected:
  /// Reads a scene of a floor and the dynamic `model`, followed by `text`, which starts at line 9.
  SceneFile read_with_model(const TriangleSoup& model, const std::string& text) {
    directory.write_file("model.obj", to_obj_text(model));
    return read_scene(directory.write_file("a.toml", R"(version = 1
[[object]]
box = [20, 1, 20]
position = [0, -0.5, 0]
body = "static"
[[object]]
model = "model.obj"
body = "dynamic"
)" + text));
  }

  static Collider get_collider(const SceneFile& file, std::size_t index) {
    return file.engine.world.collider(file.objects.at(index).second.body);
  }

  /// Expects object `index` to be upright and asleep, within `tolerance` of `height`.
  static void expect_rests_at(const SceneFile& file, std::size_t index, double height, double tolerance) {
    const Body body = file.objects.at(index).second.body;
    const Transform pose = file.engine.world.pose(body);
    EXPECT_NEAR(pose.position.y, height, tolerance) << index;
    EXPECT_GT((pose.rotation * glm::dvec3(0, 1, 0)).y, std::cos(glm::radians(1.0))) << index;
    EXPECT_FALSE(file.engine.world.awake(body)) << index;
  }

  TemporaryDirectory directory;
};

TEST_F(ConcaveScene, BoxesRestOnDynamicTable) {
  SceneFile file = read_with_model(make_table_mesh(), R"(position = [0, 0.01, 0]
[[object]]
box = [0.08, 0.1, 0.08]
position = [-0.35, 0.85, -0.1]
count = [3, 1, 1]
spacing = [0.35, 1, 1]
body = "dynamic")");
  EXPECT_EQ(get_collider(file, 1).parts().size(), 5);
  EXPECT_NEAR(get_collider(file, 1).mass().volume, 1.4 * 0.04 * 0.7 + 4 * 0.05 * 0.71 * 0.05, 1e-6);
  file.engine.simulate(4);
  expect_rests_at(file, 1, 0, 1e-3);
  for (const std::size_t index : {2, 3, 4}) expect_rests_at(file, index, 0.8, 2e-3);
}

TEST_F(ConcaveScene, SphereEntersDynamicCup) {
  SceneFile file = read_with_model(make_cup_mesh(), R"(position = [0, 0.002, 0]
[[object]]
sphere = 0.0288
position = [0, 0.1425, 0]
body = "dynamic")");
  file.engine.simulate(1);
  expect_rests_at(file, 1, 0, 2e-4);
  EXPECT_NEAR(file.engine.world.pose(file.objects.at(2).second.body).position.y, 0.004 + 0.0288, 2e-3);
}

TEST_F(ConcaveScene, KeysSelectCollider) {
  const TriangleSoup table = make_table_mesh();
  const auto read_collider = [&](const char* keys) { return get_collider(read_with_model(table, keys), 1); };
  EXPECT_EQ(read_collider("collider = 'decomposition'").parts().size(), 5);
  for (const char* keys : {"collider = 'hull'", "cover = 0", "collider = 'hull'\ncover = 0"})
    EXPECT_NEAR(read_collider(keys).mass().volume, 1.4 * 0.75 * 0.7, 1e-6) << keys;
  for (const char* keys : {"cover = 2", "collider = 'spheres'\ncover = 2"})
    EXPECT_EQ(read_collider(keys).parts()[0].shape.balls().size(), 2) << keys;
  EXPECT_EQ(read_collider("collider = 'spheres'").parts()[0].shape.balls().size(), 32);

  EXPECT_ERROR(read_collider("collider = 'decomposition'\ncover = 8"),
               "line 9: collider contradicts cover = 8");
  EXPECT_ERROR(read_collider("collider = 'hull'\ncover = 8"), "line 9: collider contradicts cover = 8");
  EXPECT_ERROR(read_collider("collider = 'spheres'\ncover = 0"), "line 9: collider contradicts cover = 0");
  EXPECT_ERROR(read_collider("collider = 'hulls'"), "line 9: collider");
  for (const char* shape : {"sphere = 1\nbody = 'dynamic'", "model = 'model.obj'\nbody = 'static'"}) {
    EXPECT_THAT(read_with_model(table, std::format("[[object]]\ncollider = 'hull'\n{}", shape)).warnings,
                testing::ElementsAre(testing::HasSubstr("collider has no effect")));
  }
}

TEST_F(ConcaveScene, ScaledCopiesShareDecomposition) {
  directory.write_file("a.png", to_png({1, 1, {{}}}));
  const SceneFile file = read_with_model(make_table_mesh(), R"(scale = 2
[[object]]
model = "model.obj"
body = "dynamic"
scale = 4
[[object]]
model = "model.obj"
body = "dynamic"
scale = 6
material = {color_map = "a.png"})");
  const Collider original = get_collider(file, 1);
  for (const std::size_t index : {2, 3}) {
    const auto scale = static_cast<double>(index);
    const Collider copy = get_collider(file, index);
    EXPECT_EQ(copy.parts()[0].shape.bounds().radius, original.parts()[0].shape.bounds().radius);
    EXPECT_NEAR(copy.bounds().radius / original.bounds().radius, scale, 1e-9);
    EXPECT_NEAR(copy.mass().volume / original.mass().volume, scale * scale * scale, 1e-9);
  }
}

TEST_F(ConcaveScene, HullOverlayFollowsBody) {
  SceneFile file = read_with_model(make_table_mesh(), "position = [0, 1, 0]\nscale = 2");
  file.engine.show_hulls(true);
  file.engine.show_hulls(true);
  EXPECT_EQ(file.engine.scene.drawable_count(), 3);
  file.engine.simulate(2);
  const Pick hit = file.engine.scene.pick({{0, 2, 0}, {0, -1, 0}}).value_or(Pick());
  EXPECT_NE(hit.object, file.objects.at(1).second.object);
  EXPECT_NEAR(hit.t, 0.5, 5e-3);
  file.engine.show_hulls(false);
  EXPECT_EQ(file.engine.scene.drawable_count(), 2);
}

/// Drops `model` on a floor, in its own orientation and in a random one. Expects it to sleep with its lowest
/// vertex within 0.2% of its longest side from the floor.
void expect_rests_on_floor(const Model& model) {
  const Mesh mesh = flatten(model);
  const auto find_min_height = [&](const Transform& pose) {
    double min_height = INFINITY;
    for (const glm::vec3& position : mesh.positions) min_height = std::min(min_height, pose(position).y);
    return min_height;
  };
  glm::vec3 min_corner(INFINITY);
  glm::vec3 max_corner(-INFINITY);
  for (const glm::vec3& position : mesh.positions) {
    min_corner = glm::min(min_corner, position);
    max_corner = glm::max(max_corner, position);
  }
  const glm::vec3 extents = max_corner - min_corner;
  const double size = std::max({extents.x, extents.y, extents.z});

  const Prop prop(model);
  for (const glm::dquat& rotation : {glm::dquat(1, 0, 0, 0), Random(1).rotation()}) {
    Engine engine;
    engine.add(Prop::box({50 * size, size, 50 * size}),
               {.type = BodyType::fixed, .position = {0, -size / 2, 0}});
    const glm::dvec3 position(0, size / 4 - find_min_height({.rotation = rotation}), 0);
    const Body body = engine.add(prop, {.position = position, .rotation = rotation}).body;
    engine.simulate(30);
    EXPECT_FALSE(engine.world.awake(body));
    EXPECT_NEAR(find_min_height(engine.world.pose(body)), 0, 0.002 * size);
  }
}

TEST(ConcaveProp, OpenSheetRestsOnFloor) {
  Model tent;
  tent.meshes.push_back({{{-1, 0, -1}, {-1, 0, 1}, {0, 1, -1}, {0, 1, 1}, {1, 0, -1}, {1, 0, 1}},
                         {{0, 1, 2}, {2, 1, 3}, {2, 3, 4}, {4, 3, 5}}});
  tent.instances.emplace_back();
  expect_rests_on_floor(tent);
}

TEST(ConcaveProp, RealModelsRestOnFloor) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  for (const char* path : {"gltf/Fox/Fox.gltf", "kits/kaykit/box_large.gltf.glb",
                           "robots/vamp/panda/meshes/collision/link2.obj"}) {
    SCOPED_TRACE(path);
    expect_rests_on_floor(read_model(get_data_directory() / path));
  }
}

}  // namespace
}  // namespace orrery::test
