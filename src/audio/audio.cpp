#include <orrery/audio/audio.hpp>

#include "audio/mixer.hpp"
#include "audio/validate.hpp"
#include "core/slot_pool.hpp"
#include "geometry/validate.hpp"

#include <chrono>
#include <utility>

namespace orrery {

using namespace detail;
using namespace detail::audio;

namespace {

constexpr Interval position_range = Interval::closed(-1e12, 1e12);
constexpr Interval volume_range = Interval::closed(0, 16);
constexpr Interval pitch_range = Interval::closed(1.0 / 16, 16);

double get_clock_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct VoiceState {
  /// Returns the position in the sound, in seconds, according to the clock.
  [[nodiscard]] double get_offset() const {
    return is_paused ? offset : offset + options.pitch * (get_clock_seconds() - offset_time);
  }
  /// Call this before a change to the pitch or to `is_paused`.
  void update_offset() {
    offset = get_offset();
    offset_time = get_clock_seconds();
  }

  Sound sound;
  PlayOptions options;
  /// The number of voices that were started before this one.
  std::uint64_t sequence_number = 0;
  Mixer::Source source = 0;
  bool is_paused = false;
  /// The position in the sound at the clock time `offset_time`. It is used only without a mixer.
  double offset = 0;
  double offset_time = get_clock_seconds();
};

}  // namespace

class Audio::State {
 public:
  explicit State(AudioOutput requested_output) : output(requested_output) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    for_each_voice([&](std::uint32_t index, const VoiceState& /*voice*/) { remove_voice(index); });
  }

  void open_output() {
    if (!std::exchange(is_opened_, true)) mixer = Mixer::open(output);
  }

  /// Calls `function(index, voice)` for each voice, including those that have ended but are not yet removed.
  template <class Function>
  void for_each_voice(const Function& function) {
    for (std::uint32_t index = 0; index < voices.size(); ++index) {
      if (std::optional<VoiceState>& voice = voices[index]) function(index, *voice);
    }
  }

  /// Returns null if `handle` has been removed.
  VoiceState* find_voice(Voice handle) {
    if (!pool.contains(handle)) return nullptr;
    std::optional<VoiceState>& voice = voices[handle.index];
    return voice ? &*voice : nullptr;
  }

  [[nodiscard]] bool has_ended(const VoiceState& voice) const {
    if (mixer) return mixer->has_ended(voice.source);
    return !voice.options.loop && voice.get_offset() >= voice.sound.duration();
  }

  void remove_voice(std::uint32_t index) {
    std::optional<VoiceState>& voice = voices[index];
    if (mixer && voice) mixer->destroy_source(voice->source);
    voice.reset();
    pool.release(index);
  }

  void remove_ended_voices() {
    for_each_voice([&](std::uint32_t index, const VoiceState& voice) {
      if (has_ended(voice)) remove_voice(index);
    });
  }

  void remove_oldest_one_shot() {
    std::optional<std::pair<std::uint64_t, std::uint32_t>> oldest;
    for_each_voice([&](std::uint32_t index, const VoiceState& voice) {
      if (!voice.options.loop && (!oldest || voice.sequence_number < oldest->first))
        oldest = {voice.sequence_number, index};
    });
    if (!oldest) throw_error("all {} voices are looping; stop one before playing another sound", max_voices);
    remove_voice(oldest->second);
  }

  /// Passes the gain, pitch and direction of `voice` to the mixer. They are computed here in double
  /// precision, because OpenAL's floats would misplace a source that is far from the origin.
  void update_source(const VoiceState& voice) const {
    if (!mixer) return;
    const PlayOptions& options = voice.options;
    const glm::dvec3 offset = glm::conjugate(listener.rotation) *
                              (options.position.value_or(listener.position) - listener.position);
    const double distance = glm::length(offset);
    const double gain = master_volume * options.volume / std::max(distance / options.reference_distance, 1.0);
    mixer->update_source(voice.source, static_cast<float>(gain), static_cast<float>(options.pitch),
                         distance > 0 ? offset / distance : offset);
  }

  void update_sources() {
    remove_ended_voices();
    for_each_voice([&](std::uint32_t /*index*/, const VoiceState& voice) { update_source(voice); });
  }

  void set_paused(bool is_paused) {
    // Resuming a source that has ended would restart it.
    remove_ended_voices();
    for_each_voice([&](std::uint32_t /*index*/, VoiceState& voice) {
      if (voice.is_paused == is_paused) return;
      voice.update_offset();
      voice.is_paused = is_paused;
      if (mixer) mixer->set_paused(voice.source, is_paused);
    });
  }

