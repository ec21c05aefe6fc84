// The binary encoding of FBX. A record is its end offset, its value count, the byte size of its values, its
// name, its values and its children. A record of zeros ends a list.
#include "assets/fbx/record.hpp"
#include "io/binary_reader.hpp"

#include <span>

namespace orrery::detail::assets::fbx {
namespace {

constexpr std::string_view binary_signature = "Kaydara FBX Binary";

class BinaryParser {
 public:
  explicit BinaryParser(std::string_view bytes) : bytes_(bytes) {}

  Record parse() && {
    constexpr std::size_t byte_order_offset = 22;
    read_bytes(byte_order_offset);
    byte_order_ = read_number<std::uint8_t>() == 0 ? std::endian::little : std::endian::big;
    const auto version = read_number<std::uint32_t>();
    validate_version(version);
    has_64_bit_offsets_ = version >= 7500;
    Record root;
    while (read_child(root, bytes_.size(), 0)) {
    }
    return root;
  }

 private:
  [[noreturn]] void throw_invalid_syntax(std::string_view cause) const {
    throw_error("not a valid FBX file: at byte {}, {}", offset_, cause);
  }

  std::string_view read_bytes(std::size_t size) {
    if (size > bytes_.size() - offset_) throw_invalid_syntax("the file is truncated");
    offset_ += size;
    return bytes_.substr(offset_ - size, size);
  }

  template <class T>
  T read_number() {
    const std::span<const char> bytes = read_bytes(sizeof(T));
    return load_number<T>(bytes.data(), byte_order_);
  }

  std::uint64_t read_offset() {
    return has_64_bit_offsets_ ? read_number<std::uint64_t>() : read_number<std::uint32_t>();
  }

  Value read_value() {
    Value value{.bytes = {}, .type = read_number<char>(), .byte_order = byte_order_};
    std::size_t size = 0;
    switch (value.type) {
      case 'B':
      case 'C':
      case 'Z': size = 1; break;
      case 'Y': size = 2; break;
      case 'I':
      case 'F': size = 4; break;
      case 'L':
      case 'D': size = 8; break;
      case 'S':
      case 'R': size = read_number<std::uint32_t>(); break;
      case 'b':
      case 'c':
      case 'i':
      case 'l':
      case 'f':
      case 'd':
        value.count = read_number<std::uint32_t>();
        value.is_compressed = read_number<std::uint32_t>() != 0;
        size = read_number<std::uint32_t>();
        break;
      default: throw_invalid_syntax("a value has an unknown type");
    }
    value.bytes = read_bytes(size);
    return value;
  }

  /// Appends one record to `parent`, which ends at `parent_end`. Returns false at the end of the list.
  bool read_child(Record& parent, std::size_t parent_end, int depth) {
    if (depth > max_record_depth) throw_invalid_syntax("records nest too deeply");
    std::uint64_t end = read_offset();
    const std::uint64_t value_count = read_offset();
    const std::uint64_t values_size = read_offset();
    const std::string_view name = read_bytes(read_number<std::uint8_t>());
    if (end == 0 && name.empty()) return false;
    // Some exporters omit the end of a record that has no children.
    if (end == 0) end = offset_ + std::min<std::uint64_t>(values_size, bytes_.size());
    if (end > bytes_.size()) throw_invalid_syntax("the file is truncated");
    if (end > parent_end || end < offset_ || values_size > end - offset_ || value_count > values_size)
      throw_invalid_syntax("a record has an invalid size");
    const std::size_t values_end = offset_ + values_size;
    Record& record = parent.children.emplace_back(name);
    while (record.values.size() < value_count && offset_ < values_end) record.values.push_back(read_value());
    if (offset_ > values_end) throw_invalid_syntax("a record's values exceed their declared size");
    offset_ = values_end;
    while (offset_ < end && read_child(record, end, depth + 1)) {
    }
    if (offset_ != end) throw_invalid_syntax("a record's children do not end at its declared end");
    return true;
  }

  std::string_view bytes_;
  std::size_t offset_ = 0;
  std::endian byte_order_ = std::endian::little;
  bool has_64_bit_offsets_ = false;
};

}  // namespace

bool has_binary_signature(std::string_view bytes) { return bytes.starts_with(binary_signature); }

Record parse_binary(std::string_view bytes) { return BinaryParser(bytes).parse(); }

}  // namespace orrery::detail::assets::fbx
