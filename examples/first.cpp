// Opens a window, loads a model, drops it on a floor, and draws it with a shadow.
#include <orrery/engine.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  using namespace orrery;
  Engine engine;
  engine.add(Prop::box({10, 1, 10}), {.type = BodyType::fixed, .position = {0, -0.5, 0}});
  engine.add(Prop(argc > 1 ? argv[1] : "hut.obj"), {.position = {0, 3, 0}, .rotation = {1, 0.2, 0, 0.1}});
  engine.scene.add(Light{.direction = {1, -2, -1}});
  engine.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
