#include "audio/mixer.hpp"

#include "core/format.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <mutex>

namespace orrery::detail::audio {
namespace {

/// Redirects standard error to /dev/null for a scope. OpenAL Soft and ALSA print a dozen lines when they find
/// no device, and neither has a call that prevents it. ALSOFT_LOGLEVEL requests those diagnostics.
class StandardErrorSilencer {
 public:
  StandardErrorSilencer() {
    if (std::getenv("ALSOFT_LOGLEVEL") != nullptr) return;  // NOLINT(concurrency-mt-unsafe)
    saved_descriptor_ = ::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (saved_descriptor_ < 0) return;
    const int null_descriptor = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (null_descriptor < 0) return;
    ::dup2(null_descriptor, STDERR_FILENO);
    ::close(null_descriptor);
  }
  StandardErrorSilencer(const StandardErrorSilencer&) = delete;
  StandardErrorSilencer& operator=(const StandardErrorSilencer&) = delete;
  ~StandardErrorSilencer() {
    if (saved_descriptor_ < 0) return;
    ::dup2(saved_descriptor_, STDERR_FILENO);
    ::close(saved_descriptor_);
  }

 private:
  /// Overlapping scopes could restore /dev/null.
  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
  int saved_descriptor_ = -1;
};

/// Makes a context current on this thread for a scope.
class ContextGuard {
 public:
  ContextGuard(const OpenAl& functions, ALCcontext* context)
      : al_(functions), previous_context_(al_.alcGetThreadContext()) {
    al_.alcSetThreadContext(context);
  }
  ContextGuard(const ContextGuard&) = delete;
  ContextGuard& operator=(const ContextGuard&) = delete;
  ~ContextGuard() { al_.alcSetThreadContext(previous_context_); }

 private:
  const OpenAl& al_;
  ALCcontext* previous_context_;
};

std::vector<float> mix_down_to_mono(std::span<const float> stereo_samples) {
  std::vector<float> samples(stereo_samples.size() / 2);
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = (stereo_samples[2 * i] + stereo_samples[2 * i + 1]) / 2;
  return samples;
}

}  // namespace

std::unique_ptr<Mixer> Mixer::open(AudioOutput output) {
  const OpenAl* al = output == AudioOutput::none ? nullptr : load_openal();
  if (al == nullptr) return nullptr;
  const StandardErrorSilencer silencer;
  const bool is_loopback = output == AudioOutput::loopback;
  ALCdevice* device = is_loopback ? al->alcLoopbackOpenDeviceSOFT(nullptr) : al->alcOpenDevice(nullptr);
  if (device == nullptr) return nullptr;
  constexpr std::array<ALCint, 7> loopback_attributes{
      ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT, ALC_FORMAT_TYPE_SOFT,
      ALC_FLOAT_SOFT,           ALC_FREQUENCY,   Sound::default_sample_rate};
  ALCcontext* context = al->alcCreateContext(device, is_loopback ? loopback_attributes.data() : nullptr);
  if (context != nullptr) return std::make_unique<Mixer>(*al, device, context);
  al->alcCloseDevice(device);
  return nullptr;
}

Mixer::~Mixer() {
  {
    const ContextGuard guard(al_, context_);
    for (const auto& [key, buffer] : buffers_) al_.alDeleteBuffers(1, &buffer.name);
  }
  al_.alcDestroyContext(context_);
  al_.alcCloseDevice(device_);
}

ALuint Mixer::get_buffer(const Sound& sound, int channel_count) {
  const std::pair<const void*, int> key(sound.samples_.get(), channel_count);
  if (const auto entry = buffers_.find(key); entry != buffers_.end() && !entry->second.samples.expired())
    return entry->second.name;
  std::erase_if(buffers_, [&](const auto& entry) {
    if (!entry.second.samples.expired()) return false;
    al_.alDeleteBuffers(1, &entry.second.name);
    return true;
  });

  const std::vector<float> mono_samples =
      channel_count < sound.channel_count() ? mix_down_to_mono(sound.samples()) : std::vector<float>();
  const std::span<const float> samples = mono_samples.empty() ? sound.samples() : mono_samples;
  ALuint name = 0;
  al_.alGenBuffers(1, &name);
  al_.alBufferData(name, channel_count == 1 ? AL_FORMAT_MONO_FLOAT32 : AL_FORMAT_STEREO_FLOAT32,
                   samples.data(), static_cast<ALsizei>(samples.size_bytes()), sound.sample_rate());
  if (const ALenum error = al_.alGetError(); error != AL_NO_ERROR) {
    al_.alDeleteBuffers(1, &name);
    throw_error("OpenAL cannot store a sound of {} bytes (error {:#x})", samples.size_bytes(), error);
  }
  buffers_.emplace(key, Buffer{sound.samples_, name});
  return name;
}

Mixer::Source Mixer::create_source(const Sound& sound, bool is_positional, bool loop) {
  const ContextGuard guard(al_, context_);
  al_.alGetError();
  // OpenAL pans only mono buffers.
  const ALuint buffer = get_buffer(sound, is_positional ? 1 : sound.channel_count());
  Source source = 0;
  al_.alGenSources(1, &source);
  if (const ALenum error = al_.alGetError(); error != AL_NO_ERROR)
    throw_error("OpenAL cannot create another source (error {:#x})", error);
  al_.alSourcei(source, AL_BUFFER, static_cast<ALint>(buffer));
  al_.alSourcei(source, AL_LOOPING, loop ? AL_TRUE : AL_FALSE);
  al_.alSourcei(source, AL_SOURCE_RELATIVE, AL_TRUE);
  // Each stereo channel goes to its own speaker, without crosstalk.
  if (!is_positional && sound.channel_count() == 2) al_.alSourcei(source, AL_DIRECT_CHANNELS_SOFT, AL_TRUE);
  return source;
}

void Mixer::destroy_source(Source source) const {
  const ContextGuard guard(al_, context_);
  al_.alDeleteSources(1, &source);
}

void Mixer::update_source(Source source, float gain, float pitch, const glm::vec3& direction) const {
  const ContextGuard guard(al_, context_);
  al_.alSourcef(source, AL_MAX_GAIN, std::max(gain, 1.0F));
  al_.alSourcef(source, AL_GAIN, gain);
  al_.alSourcef(source, AL_PITCH, pitch);
  al_.alSourcefv(source, AL_POSITION, &direction.x);
}

void Mixer::set_paused(Source source, bool is_paused) const {
  const ContextGuard guard(al_, context_);
  (is_paused ? al_.alSourcePause : al_.alSourcePlay)(source);
}

bool Mixer::has_ended(Source source) const {
  const ContextGuard guard(al_, context_);
  ALint state = AL_STOPPED;
  al_.alGetSourcei(source, AL_SOURCE_STATE, &state);
  return state == AL_STOPPED;
}

void Mixer::render(std::span<float> samples) const {
  al_.alcRenderSamplesSOFT(device_, samples.data(), static_cast<ALCsizei>(samples.size() / 2));
}

}  // namespace orrery::detail::audio
