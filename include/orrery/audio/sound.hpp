// Decoded audio samples.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace orrery {

namespace detail::audio {
class Mixer;
}  // namespace detail::audio

/// A mono or stereo recording in memory. It is immutable, and copies share their samples.
class Sound {
 public:
  /// The maximum number of samples over all channels: 23 minutes of stereo at 48 kHz, in 512 MiB.
  static constexpr std::size_t max_sample_count = std::size_t{1} << 27;
  /// The sample rate of generated sounds and of the loopback output by default, in Hz.
  static constexpr int default_sample_rate = 48'000;

  /// Creates a sound from `samples`, whose full scale is [-1, 1]. Stereo samples alternate, left first.
  ///
  /// Throws Error unless `sample_rate` is in [1000, 384000] Hz, `channel_count` is 1 or 2, and `samples` has
  /// from 1 to `max_sample_count` elements, the same number for each channel, all in [-1000, 1000].
  explicit Sound(std::vector<float> samples, int sample_rate = default_sample_rate, int channel_count = 1);

  /// Returns the interleaved samples. The span is valid while any copy of this sound exists.
  [[nodiscard]] std::span<const float> samples() const { return *samples_; }
  /// Returns the number of samples per second in each channel.
  [[nodiscard]] int sample_rate() const { return sample_rate_; }
  /// Returns 1 for mono and 2 for stereo.
  [[nodiscard]] int channel_count() const { return channel_count_; }
  /// Returns the length in seconds.
  [[nodiscard]] double duration() const {
    return static_cast<double>(samples_->size()) / (channel_count_ * sample_rate_);
  }

 private:
  friend class detail::audio::Mixer;

  std::shared_ptr<const std::vector<float>> samples_;
  int sample_rate_;
  int channel_count_;
};

/// Returns a mono sound of `duration` seconds at `sample_rate`. It calls `waveform` once for each sample, in
/// order, with the sample's time in seconds. Throws Error if `Sound`'s constructor would reject the result.
[[nodiscard]] Sound generate_sound(double duration, const std::function<double(double)>& waveform,
                                   int sample_rate = Sound::default_sample_rate);

/// Reads the WAV, Ogg (Vorbis or Opus) or FLAC `file`, whatever its extension. Throws Error, with the path
/// and the cause, if the file cannot be read or `decode_sound` rejects it.
[[nodiscard]] Sound read_sound(const std::filesystem::path& file);

/// Decodes the WAV, Ogg (Vorbis or Opus) or FLAC file contents in `bytes`. Throws Error if they have another
/// format, are malformed or truncated, or are outside the limits of `Sound`'s constructor.
[[nodiscard]] Sound decode_sound(std::string_view bytes);

}  // namespace orrery
