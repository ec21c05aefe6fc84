#pragma once

#include <orrery/audio/sound.hpp>

#include "core/validate.hpp"

#include <cmath>

namespace orrery::detail::audio {

inline void validate_format(int sample_rate, int channel_count) {
  validate_range("sample_rate", sample_rate, Interval::closed(1000, 384'000), "Hz");
  if (channel_count != 1 && channel_count != 2)
    throw_invalid_argument("channel_count", "1 (mono) or 2 (stereo)", channel_count);
}

/// Returns the number of samples in `duration` seconds of one channel. Throws Error unless a Sound can have
/// that many.
inline std::size_t get_frame_count(double duration, int sample_rate, int channel_count) {
  validate_format(sample_rate, channel_count);
  const double max_duration = static_cast<double>(Sound::max_sample_count) / (sample_rate * channel_count);
  validate_range("duration", duration, Interval::closed(1.0 / sample_rate, max_duration), "s");
  return std::llround(duration * sample_rate);
}

}  // namespace orrery::detail::audio
