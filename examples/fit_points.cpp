// Fits a sphere to interleaved vertices, transforms it to world space, and tests it against a frustum and a
// ray.
#include <orrery/bounds.hpp>

#include <glm/gtc/matrix_transform.hpp>

#include <iostream>
#include <vector>

struct Vertex {
  glm::vec3 position;
  glm::vec2 uv;
};

int main() try {
  const std::vector<Vertex> vertices{{{-3, 0, 0}, {0, 0}}, {{3, 0, 0}, {1, 0}}, {{0, 1, 0}, {0.5, 1}}};
  const orrery::Sphere local = orrery::enclosing_sphere({vertices, &Vertex::position});
  std::cout << "radius " << local.radius << '\n';

  const glm::mat4 to_world = glm::scale(glm::translate(glm::mat4(1), {0, 0, -10}), {2, 1, 1});
  const orrery::Sphere world = orrery::transformed(local, to_world);

  const orrery::Frustum view = orrery::make_frustum(glm::perspective(1.0F, 1.5F, 0.1F, 100.0F));
  if (orrery::intersects(view, world)) std::cout << "visible\n";
  if (const auto t = orrery::raycast(world, orrery::Ray{{0, 0, 0}, {0, 0, -1}}))
    std::cout << "hit at " << *t << '\n';
} catch (const orrery::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
