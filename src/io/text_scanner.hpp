// A tokenizer for line-oriented text formats: OBJ, MTL, STL, PLY and OFF.
#pragma once

#include "core/assert.hpp"
#include "io/binary_reader.hpp"
#include "io/parse_number.hpp"

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::detail {

/// Whether `token` equals `keyword`, ignoring the ASCII case of `token`. `keyword` must be in lower case.
bool equals_ignoring_case(std::string_view token, std::string_view keyword);

/// Returns untrusted `text` in double quotes, truncated to 80 bytes, with '?' for each control character.
std::string quote_for_message(std::string_view text);

/// Parses `token`, and returns NaN unless all of it is a number. It is for vertex attributes and material
/// values, which are repaired if invalid. Positions use `TextScanner::read_number`, which throws.
double parse_number_or_nan(std::string_view token);

/// Whether `bytes` starts with a UTF-16 byte-order mark of either byte order.
bool has_utf16_bom(std::string_view bytes);

/// Reads whitespace-separated tokens. A line ends in LF, CRLF or CR, and a trailing backslash continues it.
/// `#` starts a comment. The text is UTF-8, unless a byte-order mark selects UTF-16.
class TextScanner {
 public:
  /// `bytes` must outlive the scanner. Throws Error if it has a UTF-16 byte-order mark but is not UTF-16.
  explicit TextScanner(std::string_view bytes);
  TextScanner(const TextScanner&) = delete;
  TextScanner& operator=(const TextScanner&) = delete;

  /// Skips spaces and tabs. Returns whether the current line has another token.
  [[gnu::always_inline]] bool seek_token_on_line() {
    skip_while(is_blank);
    if (next_ == end_) return false;
    if (*next_ > '#' && *next_ != '\\') return true;
    return !is_newline(*next_) && seek_token_slow_path();
  }

  /// Advances to the next token, on the current line or a later one. Returns false at the end of the text.
  [[gnu::always_inline]] bool seek_token() {
    while (!seek_token_on_line()) {
      skip_line();
      if (next_ == end_) return false;
      ++next_;
    }
    return true;
  }

  /// Advances to the current line's terminator, or to a NUL byte.
  [[gnu::always_inline]] void skip_line() {
    const auto is_in_line = [](char c) { return !is_newline(c) && c != '\0'; };
    if (next_ == end_ || !is_in_line(*next_)) return;
    // SWAR: test eight bytes at a time, and stop at the first that is less than ' '.
    constexpr std::uint64_t low_bits = 0x0101010101010101;
    for (; end_ - next_ >= 8; next_ += 8) {
      const auto chunk = load_number<std::uint64_t>(next_);
      if (const std::uint64_t control_bits = (chunk - ' ' * low_bits) & ~chunk & 0x80 * low_bits;
          control_bits != 0) {
        next_ += std::countr_zero(control_bits) / 8;
        break;
      }
    }
    skip_while(is_in_line);
  }

  /// Advances to the next token, on any line. If it equals `token`, consumes it and returns true.
  [[gnu::always_inline]] bool accept_token(std::string_view token) {
    if (!seek_token() || end_ - next_ < std::ssize(token) ||
        std::memcmp(next_, token.data(), token.size()) != 0 ||
        (end_ - next_ > std::ssize(token) && !is_separator(next_[token.size()])))
      return false;
    next_ += token.size();
    return true;
  }

  /// Consumes and returns the next token on the current line, or an empty view if there is none.
  std::string_view read_token() {
    if (!seek_token_on_line()) return {};
    const char* first = next_;
    skip_token();
    return {first, next_};
  }

  /// Consumes the rest of the current token.
  void skip_token() {
    skip_while([](char c) { return !is_separator(c); });
  }

  /// Consumes and returns the rest of the current line, trimmed. `#` does not start a comment in it.
  std::string_view read_rest_of_line();

  /// Advances to the terminator of the current line or, if a backslash continues it, of its last
  /// continuation.
  [[gnu::always_inline]] void skip_continued_line() {
    const char* const first = next_;
    skip_line();
    if (next_ == first || (next_[-1] != '\\' && !is_blank(next_[-1]))) return;
    next_ = first;
    for (bool is_continued = true; is_continued;) {
      const std::string_view line = read_rest_of_line();
      is_continued = line.ends_with('\\') && !line.contains('#') && accept_newline();
    }
  }

  /// Returns `read_rest_of_line`, joined with its continuations. A backslash that ends a word is kept,
  /// because it may end a path.
  std::string read_continued_line();

  /// Reads the next token on the current line. Throws Error unless it is a finite number.
  [[gnu::always_inline]] double read_number() {
    double value = 0;
    const char* first = parse_token(value, "a number");
    if (!at_separator() || !std::isfinite(value)) throw_unexpected_token(first, "a finite number");
    return value;
  }

  /// Reads the next token on the current line, up to a separator or `delimiter`. Throws Error unless it is an
  /// integer.
  [[gnu::always_inline]] std::int64_t read_integer(char delimiter = ' ') {
    std::int64_t value = 0;
    const char* first = parse_token(value, "an integer");
    if (!at_separator() && *next_ != delimiter) throw_unexpected_token(first, "an integer");
    return value;
  }

  /// Reads an integer. Throws Error unless it is in [0, max_count]. `plural_noun` names what it counts.
  std::size_t read_count(std::size_t max_count, std::string_view plural_noun);

  /// The text that has not been consumed, in UTF-8.
  [[nodiscard]] std::string_view remaining() const { return {next_, end_}; }
  /// Consumes `byte_count` bytes, which must not exceed the size of `remaining()`.
  void advance(std::size_t byte_count) {
    ORRERY_ASSERT(byte_count <= remaining().size());
    next_ += byte_count;
  }

  /// Throws Error with the message "line <current line number>: <cause>".
  [[noreturn]] void throw_at_line(const std::string& cause) const;

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_newline(char c) { return c == '\n' || c == '\r'; }

  static bool is_separator(char c) { return static_cast<unsigned char>(c) <= ' ' || c == '#' || c == '\\'; }
  [[nodiscard]] bool at_separator() const { return next_ == end_ || is_separator(*next_); }

  /// Advances a local pointer: a char may alias `next_`, so a loop on the member would store it at each step.
  template <class Predicate>
  [[gnu::always_inline]] void skip_while(const Predicate& predicate) {
    const char* next = next_;
    while (next != end_ && predicate(*next)) ++next;
    next_ = next;
  }

  /// Parses a number with an optional '+' into `value`, and returns the start of its token. `expected`
  /// describes the number in the error message.
  template <class T>
  [[gnu::always_inline]] const char* parse_token(T& value, const char* expected) {
    if (!seek_token_on_line()) throw_unexpected_token(next_, expected);
    const char* first = next_;
    const bool has_plus_sign = *first == '+' && first + 1 != end_ && first[1] != '-';
    const auto [last, error] = parse_number(has_plus_sign ? first + 1 : first, end_, value);
    if (error != std::errc()) throw_unexpected_token(first, expected);
    next_ = last;
    return first;
  }

  /// Consumes a line terminator, and returns whether there was one.
  bool accept_newline();
  /// The rare cases of `seek_token_on_line`: comments, line continuations, control and non-ASCII characters.
  bool seek_token_slow_path();
  [[noreturn]] void throw_unexpected_token(const char* token, const char* expected);

  /// Owns the text if it was converted from UTF-16.
  std::string decoded_;
  const char* begin_;
  const char* next_;
  const char* end_;
};

}  // namespace orrery::detail
