// Compares the mass properties of colliders with numerical integration.
#include <orrery/assets/generate.hpp>
#include <orrery/bounds.hpp>

#include "physics/physics_fixture.hpp"

namespace orrery::test {
namespace {

/// Expects the mass properties of `collider` to match a stratified Monte Carlo integral over the union of
/// `solid`, which has one or two parts.
void expect_mass_matches_samples(const Collider& collider, std::span<const Collider::Part> solid) {
  const DSphere bounds =
      merge(solid[0].shape.bounds(solid[0].at), solid.back().shape.bounds(solid.back().at));
  constexpr std::size_t grid_size = 56;
  const double cell_size = 2 * bounds.radius / grid_size;
  const double cell_volume = cell_size * cell_size * cell_size;
  const MassProperties& mass = collider.mass();

  // The moments are taken about `mass.center`, so the first moment should be zero.
  double volume = 0;
  glm::dvec3 first_moment(0);
  glm::dmat3 inertia(0);
  Random random(1);
  for (std::size_t i = 0; i < grid_size * grid_size * grid_size; ++i) {
    const glm::dvec3 sample = bounds.center + compute_lattice_position(i, grid_size, cell_size) +
                              (cell_size / 2 - bounds.radius) * y_axis + cell_size / 2 * random.in_cube();
    const auto contains_sample = [&](const Collider::Part& part) {
      return contains(part.shape, part.at, sample);
    };
    if (std::ranges::none_of(solid, contains_sample)) continue;
    const glm::dvec3 offset = sample - mass.center;
    volume += cell_volume;
    first_moment += cell_volume * offset;
    inertia += cell_volume * (glm::dmat3(glm::dot(offset, offset)) - glm::outerProduct(offset, offset));
  }
  EXPECT_NEAR(mass.volume / volume, 1, 0.02);
  EXPECT_LT(glm::length(first_moment) / volume, 0.01 * bounds.radius);
  for (int column = 0; column < 3; ++column)
    EXPECT_LT(glm::distance(mass.inertia[column], inertia[column]), 0.03 * glm::length(inertia[column]));
}

TEST(Mass, SingleShapes) {
  const std::array spheres{DSphere{{0, 0, 0}, 1}, DSphere{{1, 0.3, 0}, 0.8}, DSphere{{0, 3, 1}, 0.5}};
  for (const Shape& shape :
       {Shape::sphere({{5, 0, 0}, 2}), Shape::capsule({1, 0, 0}, {2, 2, 1}, 0.7), Shape::box({1, 2, 3}),
        make_sample_hull().translated({1e6, 0, 0}), Shape::spheres(spheres)}) {
    const Collider collider(shape);
    expect_mass_matches_samples(collider, collider.parts());
  }
}

TEST(Mass, CylinderIsExact) {
  const MassProperties mass = Collider(Shape::cylinder(2, 6).translated({1, 2, 3})).mass();
  const double expected_volume = 24 * std::numbers::pi;
  EXPECT_NEAR(mass.volume, expected_volume, 1e-12);
  EXPECT_LT(glm::distance(mass.center, glm::dvec3(1, 2, 3)), 1e-12);
  // Per unit mass, the moment is r^2 / 2 about the axis, and r^2 / 4 + length^2 / 12 about a diameter.
  const glm::dmat3 expected_inertia = expected_volume * glm::dmat3(4, 0, 0, 0, 2, 0, 0, 0, 4);
  for (int column = 0; column < 3; ++column)
    EXPECT_LT(glm::distance(mass.inertia[column], expected_inertia[column]), 1e-10);
}

TEST(Mass, Compound) {
  const std::array parts{Collider::Part{Shape::box({1, 2, 3}), {{2, 0, 0}, {1, 2, 3, 4}, 0.5}},
                         Collider::Part{Shape::sphere(1), {{-1, 0, 1}}}};
  expect_mass_matches_samples(Collider(parts), parts);
}

TEST(Mass, CoveringUsesMeshMass) {
  const Mesh knot = make_knot(96, 12);
  expect_mass_matches_samples(Collider::covering({knot.positions, knot.triangles}, 8),
                              std::array{Collider::Part{Shape::mesh({knot.positions, knot.triangles})}});
}

}  // namespace
}  // namespace orrery::test
