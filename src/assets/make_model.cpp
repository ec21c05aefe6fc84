#include <orrery/assets/make_model.hpp>

#include "assets/model_builder.hpp"
#include "geometry/numeric.hpp"

namespace orrery {

using namespace detail;
using namespace detail::assets;

namespace {

template <class Position>
Model build_single_mesh_model(std::vector<Position> positions, std::vector<glm::uvec3> triangles) {
  if (positions.empty()) throw Error("a model must have at least one vertex, got 0");
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    if (const std::uint32_t index = max_component(triangles[i]); index >= positions.size())
      throw_error("triangle {}: {}", i, describe_invalid_vertex_index(index, positions.size()));
  }
  ModelBuilder builder;
  builder.add_instance(builder.add_mesh(std::move(positions), std::move(triangles)));
  return std::move(builder).finish();
}

}  // namespace

Model make_model(std::vector<glm::vec3> positions, std::vector<glm::uvec3> triangles) {
  return build_single_mesh_model(std::move(positions), std::move(triangles));
}

Model make_model(std::vector<glm::dvec3> positions, std::vector<glm::uvec3> triangles) {
  return build_single_mesh_model(std::move(positions), std::move(triangles));
}

}  // namespace orrery
