#include "support/audio_levels.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

#include <thread>

namespace orrery::test {
namespace {

using std::numbers::pi;

class Playback : public testing::Test {
 protected:
  /// Returns the gains of a looping tone with `options`.
  glm::dvec2 measure_tone(PlayOptions options) {
    options.loop = true;
    const Voice voice = audio.play(tone, options);
    const glm::dvec2 gains = measure_gains(audio);
    audio.stop(voice);
    return gains;
  }

  Audio audio{AudioOutput::loopback};
  Sound tone = make_tone();
};

TEST_F(Playback, GainIsInverseToDistance) {
  for (const double reference_distance : {0.01, 1.0, 5.0}) {
    for (const double distance : {0.005, 0.5, 1.0, 2.0, 8.0}) {
      const glm::dvec2 gains = measure_tone(
          {.position = glm::dvec3(distance, 0, 0), .volume = 2, .reference_distance = reference_distance});
      const double expected = 2 * std::min(reference_distance / distance, 1.0);
      EXPECT_NEAR(gains[1], expected, 0.002 * expected) << distance << " " << reference_distance;
    }
  }
}

// OpenAL Soft decodes first-order ambisonics to stereo, so the difference between the channels is the sine of
// the azimuth. It widens the frontal azimuths by half, up to 90 degrees.
TEST_F(Playback, PanningFollowsAzimuth) {
  for (int degrees = -180; degrees <= 180; degrees += 15) {
    const double azimuth = degrees * pi / 180;
    const glm::dvec2 gains = measure_tone({.position = glm::dvec3(std::sin(azimuth), 0, -std::cos(azimuth))});
    const double widened = std::abs(degrees) < 90 ? std::clamp(1.5 * azimuth, -pi / 2, pi / 2) : azimuth;
    EXPECT_NEAR(gains[1] - gains[0], std::sin(widened), 0.01) << degrees;
  }
}

TEST_F(Playback, ListenerAndSourceMoveFarFromOrigin) {
  const glm::dvec3 origin(6.4e9, 0, -3e9);
  const Voice voice = audio.play(tone, {.position = origin + glm::dvec3(0, 0, -4), .loop = true});
  // A quarter turn to the left puts the source on the right.
  audio.set_listener({origin, 3.0 * glm::angleAxis(pi / 2, glm::dvec3(0, 1, 0))});
  EXPECT_LT(glm::distance(measure_gains(audio), glm::dvec2(0, 0.25)), 0.002);
  audio.set_position(voice, origin + glm::dvec3(0, 0, 2));
  EXPECT_LT(glm::distance(measure_gains(audio), glm::dvec2(0.5, 0)), 0.002);
  audio.set_volume(voice, 0.5);
  audio.set_master_volume(0.4);
  EXPECT_LT(glm::distance(measure_gains(audio), glm::dvec2(0.1, 0)), 0.002);
}

TEST_F(Playback, StereoKeepsItsChannelsUnlessPositioned) {
  std::vector<float> samples;
  for (const float sample : tone.samples()) samples.insert(samples.end(), {sample, 0});
  tone = Sound(samples, tone.sample_rate(), 2);
  audio.set_listener({.position = {0, 0, 50}});
  EXPECT_LT(glm::distance(measure_tone({}), glm::dvec2(1, 0)), 0.002);
  EXPECT_LT(glm::distance(measure_tone({.position = glm::dvec3(2, 0, 50)}), glm::dvec2(0, 0.25)), 0.002);
}

TEST_F(Playback, OneShotEndsAfterItsDurationOverPitch) {
  const Voice voice = audio.play(make_tone(0.2));
  audio.set_pitch(voice, 2);
  const Sound mix = audio.render(0.09);
  int period_count = 0;
  for (std::size_t i = 2; i < mix.samples().size(); i += 2)
    period_count += mix.samples()[i - 2] < 0.05 && mix.samples()[i] >= 0.05 ? 1 : 0;
  EXPECT_NEAR(period_count, 90, 2);
  EXPECT_TRUE(audio.is_playing(voice));
  static_cast<void>(audio.render(0.02));
  EXPECT_FALSE(audio.is_playing(voice));
  audio.set_volume(voice, 1);
  audio.stop(voice);
  EXPECT_EQ(measure_gains(audio), glm::dvec2(0));
}

TEST_F(Playback, PauseAffectsOnlyCurrentVoices) {
  const Voice voice = audio.play(make_tone(0.08), {.position = glm::dvec3(1, 0, 0)});
  audio.pause_voices();
  EXPECT_LT(glm::distance(measure_tone({.position = glm::dvec3(-1, 0, 0)}), glm::dvec2(1, 0)), 0.002);
  EXPECT_LT(glm::length(measure_gains(audio)), 1e-4);
  EXPECT_TRUE(audio.is_playing(voice));
  audio.resume_voices();
  EXPECT_LT(glm::distance(measure_gains(audio), glm::dvec2(0, 1)), 0.002);
}

TEST_F(Playback, ReplacedSoundIsNotServedFromTheCache) {
  for (int i = 1; i <= 4; ++i) {
    tone = Sound({0});
    tone = generate_sound(0.01, [&](double time) { return tone_amplitude / i * std::sin(1000 * pi * time); });
    EXPECT_NEAR(measure_tone({.position = glm::dvec3(1, 0, 0)})[1], 1.0 / i, 0.002);
  }
}

TEST_F(Playback, VoiceLimitStopsOldestOneShot) {
  const Voice loop = audio.play(tone, {.loop = true});
  const Voice oldest = audio.play(tone);
  const Voice second_oldest = audio.play(tone);
  for (std::size_t i = 3; i <= Audio::max_voices; ++i) audio.play(tone, {.loop = true});
  EXPECT_TRUE(audio.is_playing(loop));
  EXPECT_FALSE(audio.is_playing(oldest));
  EXPECT_TRUE(audio.is_playing(second_oldest));
  audio.play(tone, {.loop = true});
  EXPECT_ERROR(audio.play(tone), "all 128 voices are looping");
}

TEST_F(Playback, RejectsInvalidArguments) {
  EXPECT_ERROR(audio.play(tone, {.volume = -1}), "PlayOptions::volume must be in [0, 16], got -1");
  EXPECT_ERROR(audio.play(tone, {.pitch = 0}), "PlayOptions::pitch");
  EXPECT_ERROR(audio.play(tone, {.position = glm::dvec3(NAN)}), "PlayOptions::position");
  EXPECT_ERROR(audio.play(tone, {.reference_distance = 0}), "PlayOptions::reference_distance");
  EXPECT_ERROR(audio.set_position(audio.play(tone), {}), "started without PlayOptions::position");
  EXPECT_ERROR(audio.set_listener({.rotation = {0, 0, 0, 0}}), "pose.rotation");
  EXPECT_ERROR(audio.render(0), "duration must be in");
  EXPECT_ERROR(Audio(AudioOutput::none).render(1), "needs AudioOutput::loopback");
}

/// Restricts OpenAL to `driver`, and gives ALSA a configuration without devices. Plays a sound until it ends,
/// and exits with status 0 if `Audio::has_output` equals `expects_output`.
[[noreturn]] void play_and_exit(const char* driver, bool expects_output) {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  ::setenv("ALSOFT_DRIVERS", driver, 1);
  ::setenv("ALSA_CONFIG_PATH", "/dev/null", 1);
  ::unsetenv("ALSOFT_LOGLEVEL");
  // NOLINTEND(concurrency-mt-unsafe)
  bool is_correct = false;
  {
    Audio audio;
    const Voice loop = audio.play(make_tone(), {.position = glm::dvec3(1), .loop = true});
    const Voice one_shot = audio.play(make_tone(0.02));
    for (int i = 0; i < 2000 && audio.is_playing(one_shot); ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    is_correct =
        audio.has_output() == expects_output && audio.is_playing(loop) && !audio.is_playing(one_shot);
  }
  std::fputs("end", stderr);
  std::_Exit(is_correct ? 0 : 1);
}

// OpenAL selects its driver once per process, so each case runs in a new one.
TEST(AudioDevice, VoicesEndAndNothingIsPrintedWithOrWithoutDevice) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(play_and_exit("alsa", false), testing::ExitedWithCode(0), "^end$");
  EXPECT_EXIT(play_and_exit("null", true), testing::ExitedWithCode(0), "^end$");
}

}  // namespace
}  // namespace orrery::test
