// Measures an Audio's loopback output.
#pragma once

#include <orrery/audio.hpp>

#include <numbers>

namespace orrery::test {

inline constexpr double tone_amplitude = 0.25;

/// Returns a mono tone. It loops without a discontinuity if `duration` is a whole number of periods.
inline Sound make_tone(double duration = 0.01, double frequency = 500) {
  return generate_sound(duration, [&](double time) {
    return tone_amplitude * std::sin(2 * std::numbers::pi * frequency * time);
  });
}

/// Returns the left and right gains of a tone of `tone_amplitude`, from the root mean square of 20 ms. It
/// first skips 30 ms, in which the mixer ramps to new gains.
inline glm::dvec2 measure_gains(Audio& audio) {
  static_cast<void>(audio.render(0.03));
  const Sound mix = audio.render(0.02);
  glm::dvec2 energy(0);
  for (int i = 0; i < std::ssize(mix.samples()); ++i) energy[i % 2] += std::pow(mix.samples()[i], 2);
  return glm::sqrt(4.0 * energy / static_cast<double>(mix.samples().size())) / tone_amplitude;
}

}  // namespace orrery::test
