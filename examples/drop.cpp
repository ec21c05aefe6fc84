// Drops a concave model on a floor, with no renderer.
#include <orrery/physics.hpp>

#include <iostream>

int main() try {
  using namespace orrery;
  // A folded sheet, like a tent.
  const std::vector<glm::vec3> points{{-1, 0, -1}, {-1, 0, 1}, {0, 1, -1}, {0, 1, 1}, {1, 0, -1}, {1, 0, 1}};
  const std::vector<glm::uvec3> triangles{{0, 1, 2}, {2, 1, 3}, {2, 3, 4}, {4, 3, 5}};

  World world;
  world.add(Shape::box({20, 1, 20}), {.type = BodyType::fixed, .position = {0, -0.5, 0}});
  const Body tent = world.add(Collider::decomposing({points, triangles}), {.position = {0, 3, 0}});
  while (world.awake(tent)) {
    world.step();
    for (const Event& event : world.events()) {
      if (event.kind == Event::Kind::contact_began) std::cout << "lands with " << event.impulse << " N s\n";
    }
  }
  std::cout << "rests at height " << world.pose(tent).position.y << '\n';
} catch (const orrery::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
