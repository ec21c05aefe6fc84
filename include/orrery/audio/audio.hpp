// Playback of sounds, attenuated and panned by their positions. Units are metres and seconds.
#pragma once

#include <orrery/audio/sound.hpp>
#include <orrery/core/handle.hpp>
#include <orrery/geometry/transform.hpp>

#include <optional>

namespace orrery {

/// Identifies one playback of a Sound.
using Voice = BasicHandle<struct VoiceTag>;

/// How `Audio::play` plays a sound.
struct PlayOptions {
  /// The source's position in world space, with each component in [-1e12, 1e12] m. A stereo sound with a
  /// position is mixed down to mono. Without a position, the sound is neither attenuated nor panned.
  std::optional<glm::dvec3> position{};
  /// The linear gain, in [0, 16].
  double volume = 1;
  /// The playback speed, in [1/16, 16]. 2 is an octave higher.
  double pitch = 1;
  /// Whether the sound repeats, without a gap, until it is stopped.
  bool loop = false;
  /// The distance within which a source has its full `volume`, in [1e-6, 1e12] m. At a greater distance d,
  /// the gain is `volume * reference_distance / d`.
  double reference_distance = 1;
};

/// The destination of an Audio's mix.
enum class AudioOutput : std::uint8_t {
  device,    ///< The system's default device or, if there is none, the same as `none`.
  loopback,  ///< The caller, through `Audio::render`. Voices advance only in that call.
  none,      ///< No output. Voices still end after their duration, in real time.
};

/// Mixes up to `max_voices` sounds for one listener, with OpenAL Soft. The library is loaded, and the output
/// opened, by the first `play`, `render` or `has_output` call.
///
/// A voice can end at any time, so a call with one that has ended does nothing. An invalid argument throws
/// Error, and changes nothing. Use each instance from one thread at a time.
class Audio {
 public:
  /// The maximum number of simultaneous voices.
  static constexpr std::size_t max_voices = 128;

  /// Creates a mixer for `output`, with the listener at the origin.
  explicit Audio(AudioOutput output = AudioOutput::device);
  /// Takes the voices of `other`, which may then only be assigned to or destroyed.
  Audio(Audio&& other) noexcept;
  /// Stops this instance's voices and takes those of `other`, which may then only be assigned to or
  /// destroyed.
  Audio& operator=(Audio&& other) noexcept;
  /// Stops every voice and closes the output.
  ~Audio();

  /// Starts `sound` with `options`, and returns its voice. If `max_voices` are playing, the oldest one that
  /// does not loop is stopped first. Throws Error if a field of `options` is out of range, or if `max_voices`
  /// are looping.
  Voice play(const Sound& sound, const PlayOptions& options = {});
  /// Ends `voice`.
  void stop(Voice voice);
  /// Returns whether `voice` has not ended. A paused voice has not.
  [[nodiscard]] bool is_playing(Voice voice) const;

  /// Moves `voice` to `position`. Throws Error if it was started without `PlayOptions::position`.
  void set_position(Voice voice, const glm::dvec3& position);
  /// Sets the `PlayOptions::volume` of `voice`.
  void set_volume(Voice voice, double volume);
  /// Sets the `PlayOptions::pitch` of `voice`.
  void set_pitch(Voice voice, double pitch);

  /// Moves the listener to `pose`, whose scale is ignored. Like a camera, the listener faces along its -z
  /// axis, and +x is to its right. The time is linear in the number of voices.
  void set_listener(const Transform& pose);
  /// Sets the linear gain of the whole mix to `volume`, in [0, 1].
  void set_master_volume(double volume);
  /// Pauses the voices that are playing now. Those started later, such as a menu's, play normally.
  void pause_voices();
  /// Resumes every paused voice.
  void resume_voices();

  /// Returns whether the mix goes to a device or to the loopback output.
  [[nodiscard]] bool has_output();
  /// Mixes the next `duration` seconds, and returns them in stereo at `Sound::default_sample_rate`. Throws
  /// Error unless the output is `AudioOutput::loopback` and OpenAL Soft is installed, or if `duration` is too
  /// short or too long for a Sound.
  [[nodiscard]] Sound render(double duration);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