  AudioOutput output;
  /// Null if there is no output.
  std::unique_ptr<Mixer> mixer;
  SlotPool<Voice> pool;
  std::vector<std::optional<VoiceState>> voices;
  std::uint64_t play_count = 0;
  /// Its rotation is normalised.
  Transform listener;
  double master_volume = 1;

 private:
  bool is_opened_ = false;
};

Audio::Audio(AudioOutput output) : state_(std::make_unique<State>(output)) {}
Audio::Audio(Audio&& other) noexcept = default;
Audio& Audio::operator=(Audio&& other) noexcept = default;
Audio::~Audio() = default;

Voice Audio::play(const Sound& sound, const PlayOptions& options) {
  if (options.position) validate_components("PlayOptions::position", *options.position, position_range, "m");
  validate_range("PlayOptions::volume", options.volume, volume_range);
  validate_range("PlayOptions::pitch", options.pitch, pitch_range);
  validate_range("PlayOptions::reference_distance", options.reference_distance, Interval::closed(1e-6, 1e12),
                 "m");
  State& state = *state_;
  state.open_output();
  state.remove_ended_voices();
  if (state.pool.live_count() == max_voices) state.remove_oldest_one_shot();

  VoiceState voice{sound, options, state.play_count++};
  if (state.mixer) {
    voice.source = state.mixer->create_source(sound, options.position.has_value(), options.loop);
    state.update_source(voice);
    state.mixer->set_paused(voice.source, false);
  }
  const Voice handle = state.pool.allocate(state.voices);
  state.voices[handle.index] = std::move(voice);
  return handle;
}

void Audio::stop(Voice voice) {
  if (state_->pool.contains(voice)) state_->remove_voice(voice.index);
}

bool Audio::is_playing(Voice voice) const {
  const VoiceState* voice_state = state_->find_voice(voice);
  return voice_state != nullptr && !state_->has_ended(*voice_state);
}

void Audio::set_position(Voice voice, const glm::dvec3& position) {
  validate_components("position", position, position_range, "m");
  VoiceState* voice_state = state_->find_voice(voice);
  if (voice_state == nullptr) return;
  if (!voice_state->options.position)
    throw_error("voice {} cannot be moved: it was started without PlayOptions::position", voice.index);
  voice_state->options.position = position;
  state_->update_source(*voice_state);
}

void Audio::set_volume(Voice voice, double volume) {
  validate_range("volume", volume, volume_range);
  VoiceState* voice_state = state_->find_voice(voice);
  if (voice_state == nullptr) return;
  voice_state->options.volume = volume;
  state_->update_source(*voice_state);
}

void Audio::set_pitch(Voice voice, double pitch) {
  validate_range("pitch", pitch, pitch_range);
  VoiceState* voice_state = state_->find_voice(voice);
  if (voice_state == nullptr) return;
  voice_state->update_offset();
  voice_state->options.pitch = pitch;
  state_->update_source(*voice_state);
}

void Audio::set_listener(const Transform& pose) {
  validate_finite("pose.position", pose.position);
  validate_rotation("pose.rotation", pose.rotation);
  // Beyond this, every source is inaudible, and the squared distance could overflow.
  constexpr double max_coordinate = 1e100;
  state_->listener = {glm::clamp(pose.position, -max_coordinate, max_coordinate),
                      glm::normalize(pose.rotation)};
  state_->update_sources();
}

void Audio::set_master_volume(double volume) {
  validate_range("volume", volume, Interval::unit());
  state_->master_volume = volume;
  state_->update_sources();
}

void Audio::pause_voices() { state_->set_paused(true); }
void Audio::resume_voices() { state_->set_paused(false); }

bool Audio::has_output() {
  state_->open_output();
  return state_->mixer != nullptr;
}

Sound Audio::render(double duration) {
  if (state_->output != AudioOutput::loopback) throw Error("Audio::render needs AudioOutput::loopback");
  std::vector<float> samples(2 * get_frame_count(duration, Sound::default_sample_rate, 2));
  if (!has_output())
    throw Error("Audio::render needs OpenAL Soft: on Debian or Ubuntu, apt install libopenal1");
  state_->mixer->render(samples);
  return Sound(std::move(samples), Sound::default_sample_rate, 2);
}

}  // namespace orrery
