#pragma once

#include <orrery/animation.hpp>

#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/reference_animation.hpp"

namespace orrery::test {

/// Returns the vertices of every attachment of `model`, in order, in the pose of `animator`.
inline std::vector<glm::dvec3> get_animated_vertices(const Model& model, const Animator& animator) {
  std::vector<glm::dvec3> vertices;
  for (std::uint32_t i = 0; i < model.attachments.size(); ++i) {
    const Mesh& mesh = get_attached_mesh(model, model.attachments[i]);
    std::vector<glm::vec3> positions(mesh.positions.size());
    animator.deform_positions(i, mesh, positions);
    vertices.append_range(positions);
  }
  return vertices;
}

/// Returns the largest distance between corresponding points, as a fraction of the radius of `expected`.
inline double measure_relative_error(const std::vector<glm::dvec3>& actual,
                                     const std::vector<glm::dvec3>& expected) {
  EXPECT_EQ(actual.size(), expected.size());
  double error = 0;
  for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
    const double distance = glm::distance(actual[i], expected[i]);
    if (!(distance <= error)) error = distance;
    if (std::isnan(error)) break;
  }
  return error / enclosing_sphere(expected).radius;
}

inline std::size_t count_outside(const DSphere& sphere, const std::vector<glm::dvec3>& points) {
  return std::ranges::count_if(points, [&](const glm::dvec3& point) {
    return !(glm::distance(point, sphere.center) <= sphere.radius);
  });
}

inline void seek_clip(Animator& animator, std::size_t clip, double time) {
  animator.play(clip, {.loop = false});
  animator.set_time(clip, time);
  animator.update_pose();
}

inline void blend_random_clips(Random& random, const Model& model, Animator& animator) {
  animator.stop();
  for (std::size_t i = 2 + random.index(2); i > 0; --i) {
    const std::size_t clip = random.index(model.clips.size());
    animator.blend(clip, static_cast<float>(random.uniform(0.05, 1)));
    animator.set_time(clip, random.uniform(0, 10));
  }
  animator.update_pose();
}

/// The parameter is a path in the data directory.
class RealModelTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
    model = read_model(get_data_directory() / GetParam(), {.animation = true});
    ASSERT_FALSE(model.clips.empty());
  }

  Model model;
};

inline constexpr const char* knight_file = "kits/kaykit/Knight.glb";

inline auto list_animated_models() {
  return testing::Values("gltf/InterpolationTest/InterpolationTest.glb", "gltf/SimpleSkin/SimpleSkin.gltf",
                         "gltf/AnimatedMorphCube/AnimatedMorphCube.glb", "gltf/CesiumMan/CesiumMan.glb",
                         "gltf/Fox/Fox.gltf", "gltf/BoxAnimated/BoxAnimated.glb",
                         "gltf/RiggedFigure/RiggedFigure.gltf", knight_file);
}

inline std::string get_model_name(const testing::TestParamInfo<const char*>& info) {
  return std::filesystem::path(info.param).stem().string();
}

}  // namespace orrery::test
