#include <orrery/audio/sound.hpp>

#include "audio/validate.hpp"

#include <algorithm>

namespace orrery {

using namespace detail;
using namespace detail::audio;

Sound::Sound(std::vector<float> samples, int sample_rate, int channel_count)
    : sample_rate_(sample_rate), channel_count_(channel_count) {
  validate_format(sample_rate, channel_count);
  validate_range("the sample count", samples.size(), Interval::closed(1, max_sample_count));
  if (samples.size() % channel_count != 0)
    throw_invalid_argument("the sample count of a stereo sound", "even", samples.size());
  // Float files can exceed full scale. A NaN or an overflow would persist in the mixer's filters.
  const auto invalid =
      std::ranges::find_if(samples, [](float sample) { return !(std::abs(sample) <= 1000); });
  if (invalid != samples.end())
    throw_error("samples[{}] must be in [-1000, 1000], got {}", invalid - samples.begin(), *invalid);
  samples_ = std::make_shared<const std::vector<float>>(std::move(samples));
}

Sound generate_sound(double duration, const std::function<double(double)>& waveform, int sample_rate) {
  if (!waveform) throw_invalid_argument("waveform", "a function", "an empty std::function");
  std::vector<float> samples(get_frame_count(duration, sample_rate, 1));
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = static_cast<float>(waveform(static_cast<double>(i) / sample_rate));
  return Sound(std::move(samples), sample_rate);
}

}  // namespace orrery
