// Measures the distance between two copies of a model at each precision.
#include <orrery/proxies.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  using namespace orrery;
  if (argc != 2) throw Error("usage: collide_models MODEL");
  const Model model = read_model(argv[1]);
  for (const Precision precision : {Precision::sphere, Precision::parts, Precision::spheres, Precision::hull,
                                    Precision::hulls, Precision::triangles}) {
    const Shape shape = collision_shape(model, precision);
    std::cout << distance(shape, {}, shape, {.position = {5, 0, 0}}).distance << '\n';
  }
} catch (const orrery::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
