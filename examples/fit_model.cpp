// Reads a model, and prints its sphere and those of its parts.
#include <orrery/proxies.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  const orrery::Model model = orrery::read_model(argc > 1 ? argv[1] : "hut.obj");
  std::cout << "radius " << orrery::enclosing_sphere(model).radius << '\n';

  const std::vector<orrery::DSphere> spheres = orrery::part_spheres(model);
  for (std::size_t i = 0; i < spheres.size(); ++i) {
    std::cout << model.parts[i] << ": radius " << spheres[i].radius << '\n';
  }
} catch (const orrery::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
