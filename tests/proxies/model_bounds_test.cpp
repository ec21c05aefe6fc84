#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/random.hpp"
#include "support/reference_sphere.hpp"

#include <orrery/proxies.hpp>

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <assimp/Importer.hpp>

namespace orrery::test {
namespace {

/// Returns the world positions of the vertices of `part`, or of the whole model if `part` is empty.
std::vector<glm::dvec3> collect_world_points(const Model& model,
                                             std::optional<std::size_t> part = std::nullopt) {
  std::vector<glm::dvec3> points;
  for (const Instance& instance : model.instances) {
    if (part.value_or(instance.part) != instance.part) continue;
    for (const glm::vec3& position : model.meshes[instance.mesh].positions)
      points.emplace_back(instance.transform * glm::dvec4(position, 1));
  }
  return points;
}

/// Checks that `sphere` encloses `points` and is minimal, to the fit's relative tolerance of 2e-6 plus the
/// float rounding error of the positions.
void expect_minimal_sphere(const DSphere& sphere, const std::vector<glm::dvec3>& points) {
  EXPECT_TRUE(encloses(sphere, points));
  EXPECT_LE(sphere.radius, compute_minimal_radius(points) * (1 + 2e-6) + 1.2e-7 * glm::length(sphere.center));
}

/// Returns `count` instances of `mesh` with random affine transforms, which translate by up to `spread` on
/// each axis. The instances alternate between two parts.
Model make_random_instances(Random& random, const Mesh& mesh, int count, double spread) {
  Model model{{mesh}, {}, {"even", "odd"}, {}};
  for (int i = 0; i < count; ++i) {
    glm::dmat4 transform(glm::dmat3{random.in_cube(), random.in_cube(), random.in_cube()});
    transform[3] = {spread * random.in_cube(), 1};
    model.instances.push_back({0, static_cast<std::uint32_t>(i % 2), transform});
  }
  return model;
}

TEST(ModelBounds, InstancesAndPartsMatchBruteForce) {
  Random random(1);
  for (const double spread : {0.0, 1.0, 30.0, 100.0, 1e4}) {
    for (const int count : {2, 9, 400}) {
      const Model model = make_random_instances(random, make_knot(12, 4), count, spread);
      expect_minimal_sphere(enclosing_sphere(model), collect_world_points(model));
      expect_minimal_sphere(part_spheres(model).at(1), collect_world_points(model, 1));
      EXPECT_TRUE(encloses(enclosing_sphere(model, FitMethod::ritter), collect_world_points(model)));
    }
  }
  EXPECT_TRUE(enclosing_sphere(Model()).empty());
}

TEST(ModelBounds, ExactFitSkipsInteriorInstances) {
  Random random(2);
  const Model model = make_random_instances(random, make_knot(1000, 100), 50'000, 1e4);
  EXPECT_NEAR(enclosing_sphere(model).radius, 1.7e4, 400);
  EXPECT_ERROR(enclosing_sphere(model, FitMethod::box),
               "the model has at least 5000000000 instanced vertices, over the limit of 4000000000");
}

TEST(ModelBounds, RejectsInvalidIndices) {
  const Model invalid_mesh{{make_box({1, 1, 1})}, {{.mesh = 3}}, {"box"}, {}};
  EXPECT_ERROR(enclosing_sphere(invalid_mesh), "Instance::mesh must be in [0, 1), got 3");
  const Model invalid_part{{make_box({1, 1, 1})}, {{.part = 2}}, {"box"}, {}};
  EXPECT_ERROR(part_spheres(invalid_part), "Instance::part must be in [0, 1), got 2");
}

TEST(ModelBounds, EnclosesUnroundedFileCoordinates) {
  Random random(3);
  TemporaryDirectory directory;
  for (const double distance : {0.0, 30.0, 1e4, 6.4e6}) {
    std::vector<glm::dvec3> points;
    std::ostringstream text;
    for (int i = 0; i < 200; ++i) {
      const glm::dvec3 point = points.emplace_back(distance + random.direction());
      text << std::setprecision(17) << "v " << point.x << ' ' << point.y << ' ' << point.z << '\n';
    }
    const DSphere sphere = enclosing_sphere(read_model(directory.write_file("a.obj", text.str())));
    expect_minimal_sphere(sphere, points);
    EXPECT_LT(sphere.radius, 1.0001);
  }
}

TEST(ModelBounds, RealModelSpheresAreMinimal) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  // Assimp is the reference reader, except for these files, where it deviates from the glTF specification or
  // lacks an extension.
  const std::set<std::string> assimp_exclusions{"MetalRoughSpheresNoTextures",
                                                "SimpleInstancing",
                                                "Box With Spaces",
                                                "Unicode❤♻Test",
                                                "MeshoptCubeTest",
                                                "NodeVisibilityTest"};
  ASSERT_FALSE(list_data_models().empty());
  for (const std::filesystem::path& file : list_data_models()) {
    SCOPED_TRACE(file);
    const Model model = read_model(file);
    const DSphere sphere = enclosing_sphere(model);
    expect_minimal_sphere(sphere, collect_world_points(model));
    if (assimp_exclusions.contains(file.stem())) continue;

    Assimp::Importer importer;
    const aiScene* scene = importer.ReadFile(file, aiProcess_PreTransformVertices);
    ASSERT_NE(scene, nullptr) << importer.GetErrorString();
    std::vector<glm::vec3> points;
    for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
      for (const aiVector3D& vertex : std::span(mesh->mVertices, mesh->mNumVertices))
        points.emplace_back(vertex.x, vertex.y, vertex.z);
    }
    EXPECT_NEAR(compute_minimal_radius(points), sphere.radius, 1e-5 * sphere.radius);
    EXPECT_LE(find_farthest_point(sphere.center, points).second, sphere.radius * (1 + 1e-5));
  }
}

}  // namespace
}  // namespace orrery::test
