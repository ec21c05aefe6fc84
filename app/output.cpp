#include "output.hpp"

#include <glm/geometric.hpp>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdio>
#include <format>
#include <print>

namespace orrery::app {
namespace {

/// Passes each character of `text` to `write_char`, with control characters replaced by C-style escapes.
/// It does not allocate, so it can report std::bad_alloc.
template <class WriteChar>
void write_escaped(std::string_view text, const WriteChar& write_char) {
  constexpr std::string_view hex_digits = "0123456789abcdef";
  constexpr unsigned char ascii_delete = 0x7f;
  for (const unsigned char c : text) {
    if (c >= ' ' && c != ascii_delete) {
      write_char(c);
      continue;
    }
    write_char('\\');
    if (c == '\n' || c == '\t') {
      write_char(c == '\n' ? 'n' : 't');
    } else {
      write_char('x');
      write_char(hex_digits[c / 16]);
      write_char(hex_digits[c % 16]);
    }
  }
}

}  // namespace

void print_diagnostic(const char* severity, std::string_view message) noexcept {
  std::fflush(stdout);
  std::fputs("orrery: ", stderr);
  std::fputs(severity, stderr);
  std::fputs(": ", stderr);
  write_escaped(message, [](char c) { std::fputc(c, stderr); });
  std::fputc('\n', stderr);
}

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) print_diagnostic("warning", warning);
}

Model read_model_and_warn(const std::string& file, const ReadOptions& options) {
  Model model = read_model(file, options);
  print_warnings(model.warnings);
  return model;
}

std::string escape_control_characters(std::string_view text) {
  std::string escaped;
  write_escaped(text, [&](char c) { escaped += c; });
  return escaped;
}

std::string format_sphere(const DSphere& sphere) {
  const auto format_with_digits = [](const glm::dvec3& center, double radius, int center_digits) {
    return std::format("center ({1:.{0}g}, {2:.{0}g}, {3:.{0}g})  radius {4:.8g}", center_digits, center.x,
                       center.y, center.z, radius);
  };
  if (sphere.radius == 0) return format_with_digits(sphere.center, 0, 17);
  // One unit in the seventh significant digit of the radius.
  const double quantum = std::pow(10.0, std::floor(std::log10(sphere.radius)) - 6);
  const glm::dvec3 center = glm::round(sphere.center / quantum) * quantum + 0.0;  // Adding 0 turns -0 into 0.
  // The second term covers the error of printing the centre with 15 digits.
  const double center_error = glm::distance(center, sphere.center) + 1e-14 * glm::length(center);
  return format_with_digits(center, std::ceil((sphere.radius + center_error) / quantum) * quantum, 15);
}

std::string format_point(const glm::dvec3& point) {
  return std::format("({:.7g}, {:.7g}, {:.7g})", point.x + 0.0, point.y + 0.0, point.z + 0.0);
}

Json to_json(const glm::dvec3& point) { return {point.x, point.y, point.z}; }

Json to_json(const DSphere& sphere) {
  return {{"center", to_json(sphere.center)}, {"radius", sphere.radius}};
}

std::string to_json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

void print_json_line(const Json& json) { std::print("{}", to_json_line(json)); }

}  // namespace orrery::app
