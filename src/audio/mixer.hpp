#pragma once

#include <orrery/audio/audio.hpp>

#include "audio/openal.hpp"

#include <map>

namespace orrery::detail::audio {

/// An OpenAL device and context, with the buffers of the sounds that it has played. Each call makes the
/// context current only for its duration and its thread, so the application can use OpenAL too.
class Mixer {
 public:
  /// The name of an OpenAL source.
  using Source = ALuint;

  /// Returns null, and prints nothing, if the library or the device is not available.
  static std::unique_ptr<Mixer> open(AudioOutput output);

  Mixer(const OpenAl& functions, ALCdevice* device, ALCcontext* context)
      : al_(functions), device_(device), context_(context) {}
  Mixer(const Mixer&) = delete;
  Mixer& operator=(const Mixer&) = delete;
  /// Every source must have been destroyed.
  ~Mixer();

  /// Returns a paused source of `sound`, which must outlive it. Throws Error if OpenAL has no memory for it.
  Source create_source(const Sound& sound, bool is_positional, bool loop);
  void destroy_source(Source source) const;
  /// `direction` is in the listener's space. It is a unit vector, or zero for no panning.
  void update_source(Source source, float gain, float pitch, const glm::vec3& direction) const;
  void set_paused(Source source, bool is_paused) const;
  [[nodiscard]] bool has_ended(Source source) const;

  /// Fills `samples` with the next stereo frames of a loopback device.
  void render(std::span<float> samples) const;

 private:
  struct Buffer {
    /// Expires when the last copy of the sound is destroyed.
    std::weak_ptr<const std::vector<float>> samples;
    ALuint name;
  };

  /// Returns the buffer of `sound` with `channel_count` channels, which is uploaded on the first call.
  ALuint get_buffer(const Sound& sound, int channel_count);

  const OpenAl& al_;
  ALCdevice* device_;
  ALCcontext* context_;
  /// The keys are the address of the samples, and the channel count.
  std::map<std::pair<const void*, int>, Buffer> buffers_;
};

}  // namespace orrery::detail::audio
