// Decoding with libsndfile. This directory is a separate translation unit, so a program that only generates
// sounds does not link that library.
#include <orrery/audio/sound.hpp>

#include "audio/validate.hpp"
#include "io/binary_reader.hpp"
#include "io/error_context.hpp"
#include "io/mapped_file.hpp"

#include <sndfile.h>

#include <mutex>

namespace orrery {

using namespace detail;
using namespace detail::audio;

namespace {

/// The state of libsndfile's I/O callbacks.
struct MemoryStream {
  std::string_view bytes;
  sf_count_t position = 0;

  static MemoryStream& cast(void* user_data) { return *static_cast<MemoryStream*>(user_data); }
  static sf_count_t get_size(void* user_data) { return std::ssize(cast(user_data).bytes); }
  static sf_count_t get_position(void* user_data) { return cast(user_data).position; }
  static sf_count_t seek(sf_count_t offset, int origin, void* user_data) {
    const sf_count_t size = get_size(user_data);
    sf_count_t& position = cast(user_data).position;
    if (origin != SEEK_CUR) position = origin == SEEK_END ? size : 0;
    return position += std::clamp(offset, -position, size - position);
  }
  static sf_count_t read(void* output, sf_count_t byte_count, void* user_data) {
    MemoryStream& stream = cast(user_data);
    const auto read_count =
        static_cast<sf_count_t>(stream.bytes.copy(static_cast<char*>(output), byte_count, stream.position));
    stream.position += read_count;
    return read_count;
  }
};

/// Whether `bytes` end within a RIFF chunk or an Ogg page. libsndfile would return a shorter sound.
bool is_container_truncated(std::string_view bytes) {
  if (bytes.starts_with("RIFF")) {
    // A program that writes to a pipe cannot know the size, and declares about 2 or 4 GiB.
    constexpr std::uint32_t min_placeholder_size = 0x7FFF0000;
    if (bytes.size() < 8) return true;
    const auto declared_size = load_number<std::uint32_t>(bytes.data() + 4);
    return declared_size > bytes.size() && declared_size < min_placeholder_size;
  }
  if (!bytes.starts_with("OggS")) return false;
  // RFC 3533: a page header's last byte counts the segments, whose sizes follow it.
  constexpr std::size_t header_size = 27;
  const std::string_view page = bytes.substr(bytes.rfind("OggS"));
  if (page.size() < header_size) return true;
  const auto segment_count = static_cast<unsigned char>(page[header_size - 1]);
  std::size_t page_size = header_size + segment_count;
  for (const char size : page.substr(header_size, segment_count))
    page_size += static_cast<unsigned char>(size);
  return page.size() < page_size;
}

std::unique_ptr<SNDFILE, decltype(&sf_close)> open_decoder(MemoryStream& stream, SF_INFO& format) {
  SF_VIRTUAL_IO callbacks{MemoryStream::get_size, MemoryStream::seek, MemoryStream::read, nullptr,
                          MemoryStream::get_position};
  // libsndfile reports a failure to open in a global variable.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  SNDFILE* decoder = sf_open_virtual(&callbacks, SFM_READ, &format, &stream);
  if (decoder == nullptr) throw_error("malformed sound: {}", sf_strerror(nullptr));
  return {decoder, sf_close};
}

}  // namespace

Sound decode_sound(std::string_view bytes) {
  // libsndfile would guess among its other formats, and its MP3 decoder prints to standard error.
  constexpr std::array signatures{"RIFF", "RIFX", "RF64", "OggS", "fLaC"};
  if (std::ranges::none_of(signatures, [&](const char* signature) { return bytes.starts_with(signature); })) {
    if (bytes.starts_with("version https://git-lfs")) throw Error("is a Git LFS pointer; run git lfs pull");
    throw Error(bytes.empty() ? "is empty" : "not a WAV, Ogg or FLAC sound");
  }
  if (is_container_truncated(bytes)) throw_error("truncated after {} bytes", bytes.size());

  MemoryStream stream{bytes};
  SF_INFO format{};
  const auto decoder = open_decoder(stream, format);
  validate_format(format.samplerate, format.channels);
  const bool is_length_known = format.frames != SF_COUNT_MAX;
  const auto max_frame_count = static_cast<sf_count_t>(Sound::max_sample_count) / format.channels;
  if (is_length_known && format.frames > max_frame_count)
    throw_error("has {} samples per channel, and the limit is {}", format.frames, max_frame_count);

  // The header's length is not trusted for the allocation.
  std::vector<float> samples;
  std::array<float, 4096> block;
  while (samples.size() <= Sound::max_sample_count) {
    const sf_count_t read_count = sf_read_float(decoder.get(), block.data(), block.size());
    if (sf_error(decoder.get()) != SF_ERR_NO_ERROR)
      throw_error("malformed sound: {}", sf_strerror(decoder.get()));
    if (read_count <= 0) break;
    samples.insert(samples.end(), block.begin(), block.begin() + read_count);
  }
  const sf_count_t frame_count = std::ssize(samples) / format.channels;
  if (is_length_known && frame_count < format.frames)
    throw_error("truncated or corrupt: {} of {} samples per channel were decoded", frame_count,
                format.frames);
  samples.shrink_to_fit();
  return Sound(std::move(samples), format.samplerate, format.channels);
}

Sound read_sound(const std::filesystem::path& file) {
  return with_file_context(file, [&] { return decode_sound(MappedFile(file).bytes()); });
}

}  // namespace orrery
