// A frame of collision detection: a broad phase over bounding spheres, then exact shapes.
#include <orrery/collision.hpp>

#include <iostream>
#include <vector>

struct Actor {
  const char* name;
  orrery::Shape shape;
  orrery::Transform transform;
};

int main() try {
  using namespace orrery;
  const std::vector<glm::vec3> positions{{-9, 0, -9}, {-9, 0, 9}, {9, 0, 9}, {9, 0, -9}};
  const std::vector<std::uint32_t> indices{0, 1, 2, 0, 2, 3};
  const std::vector<Actor> actors{
      {"ground", Shape::mesh({positions, indices}), {}},
      {"crate", Shape::box({1, 1, 1}), {.position = {3, 0.49, 0}}},
      {"player", Shape::capsule({0, -0.5, 0}, {0, 0.5, 0}, 0.4), {.position = {0, 2, 0}}},
  };

  BroadPhase broad_phase;
  for (const Actor& actor : actors) broad_phase.add(to_float(actor.shape.bounds(actor.transform)));

  std::vector<Contact> manifold;
  for (const auto& [first, second] : broad_phase.pairs()) {
    const Actor& a = actors[first.index];
    const Actor& b = actors[second.index];
    contacts(a.shape, a.transform, b.shape, b.transform, manifold);
    if (manifold.empty()) {
      std::cout << b.name << " is " << distance(a.shape, a.transform, b.shape, b.transform).distance
                << " from " << a.name << '\n';
    } else {
      std::cout << b.name << " penetrates " << a.name << " by " << manifold[0].depth << '\n';
    }
  }

  // The broad phase visits candidates along the ray, nearest first, and calls `raycast_shape` on each.
  const Ray ray{.origin = {3, 5, 0}, .direction = {0, -1, 0}};
  const auto raycast_shape = [&](BroadPhase::Handle handle) -> std::optional<float> {
    const std::optional<Hit> hit = raycast(actors[handle.index].shape, actors[handle.index].transform, ray);
    return hit ? std::optional<float>(hit->t) : std::nullopt;
  };
  if (const auto hit = broad_phase.raycast(ray, BroadPhase::every_layer, raycast_shape)) {
    std::cout << "ray hits " << actors[hit->handle.index].name << " at " << hit->distance << '\n';
  }
} catch (const orrery::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
