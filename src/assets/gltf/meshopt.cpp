// meshoptimizer decodes everything in EXT_meshopt_compression. KHR_meshopt_compression adds version 1 of the
// attribute bitstream and the colour filter, which Debian's release of the library predates. They are
// implemented here from appendices A and B of that extension's specification.
#include "assets/gltf/meshopt.hpp"

#include "core/format.hpp"
#include "io/binary_reader.hpp"
#include "io/text_scanner.hpp"

#include <meshoptimizer.h>

#include <limits>
#include <span>
#include <vector>

namespace orrery::detail::assets {
namespace {

[[noreturn]] void throw_malformed_stream() { throw Error("the compressed bytes are malformed or truncated"); }

/// Decodes version 1 of the attribute bitstream. A block stores the deltas of up to 256 elements as one plane
/// for each byte of an element, and a plane stores them in bit-packed groups of 16.
class AttributeStreamDecoder {
 public:
  explicit AttributeStreamDecoder(const MeshoptStream& stream)
      : input_(stream.bytes), stride_(stream.stride) {
    constexpr std::size_t min_padded_tail_size = 24;
    const std::size_t tail_size = stride_ + stride_ / 4;
    const std::size_t padded_tail_size = std::max(tail_size, min_padded_tail_size);
    if (input_.size() < 1 + padded_tail_size) throw_malformed_stream();
    const std::string_view tail = input_.substr(input_.size() - tail_size);
    for (std::size_t offset = 0; offset < stride_; offset += 4)
      previous_words_.push_back(load_number<std::uint32_t>(&tail[offset]));
    channel_modes_ = tail.substr(stride_);
    input_ = input_.substr(1, input_.size() - 1 - padded_tail_size);
  }

  void decode(std::span<char> output) {
    const std::size_t block_size =
        std::min(8192 / stride_ / group_size * group_size, max_block_count) * stride_;
    for (std::size_t offset = 0; offset < output.size(); offset += block_size)
      decode_block(output.subspan(offset, std::min(block_size, output.size() - offset)));
    if (!input_.empty()) throw_malformed_stream();
  }

 private:
  static constexpr std::size_t group_size = 16;
  static constexpr std::size_t max_block_count = 256;

  std::string_view consume_bytes(std::size_t count) {
    if (count > input_.size()) throw_malformed_stream();
    const std::string_view bytes = input_.substr(0, count);
    input_.remove_prefix(count);
    return bytes;
  }

  /// Returns field `index` of `bytes`, whose 2-bit fields start at the least significant bit.
  static unsigned get_selector(std::string_view bytes, std::size_t index) {
    return static_cast<unsigned char>(bytes[index / 4]) >> (2 * (index % 4)) & 3U;
  }

  /// Decodes 16 deltas of `BitCount` bits. The largest value is a sentinel for a whole byte after the group.
  template <unsigned BitCount>
  void decode_group(std::uint8_t* deltas) {
    constexpr unsigned sentinel = (1U << BitCount) - 1;
    const std::string_view packed = consume_bytes(group_size * BitCount / 8);
    for (unsigned i = 0; i < group_size; ++i) {
      const unsigned shift = BitCount == 1 ? i % 8 : 8 - BitCount - i * BitCount % 8;
      const unsigned delta = static_cast<unsigned char>(packed[i * BitCount / 8]) >> shift & sentinel;
      deltas[i] = BitCount < 8 && delta == sentinel ? consume_bytes(1)[0] : delta;
    }
  }

  /// Decodes `count` deltas into `plane`, which must be zero.
  void decode_plane(unsigned control_mode, std::size_t count, std::span<std::uint8_t> plane) {
    constexpr unsigned zero_mode = 2;
    constexpr unsigned literal_mode = 3;
    if (control_mode == literal_mode) std::ranges::copy(consume_bytes(count), plane.begin());
    if (control_mode >= zero_mode) return;
    const std::size_t group_count = (count + group_size - 1) / group_size;
    const std::string_view header = consume_bytes((group_count + 3) / 4);
    for (std::size_t group = 0; group < group_count; ++group) {
      std::uint8_t* deltas = &plane[group * group_size];
      switch (control_mode + get_selector(header, group)) {
        case 1: decode_group<1>(deltas); break;
        case 2: decode_group<2>(deltas); break;
        case 3: decode_group<4>(deltas); break;
        case 4: decode_group<8>(deltas); break;
        default: break;
      }
    }
  }

  /// Adds each zigzag-encoded lane of `deltas` to that lane of `word`, with wraparound.
  template <unsigned LaneBits>
  static std::uint32_t add_lane_deltas(std::uint32_t word, std::uint32_t deltas) {
    constexpr std::uint32_t mask = (1U << LaneBits) - 1;
    std::uint32_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += LaneBits) {
      const std::uint32_t delta = deltas >> shift & mask;
      sum |= (((word >> shift) + ((delta >> 1U) ^ -(delta & 1U))) & mask) << shift;
    }
    return sum;
  }

