// A minimal game: the arrow keys push a ball, and the space bar makes it jump and emits an explosion.
#include <orrery/engine.hpp>

#include <iostream>

int main() try {
  using namespace orrery;
  Engine engine;
  engine.add(Prop::box({20, 1, 20}), {.type = BodyType::fixed, .position = {0, -0.5, 0}});
  engine.scene.add(Light{.direction = {1, -2, -1}});
  const Body ball =
      engine.add(Prop::ball(0.5, {.color = {0.8, 0.1, 0.1, 1}}), {.position = {0, 1, 0}, .mass = 1}).body;
  engine.run({}, [&](Window& window) {
    const Input& input = window.input();
    const glm::dvec3 position = engine.world.smooth_pose(ball).position;
    engine.world.add_force(ball,
                           {8 * input.axis(Key::left, Key::right), 0, 8 * input.axis(Key::up, Key::down)});
    if (input.pressed(Key::space)) {
      engine.world.add_impulse(ball, {0, 5, 0});
      engine.scene.sprites.add(Emitter::explosion(position));
    }
    engine.camera = look_at(position + glm::dvec3(0, 3, 8), position);
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
