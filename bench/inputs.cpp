#include "inputs.hpp"

#include <orrery/assets.hpp>
#include <orrery/collision.hpp>

#include "support/data.hpp"
#include "support/random.hpp"

#include <cmath>

namespace orrery::bench {

InputMesh load_input_mesh(const std::filesystem::path& path, bool weld) {
  return {path.filename().string(), flatten(read_model(path, {.weld = weld}))};
}

std::vector<InputMesh> load_normalized_meshes(std::span<const std::string> model_paths) {
  std::vector<InputMesh> inputs;
  if (!model_paths.empty()) {
    for (const std::string& path : model_paths) inputs.push_back(load_input_mesh(path, /*weld=*/true));
  } else if (test::get_data_directory().empty()) {
    inputs = {{"small knot", make_knot(160, 16)}, {"large knot", make_knot(1024, 48)}};
  } else {
    for (const char* file_name : {"koala_low_resolution.obj", "scorpion.obj"})
      inputs.push_back(load_input_mesh(test::get_data_directory() / "meshes" / file_name, /*weld=*/true));
  }
  for (InputMesh& input : inputs) {
    if (input.mesh.triangles.empty())
      throw Error(input.name + ": this suite requires a model with triangles");
    const Sphere bounds = enclosing_sphere(input.mesh.positions);
    for (glm::vec3& position : input.mesh.positions) position = (position - bounds.center) / bounds.radius;
  }
  return inputs;
}

std::vector<Transform> generate_half_colliding_poses(const Mesh& mesh) {
  constexpr std::size_t pose_count = 1000;
  constexpr int bisection_count = 8;
  const Shape shape = Shape::mesh({mesh.positions, mesh.triangles});
  std::vector<Transform> poses(pose_count);
  // Bisects on the maximum distance from the origin. Each iteration reuses the seed, so only the scale of the
  // translations changes.
  double max_distance = 2;
  for (int iteration = 0; iteration < bisection_count; ++iteration) {
    test::Random random(3);
    std::size_t colliding_count = 0;
    for (Transform& pose : poses) {
      const glm::dvec3 direction = random.direction();
      pose = {glm::vec3(direction * (max_distance * random.uniform(0.25, 1))), glm::quat(random.rotation())};
      if (intersects(shape, {}, shape, pose)) ++colliding_count;
    }
    max_distance += std::ldexp(2 * colliding_count > pose_count ? 1 : -1, -iteration);
  }
  return poses;
}

}  // namespace orrery::bench
