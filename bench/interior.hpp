#pragma once

#include "inputs.hpp"

#include <array>

namespace orrery::bench {

/// The interior spans [0, `interior_size`] along each axis, in metres. The y axis points up.
inline constexpr glm::dvec3 interior_size{32, 8, 32};

/// The parts of a building on a grid of 4 m. Each has the centre of its base at the origin.
struct InteriorKit {
  Mesh floor_tile;
  Mesh wall;
  Mesh pillar;
  Mesh stairs;
  Mesh statue;
  std::array<Mesh, 4> furniture;
};

/// Returns the KayKit models in ORRERY_DATA if that is set, and generated parts otherwise.
InteriorKit load_interior_kit();

/// Returns a closed building of two storeys from `load_interior_kit`, in which large slabs adjoin detailed
/// walls and furniture.
InputMesh assemble_interior();

}  // namespace orrery::bench
