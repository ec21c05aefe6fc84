// Plays each clip of a model without a renderer, and prints the largest sphere of its frames.
#include <orrery/animation.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  const orrery::Model model = orrery::read_model(argc > 1 ? argv[1] : "knight.glb", {.animation = true});
  orrery::Animator animator{orrery::Rig(model)};
  for (std::size_t clip = 0; clip < model.clips.size(); ++clip) {
    float max_radius = 0;
    for (animator.play(clip, {.loop = false}); animator.is_playing(clip);) {
      animator.advance(1.0 / 60);
      max_radius = std::max(max_radius, animator.get_bounds().radius);
    }
    std::cout << model.clips[clip].name << ": frames up to radius " << max_radius << ", whole clip "
              << orrery::compute_clip_bounds(model, clip).radius << '\n';
  }
} catch (const orrery::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