  void decode_block(std::span<char> output) {
    const std::size_t count = output.size() / stride_;
    const std::string_view control_modes = consume_bytes(stride_ / 4);
    for (std::size_t channel = 0; channel < stride_ / 4; ++channel) {
      std::array<std::array<std::uint8_t, max_block_count>, 4> planes{};
      for (std::size_t k = 0; k < 4; ++k)
        decode_plane(get_selector(control_modes, 4 * channel + k), count, planes[k]);
      // Mode 0 has 8-bit deltas, mode 1 16-bit deltas, and mode 2 an XOR rotated by the high four bits.
      const unsigned mode = static_cast<unsigned char>(channel_modes_[channel]);
      if (mode > 1 && mode % 16 != 2) throw_malformed_stream();
      std::uint32_t word = previous_words_[channel];
      for (std::size_t i = 0; i < count; ++i) {
        std::uint32_t deltas = 0;
        for (unsigned k = 0; k < 4; ++k) deltas |= std::uint32_t{planes[k][i]} << (8 * k);
        if (mode > 1) {
          word ^= std::rotr(deltas, static_cast<int>(mode / 16));
        } else {
          word = mode == 0 ? add_lane_deltas<8>(word, deltas) : add_lane_deltas<16>(word, deltas);
        }
        std::memcpy(&output[i * stride_ + 4 * channel], &word, sizeof word);
      }
      previous_words_[channel] = word;
    }
  }

  std::string_view input_;
  std::size_t stride_;
  /// For each channel, which is four bytes of an element, its mode and its value in the last element.
  std::string_view channel_modes_;
  std::vector<std::uint32_t> previous_words_;
};

/// Converts YCoCg colours, whose components have the unsigned type T, to normalised RGBA. The highest set bit
/// of alpha marks the precision.
template <class T>
void apply_color_filter(std::span<char> bytes) {
  constexpr float max_value = std::numeric_limits<T>::max();
  for (std::size_t offset = 0; offset < bytes.size(); offset += 4 * sizeof(T)) {
    auto color = load_number<std::array<T, 4>>(&bytes[offset]);
    const int luma = color[0];
    const int orange = static_cast<std::make_signed_t<T>>(color[1]);  // NOLINT(bugprone-signed-char-misuse)
    const int green = static_cast<std::make_signed_t<T>>(color[2]);   // NOLINT(bugprone-signed-char-misuse)
    const int max_input = std::max((1 << std::bit_width(color[3])) - 1, 1);
    const int alpha = color[3] & (max_input / 2);
    const std::array rgba{luma + orange - green, luma + green, luma - orange - green, 2 * alpha + alpha % 2};
    const float scale = max_value / static_cast<float>(max_input);
    for (int k = 0; k < 4; ++k)
      color[k] = static_cast<T>(std::clamp(static_cast<float>(rgba[k]) * scale + 0.5F, 0.0F, max_value));
    std::memcpy(&bytes[offset], color.data(), sizeof color);
  }
}

}  // namespace

std::size_t validate_meshopt_stream(const MeshoptStream& stream) {
  const auto& [bytes, mode, filter, count, stride] = stream;
  const bool is_unfiltered = filter.empty() || filter == "NONE";
  // The minimum byte count that can encode `count` elements.
  std::size_t min_size = count;
  bool is_valid_stride = stride == 2 || stride == 4;
  if (mode == "ATTRIBUTES") {
    is_valid_stride = stride >= 4 && stride <= 256 && stride % 4 == 0;
    if (filter == "OCTAHEDRAL" || filter == "COLOR") {
      is_valid_stride = stride == 4 || stride == 8;
    } else if (filter == "QUATERNION") {
      is_valid_stride = stride == 8;
    } else if (!is_unfiltered && filter != "EXPONENTIAL") {
      throw_error("{} is not a filter", quote_for_message(filter));
    }
    min_size = count / 256 * (std::min<std::size_t>(stride, 256) / 4);
  } else if (mode != "TRIANGLES" && mode != "INDICES") {
    throw_error("{} is not a mode", quote_for_message(mode));
  } else if (!is_unfiltered) {
    throw_error("indices must have no filter, got {}", quote_for_message(filter));
  } else if (mode == "TRIANGLES") {
    if (count % 3 != 0) throw_error("the count of triangle indices must be a multiple of 3, got {}", count);
    min_size = count / 3;
  }
  if (!is_valid_stride) throw_error("a byteStride of {} is invalid for its mode and filter", stride);
  if (bytes.size() < min_size) throw_error("{} bytes cannot contain {} elements", bytes.size(), count);
  return count * stride;
}

std::string decode_meshopt_stream(const MeshoptStream& stream) {
  const auto& [bytes, mode, filter, count, stride] = stream;
  std::string output(count * stride, '\0');
  if (count == 0) return output;
  if (mode == "ATTRIBUTES" && bytes.starts_with('\xa1')) {
    AttributeStreamDecoder(stream).decode(output);
  } else {
    auto* decode = meshopt_decodeVertexBuffer;
    if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
    if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
    const auto* input = reinterpret_cast<const unsigned char*>(bytes.data());
    if (decode(output.data(), count, stride, input, bytes.size()) != 0) throw_malformed_stream();
  }
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(output.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(output.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(output.data(), count, stride);
  if (filter == "COLOR" && stride == 4) apply_color_filter<std::uint8_t>(output);
  if (filter == "COLOR" && stride == 8) apply_color_filter<std::uint16_t>(output);
  return output;
}

}  // namespace orrery::detail::assets
