#include <orrery/audio.hpp>

#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

#include <sndfile.h>

#include <numbers>

namespace orrery::test {
namespace {

/// Returns a WAV file with the format `tag` (1 for integers, 3 for floats) and the sample bytes `data`.
/// `extra_chunks` precede the samples.
std::string make_wav(std::uint16_t tag, std::uint16_t bit_count, std::uint16_t channel_count,
                     const std::string& data, const std::string& extra_chunks = "") {
  const auto make_chunk = [](const char* name, const std::string& body) {
    return name + to_bytes<std::uint32_t>({static_cast<std::uint32_t>(body.size())}) + body;
  };
  const auto frame_size = static_cast<std::uint16_t>(channel_count * bit_count / 8);
  const std::string format = to_bytes<std::uint16_t>({tag, channel_count}) +
                             to_bytes<std::uint32_t>({22'050, 22'050U * frame_size}) +
                             to_bytes<std::uint16_t>({frame_size, bit_count});
  return make_chunk("RIFF", "WAVE" + make_chunk("fmt ", format) + extra_chunks + make_chunk("data", data));
}

/// Returns 0.25 s of a 440 Hz tone on the left and a 660 Hz tone on the right.
std::vector<float> make_stereo_tones() {
  std::vector<float> samples;
  for (int i = 0; i < 12'000; ++i) {
    for (const double frequency : {440, 660})
      samples.push_back(static_cast<float>(0.5 * std::sin(2 * std::numbers::pi * frequency * i / 48'000)));
  }
  return samples;
}

std::string encode_stereo(const std::vector<float>& samples, int format) {
  const TemporaryDirectory directory;
  SF_INFO info{
      .frames = 0, .samplerate = 48'000, .channels = 2, .format = format, .sections = 0, .seekable = 0};
  SNDFILE* encoder = sf_open((directory.path() / "sound").c_str(), SFM_WRITE, &info);
  EXPECT_EQ(sf_write_float(encoder, samples.data(), std::ssize(samples)), std::ssize(samples));
  sf_close(encoder);
  return read_file(directory.path() / "sound");
}

std::vector<float> get_samples(const Sound& sound) {
  return {sound.samples().begin(), sound.samples().end()};
}

TEST(SoundFile, EveryWavSampleTypeGivesTheSameValues) {
  const std::string int16_data = to_bytes<std::int16_t>({0, 16384, -32768, -8192});
  std::string piped = make_wav(1, 16, 2, int16_data);
  piped.replace(4, 4, 4, '\xFF').replace(40, 4, 4, '\xFF');
  for (const std::string& bytes :
       {make_wav(1, 8, 2, to_bytes<std::uint8_t>({128, 192, 0, 96})), make_wav(1, 16, 2, int16_data),
        make_wav(1, 24, 2, to_bytes<std::uint8_t>({0, 0, 0, 0, 0, 0x40, 0, 0, 0x80, 0, 0, 0xE0})),
        make_wav(1, 32, 2, to_bytes<std::int32_t>({0, 1 << 30, INT32_MIN, -(1 << 29)})),
        make_wav(3, 32, 2, to_bytes<float>({0, 0.5, -1, -0.25})),
        make_wav(3, 64, 2, to_bytes<double>({0, 0.5, -1, -0.25})),
        make_wav(1, 16, 2, int16_data, std::string("JUNK\3\0\0\0abc\0", 12)), piped}) {
    const Sound sound = decode_sound(bytes);
    EXPECT_THAT(get_samples(sound), testing::ElementsAre(0, 0.5, -1, -0.25));
    EXPECT_EQ(sound.channel_count(), 2);
    EXPECT_EQ(sound.duration(), 2.0 / 22'050);
  }
}

TEST(SoundFile, CompressedFormatsDecodeAndRejectTruncation) {
  const std::vector<float> expected = make_stereo_tones();
  for (const int format : {int{SF_FORMAT_OGG} | SF_FORMAT_VORBIS, int{SF_FORMAT_OGG} | SF_FORMAT_OPUS,
                           int{SF_FORMAT_FLAC} | SF_FORMAT_PCM_16, int{SF_FORMAT_WAVEX} | SF_FORMAT_PCM_24}) {
    SCOPED_TRACE(format);
    const std::string bytes = encode_stereo(expected, format);
    const Sound sound = decode_sound(bytes);
    ASSERT_EQ(sound.samples().size(), expected.size());
    double squared_error = 0;
    for (std::size_t i = 0; i < expected.size(); ++i)
      squared_error += std::pow(sound.samples()[i] - expected[i], 2);
    EXPECT_LT(std::sqrt(squared_error / expected.size()), 0.03);
    for (std::size_t size = 5; size < bytes.size(); size += bytes.size() / 13)
      EXPECT_THROW(static_cast<void>(decode_sound(bytes.substr(0, size))), Error) << size;
  }
}

TEST(SoundFile, ErrorsNameTheFileAndTheCause) {
  TemporaryDirectory directory;
  const std::string wav = make_wav(1, 16, 1, std::string(200, '\0'));
  EXPECT_EQ(read_sound(directory.write_file("Münze 1.OGG", wav)).samples().size(), 100);
  EXPECT_ERROR(read_sound(directory.path() / "missing.wav"), "missing.wav: No such file");
  EXPECT_ERROR(read_sound(directory.write_file("a.wav", "")), "a.wav: is empty");
  EXPECT_ERROR(read_sound(directory.write_file("a.mp3", "ID3\4")), "a.mp3: not a WAV, Ogg or FLAC sound");
  EXPECT_ERROR(decode_sound("version https://git-lfs.github.com/spec/v1\n"), "Git LFS pointer");
  EXPECT_ERROR(decode_sound(wav.substr(0, 100)), "truncated after 100 bytes");
  EXPECT_ERROR(decode_sound(make_wav(0x1234, 16, 1, "abcd")), "malformed sound");
  EXPECT_ERROR(decode_sound(make_wav(1, 16, 6, std::string(12, '\0'))), "1 (mono) or 2 (stereo), got 6");
  EXPECT_ERROR(decode_sound(make_wav(1, 16, 1, "")), "the sample count must be in [1, ");
  EXPECT_ERROR(decode_sound(make_wav(3, 32, 1, to_bytes<float>({0, NAN}))), "samples[1] must be in");

  // A sparse file of 1 GiB, which is rejected from its header.
  std::string header = make_wav(1, 16, 1, "");
  header.replace(4, 4, to_bytes<std::uint32_t>({(1U << 30) + 36}))
      .replace(40, 4, to_bytes<std::uint32_t>({1U << 30}));
  const std::filesystem::path long_file = directory.write_file("long.wav", header);
  std::filesystem::resize_file(long_file, (1U << 30) + 44);
  EXPECT_ERROR(read_sound(long_file), "has 536870912 samples per channel, and the limit is 134217728");
}

TEST(SoundFile, ReadsKitSounds) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  for (const char* name : {"coin.ogg", "jump.ogg"}) {
    const std::filesystem::path file = get_data_directory() / "kits/kenney/sounds" / name;
    // The granule position of the last Ogg page is the number of samples per channel.
    const std::string bytes = read_file(file);
    std::uint32_t frame_count = 0;
    std::memcpy(&frame_count, &bytes[bytes.rfind("OggS") + 6], sizeof(frame_count));
    const Sound sound = read_sound(file);
    EXPECT_EQ(sound.samples().size(), std::size_t{frame_count} * sound.channel_count());
    EXPECT_GT(std::ranges::max(sound.samples()), 0.05);
  }
}

TEST(Sound, GeneratesAndValidatesSamples) {
  const Sound ramp = generate_sound(0.003, [](double time) { return 250 * time; }, 1000);
  EXPECT_THAT(get_samples(ramp), testing::ElementsAre(0, 0.25, 0.5));
  EXPECT_ERROR(generate_sound(1e9, [](double) { return 0; }), "duration must be in");
  EXPECT_ERROR(generate_sound(1, {}), "waveform must be a function");
  EXPECT_ERROR(Sound({0, 0, 0}, 8000, 2), "must be even, got 3");
  EXPECT_ERROR(Sound({0}, 0), "sample_rate must be in [1000, 384000] Hz, got 0");
}

}  // namespace
}  // namespace orrery::test
