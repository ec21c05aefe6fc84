#include "io/text_scanner.hpp"

#include "core/format.hpp"
#include "io/file_descriptor.hpp"

#include <iconv.h>

#include <algorithm>

namespace orrery::detail {
namespace {

std::string decode_utf16(std::string_view bytes) {
  // A two-byte code unit becomes at most three bytes of UTF-8.
  std::string text(bytes.size() / 2 * 3, '\0');
  char* input = const_cast<char*>(bytes.data());  // iconv() does not write to its input.
  char* output = text.data();
  std::size_t input_remaining = bytes.size();
  std::size_t output_remaining = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw_errno();
  iconv(converter, &input, &input_remaining, &output, &output_remaining);
  iconv_close(converter);
  if (input_remaining != 0) throw Error("the file is marked as UTF-16, but is not valid UTF-16");
  text.resize(text.size() - output_remaining);
  return text;
}

/// Whether `text` is the NUL terminator or the block padding with which some exporters end a file. A longer
/// run of NUL bytes is the unwritten part of an interrupted copy.
bool is_trailing_padding(std::string_view text) {
  constexpr std::size_t max_padding_bytes = 512;
  using namespace std::string_view_literals;
  return text.size() <= max_padding_bytes &&
         text.find_first_not_of("\0 \t\r\n\x1a"sv) == std::string_view::npos;
}

}  // namespace

bool equals_ignoring_case(std::string_view token, std::string_view keyword) {
  return std::ranges::equal(token, keyword,
                            [](char a, char b) { return (a >= 'A' && a <= 'Z' ? a - 'A' + 'a' : a) == b; });
}

std::string quote_for_message(std::string_view text) {
  constexpr std::size_t max_length = 80;
  std::string printable(text.substr(0, max_length));
  std::ranges::replace_if(printable, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return '"' + printable + (text.size() > max_length ? "...\"" : "\"");
}

double parse_number_or_nan(std::string_view token) {
  if (token.starts_with('+')) token.remove_prefix(1);
  if (token.empty()) return std::nan("");
  double value = 0;
  const auto [last, error] = parse_number(token.data(), token.data() + token.size(), value);
  return error == std::errc() && last == token.data() + token.size() ? value : std::nan("");
}

bool has_utf16_bom(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

TextScanner::TextScanner(std::string_view bytes) {
  if (has_utf16_bom(bytes)) bytes = decoded_ = decode_utf16(bytes);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  begin_ = next_ = bytes.data();
  end_ = begin_ + bytes.size();
}

bool TextScanner::seek_token_slow_path() {
  for (; next_ != end_; ++next_) {
    const char c = *next_;
    if (is_newline(c) || c == '#') return false;
    if (c == '\\') {
      const char* line_end = std::find_if_not(next_ + 1, end_, is_blank);
      if (line_end == end_ || !is_newline(*line_end)) throw_at_line("a backslash may only end a line");
      next_ = std::string_view(line_end, end_).starts_with("\r\n") ? line_end + 1 : line_end;
    } else if (static_cast<unsigned char>(c) > ' ') {
      return true;
    } else if (c == '\0' && is_trailing_padding(remaining())) {
      next_ = end_;
      return false;
    } else if (!is_blank(c) && c != '\f' && c != '\v' && c != '\x1a') {  // 0x1a is the DOS end-of-file mark.
      throw_at_line("found binary data where text was expected");
    }
  }
  return false;
}

std::string_view TextScanner::read_rest_of_line() {
  const char* first = std::find_if_not(next_, end_, is_blank);
  skip_line();
  const char* last = next_;
  while (last > first && is_blank(last[-1])) --last;
  return {first, last};
}

bool TextScanner::accept_newline() {
  if (next_ == end_ || !is_newline(*next_)) return false;
  next_ += remaining().starts_with("\r\n") ? 2 : 1;
  return true;
}

std::string TextScanner::read_continued_line() {
  std::string text(read_rest_of_line());
  while (text.ends_with('\\') && (text.size() == 1 || is_blank(text[text.size() - 2])) && accept_newline()) {
    text.pop_back();
    text += read_rest_of_line();
  }
  text.erase(text.find_last_not_of(" \t") + 1);
  return text;
}

std::size_t TextScanner::read_count(std::size_t max_count, std::string_view plural_noun) {
  const std::int64_t value = read_integer();
  if (value < 0) throw_at_line(format_text("the file declares {} {}", value, plural_noun));
  if (static_cast<std::size_t>(value) > max_count)
    throw_at_line(format_text("the file declares {} {}; the limit is {}", value, plural_noun, max_count));
  return static_cast<std::size_t>(value);
}

void TextScanner::throw_at_line(const std::string& cause) const {
  std::size_t line_number = 1;
  for (const char* c = begin_; c != next_; ++c) {
    if (*c == '\r' || (*c == '\n' && (c == begin_ || c[-1] != '\r'))) ++line_number;
  }
  throw_error("line {}: {}", line_number, cause);
}

void TextScanner::throw_unexpected_token(const char* token, const char* expected) {
  next_ = token;
  const std::string_view actual = read_token();
  if (actual.empty())
    throw_at_line(format_text("expected {}, but {}", expected,
                              next_ == end_ ? "the file is truncated" : "the line ends"));
  const char* hint = actual.contains(',') ? " (use a decimal point, and spaces between numbers)" : "";
  throw_at_line(format_text("expected {}, but found {}{}", expected, quote_for_message(actual), hint));
}

}  // namespace orrery::detail
