// Covers a concave mesh with spheres, checks them, and collides with them.
#include <orrery/cover.hpp>

#include <iostream>

int main() try {
  using namespace orrery;
  const std::vector<glm::vec3> boomerang{{0, 0, 0}, {1, 0, 0}, {3, 3, 0}, {3, -3, 0}};
  const std::vector<std::uint32_t> indices{0, 1, 2, 0, 3, 1};

  const Cover result = cover({boomerang, indices}, {.count = 12});
  std::cout << result.spheres.size() << " spheres, overshoot " << result.overshoot << '\n';
  std::cout << "worst gap " << check_cover({boomerang, indices}, result.spheres).worst_gap << '\n';

  const Shape shape = Shape::spheres(result.spheres);
  const bool is_hit = intersects(shape, {}, Shape::sphere(0.3), {.position = {2.5, 0, 0}});
  std::cout << "a sphere between the arms is " << (is_hit ? "hit" : "clear") << '\n';
} catch (const orrery::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
