#include "sounds.hpp"

#include <orrery/assets/noise.hpp>

#include <numbers>

namespace orrery::game {
namespace {

constexpr int sample_rate = 22'050;
constexpr double loop_seconds = 2;

/// Returns noise in [-1, 1] whose lowest octave is at about `frequency` Hz. It repeats after `loop_seconds`.
double sample_audio_noise(double time, int frequency, int octave_count) {
  const int cells_per_second = 2 * frequency;
  const auto period = static_cast<int>(cells_per_second * loop_seconds);
  return 2 * fractal_noise({time * cells_per_second, 0, 0}, octave_count, period) - 1;
}

/// Returns a sine of `frequency` Hz that starts at time 0, and decays by `decay_rate` per second.
double sample_damped_sine(double time, double frequency, double decay_rate) {
  return time < 0 ? 0 : std::exp(-decay_rate * time) * std::sin(2 * std::numbers::pi * frequency * time);
}

double sample_rolling(double time) {
  return 0.5 * sample_audio_noise(time, 90, 3) * (1 + 0.5 * sample_audio_noise(time, 6, 1));
}

double sample_fire(double time) {
  const double crackle_envelope = std::pow(std::max(sample_audio_noise(time, 40, 1), 0.0), 16);
  return 0.15 * sample_audio_noise(time, 60, 3) + 0.5 * crackle_envelope * sample_audio_noise(time, 3000, 1);
}

double sample_impact(double time) {
  return 0.5 * sample_damped_sine(time, 170, 35) + 0.3 * sample_damped_sine(time, 410, 50) +
         0.2 * std::exp(-120 * time) * sample_audio_noise(time, 1500, 2);
}

double sample_explosion(double time) {
  return std::tanh(3 * std::exp(-4 * time) * sample_audio_noise(time, 45, 4) +
                   std::exp(-12 * time) * sample_audio_noise(time, 700, 3));
}

double sample_fanfare(double time) {
  constexpr double note_seconds = 0.12;
  double sample = 0;
  for (const double frequency : {523.25, 659.26, 783.99, 1046.5}) {
    sample +=
        0.25 * sample_damped_sine(time, frequency, 4) + 0.08 * sample_damped_sine(time, 2 * frequency, 7);
    time -= note_seconds;
  }
  return sample;
}

}  // namespace

GameSounds::GameSounds()
    : rolling(generate_sound(loop_seconds, sample_rolling, sample_rate)),
      fire(generate_sound(loop_seconds, sample_fire, sample_rate)),
      impact(generate_sound(0.2, sample_impact, sample_rate)),
      explosion(generate_sound(1.8, sample_explosion, sample_rate)),
      fanfare(generate_sound(2, sample_fanfare, sample_rate)) {}

}  // namespace orrery::game
