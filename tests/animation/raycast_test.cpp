// `Animator::raycast` agrees with a test of every deformed triangle.
#include "animation/animation_fixture.hpp"
#include "support/reference_geometry.hpp"

namespace orrery::test {
namespace {

std::vector<Triangle> get_animated_triangles(const Model& model, const Animator& animator) {
  const std::vector<glm::dvec3> vertices = get_animated_vertices(model, animator);
  std::vector<Triangle> triangles;
  for (std::size_t first = 0; const Attachment& attachment : model.attachments) {
    const Mesh& mesh = get_attached_mesh(model, attachment);
    for (const glm::uvec3& corners : mesh.triangles)
      triangles.push_back(
          {vertices[first + corners.x], vertices[first + corners.y], vertices[first + corners.z]});
    first += mesh.positions.size();
  }
  return triangles;
}

/// Casts rays near the corners of random triangles, where a cluster's sphere is tightest. Some pass outside.
void check_random_rays(Random& random, const Model& model, const Animator& animator) {
  const std::vector<Triangle> triangles = get_animated_triangles(model, animator);
  for (int i = 0; i < 60; ++i) {
    const auto& [a, b, c] = triangles[random.index(triangles.size())];
    const glm::dvec3 target = a + random.uniform(-0.01, 0.04) * (b - a) + random.uniform(0, 0.04) * (c - a);
    // Short rays reach the triangles that others hide.
    const glm::dvec3 offset = (i % 2 == 0 ? 2.0 : 0.01) * animator.get_bounds().radius * random.direction();
    const DRay ray{target - offset, 2.0 * offset, 1};
    double expected = 2;
    for (const Triangle& triangle : triangles)
      expected = std::min(expected, intersect_segment_triangle(ray.origin, ray.at(1), triangle).value_or(2));
    EXPECT_NEAR(animator.raycast(ray).value_or(JointHit{2}).t, expected, 1e-6);
  }
}

TEST(AnimatedRaycast, MatchesBruteForceAtAnyScale) {
  Random random(8);
  for (const double size : {1e-25, 1e-4, 1.0, 1e4, 1e25}) {
    Model model = make_random_animated_model(random, size);
    for (Mesh* const mesh : {model.bind_meshes.data(), model.meshes.data()}) {
      for (int i = 0; i < 40; ++i) {
        const std::size_t first = random.index(mesh->positions.size() - 2);
        mesh->triangles.emplace_back(first, first + 1, first + 2);
      }
    }
    Animator animator{Rig(model)};
    for (int frame = 0; frame < 5; ++frame) {
      blend_random_clips(random, model, animator);
      check_random_rays(random, model, animator);
    }
  }
}

using RealRaycast = RealModelTest;
INSTANTIATE_TEST_SUITE_P(, RealRaycast, list_animated_models(), get_model_name);

TEST_P(RealRaycast, MatchesBruteForce) {
  Random random(9);
  Animator animator{Rig(model)};
  for (int frame = 0; frame < 5; ++frame) {
    blend_random_clips(random, model, animator);
    check_random_rays(random, model, animator);
  }
}

TEST(AnimatedRaycast, HitsSkinThatStretchesBetweenJoints) {
  Model model;
  model.bind_meshes = {{{{0, 0, 0}, {0, 0.1, 0}, {0.1, 0, 0}}, {{0, 1, 2}}}};
  model.bind_meshes[0].joint_sets = {{{{0, 0, 0, 0}, {0, 0, 0, 0}, {1, 0, 0, 0}}, {3, {1, 0, 0, 0}}}};
  model.nodes = {{.name = "near"}, {.name = "far", .translation = {10, 0, 0}}};
  model.skins = {{.name = "skin", .joints = {0, 1}, .inverse_bind_matrices = {2, glm::dmat4(1)}}};
  model.attachments = {{.skin = 0, .is_deformable = true}};
  const JointHit hit = Animator(Rig(model)).raycast({{4, 0.01, 20}, {0, 0, -1}}).value_or(JointHit());
  EXPECT_NEAR(hit.t, 20, 1e-9);
  EXPECT_EQ(hit.node, 0);
}

TEST(AnimatedRaycast, NamesTheKnightsJoints) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const Model model = read_model(get_data_directory() / knight_file, {.animation = true});
  Animator animator{Rig(model)};
  animator.set_visible("Knight_Helmet", false);
  const auto cast = [&](const DRay& ray) -> std::string {
    const std::optional<JointHit> hit = animator.raycast(ray);
    return hit ? model.nodes[hit->node].name : "miss";
  };
  seek_clip(animator, find_clip(model.clips, "Idle"), 0);
  EXPECT_EQ(cast({{0, 1.8, 9}, {0, 0, -1}}), "head");
  EXPECT_EQ(cast({{0, 1.8, 9}, {0, 0, -1}, 2}), "miss");
  EXPECT_THAT(cast({{9, 0.03, 0.1}, {-1, 0, 0}}), testing::AnyOf("foot.l", "toes.l"));
  seek_clip(animator, find_clip(model.clips, "Lie_Idle"), 0);
  EXPECT_EQ(cast({{0, 1.8, 9}, {0, 0, -1}}), "miss");
  EXPECT_GT(animator.compute_joint_spheres().size(), 20);
}

}  // namespace
}  // namespace orrery::test
