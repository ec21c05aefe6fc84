// Draws a model on a floor, with a shadow, and with no display.
#include <orrery/render.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  using namespace orrery;
  if (argc != 3) throw Error("usage: render_model MODEL IMAGE.png");
  Scene scene;
  scene.add(read_prefab(argv[1]));
  const DSphere bounds = scene.bounds();
  scene.add(
      Geometry(make_box({6, 0.2, 6})), {.color = {0.3F, 0.4F, 0.3F, 1}, .roughness = 0.9F},
      {.position = bounds.center - glm::dvec3(0, bounds.radius, 0), .scale = glm::dvec3(bounds.radius)});
  scene.add(Light{.direction = {1, -2, -1}});

  const HeadlessContext context;
  Renderer renderer({.samples = 4});
  const FrameStats stats = renderer.draw(scene, frame(bounds, 4.0 / 3), {640, 480});
  write_file(argv[2], to_png(renderer.read()));
  std::cout << stats.visible << " objects drawn\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
