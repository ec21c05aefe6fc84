// The text encoding of FBX. A record is `Name: value, value { children }`, an array is `*count { a: numbers
// }`, and a semicolon starts a comment. Line breaks have no meaning.
#include "assets/fbx/record.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::assets::fbx {
namespace {

/// Returns the version in the comment that starts a file, such as "; FBX 6.1.0 project file", or 0.
int parse_version_comment(std::string_view text) {
  constexpr std::string_view prefix = "; FBX ";
  if (!text.starts_with(prefix)) return 0;
  const double version = parse_number_or_nan(text.substr(prefix.size(), 3));
  return version > 0 && version < 10 ? static_cast<int>(std::lround(version * 1000)) : 0;
}

class TextParser {
 public:
  explicit TextParser(std::string_view text) : text_(text) {}

  Record parse() && {
    if (const int version = parse_version_comment(text_); version != 0) validate_version(version);
    Record root;
    while (seek_token()) {
      const Record& version = read_child(root, 0).find_child("FBXVersion");
      if (version.exists()) validate_version(version.get_integer());
    }
    return root;
  }

 private:
  [[noreturn]] void throw_invalid_syntax(const std::string& cause) const {
    TextScanner scanner(text_);
    scanner.advance(std::min(offset_, scanner.remaining().size()));
    scanner.throw_at_line("not a valid FBX file: " + cause);
  }

  /// Skips whitespace, commas and comments. Returns false at the end of the text.
  bool seek_token() {
    for (; offset_ < text_.size(); ++offset_) {
      const char c = text_[offset_];
      if (c == ';') {
        offset_ = std::min(text_.find_first_of("\r\n", offset_), text_.size()) - 1;
      } else if (c != ',' && static_cast<unsigned char>(c) > ' ' && c != '\x1a') {
        return true;
      }
    }
    return false;
  }

  /// Consumes `c` if it is the next token.
  bool accept_character(char c) {
    if (!seek_token() || text_[offset_] != c) return false;
    ++offset_;
    return true;
  }

  /// Consumes and returns the text before `terminator`, and consumes that too.
  std::string_view read_until(char terminator) {
    const std::size_t end = text_.find(terminator, offset_);
    if (end == std::string_view::npos) throw_invalid_syntax("the file is truncated");
    const std::size_t start = std::exchange(offset_, end + 1);
    return text_.substr(start, end - start);
  }

  /// Consumes a name or a number. Throws Error if there is neither.
  std::string_view read_word() {
    if (!seek_token()) throw_invalid_syntax("the file is truncated");
    const std::size_t start = offset_;
    while (offset_ < text_.size() && static_cast<unsigned char>(text_[offset_]) > ' ' &&
           !std::string_view(",:;{}\"").contains(text_[offset_]))
      ++offset_;
    if (offset_ == start) throw_invalid_syntax("unexpected " + quote_for_message(text_.substr(start, 1)));
    return text_.substr(start, offset_ - start);
  }

  Value read_array() {
    const double count = parse_number_or_nan(read_word());
    if (!(count >= 0 && count <= static_cast<double>(text_.size())) || !accept_character('{'))
      throw_invalid_syntax("an array has an invalid element count");
    Value array{.bytes = {}, .type = Value::text_array, .count = static_cast<std::size_t>(count)};
    if (accept_character('}')) return array;
    read_word();
    if (!accept_character(':')) throw_invalid_syntax("expected \"a:\" in an array");
    array.bytes = read_until('}');
    return array;
  }

  /// Reads values up to a brace, or to the name of the next record.
  void read_values(Record& record) {
    while (seek_token() && text_[offset_] != '{' && text_[offset_] != '}') {
      if (accept_character('"')) {
        record.values.push_back({read_until('"'), Value::text_string});
      } else if (accept_character('*')) {
        record.values.push_back(read_array());
      } else {
        const std::size_t start = offset_;
        const std::string_view word = read_word();
        if (accept_character(':')) {
          offset_ = start;
          return;
        }
        record.values.push_back({word, Value::text_word});
      }
    }
  }

  const Record& read_child(Record& parent, int depth) {
    if (depth > max_record_depth) throw_invalid_syntax("records nest too deeply");
    Record& record = parent.children.emplace_back(read_word());
    if (!accept_character(':'))
      throw_invalid_syntax("expected a name and a colon, but found " + quote_for_message(record.name));
    read_values(record);
    if (accept_character('{')) {
      while (!accept_character('}')) read_child(record, depth + 1);
    }
    return record;
  }

  std::string_view text_;
  std::size_t offset_ = 0;
};

}  // namespace

Record parse_text(std::string_view text) { return TextParser(text).parse(); }

}  // namespace orrery::detail::assets::fbx
