// Meshes and poses that several suites use as input.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/geometry/transform.hpp>

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace orrery::bench {

struct InputMesh {
  std::string name;  ///< Appears in the report's input column.
  Mesh mesh;
};

/// Reads the model at `path` and flattens it into one mesh. `weld` is passed to `ReadOptions::weld`.
InputMesh load_input_mesh(const std::filesystem::path& path, bool weld);

/// Loads and welds the models at `model_paths`, and normalises each to the unit sphere. If `model_paths` is
/// empty, uses one mesh of 5,000 to 7,000 triangles and one of about 100,000: from ORRERY_DATA if that is
/// set, and generated otherwise. Throws Error if a model has no triangles.
std::vector<InputMesh> load_normalized_meshes(std::span<const std::string> model_paths);

/// Returns 1,000 seeded random poses for a copy of `mesh`. In about half of them, the copy intersects `mesh`
/// at the origin. `mesh` must be normalised to the unit sphere.
std::vector<Transform> generate_half_colliding_poses(const Mesh& mesh);

}  // namespace orrery::bench
