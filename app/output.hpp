// Text, JSON and diagnostic output shared by the subcommands.
#pragma once

#include <orrery/assets/read_model.hpp>
#include <orrery/core/error.hpp>
#include <orrery/geometry/sphere.hpp>

#include <nlohmann/json_fwd.hpp>

#include <chrono>
#include <span>
#include <string>
#include <string_view>

namespace orrery::app {

using Json = nlohmann::ordered_json;

/// The widest that a column of part or link names is padded, in characters.
inline constexpr std::size_t max_name_column_width = 40;

/// Prints "orrery: <severity>: <message>" to standard error, with control characters escaped.
void print_diagnostic(const char* severity, std::string_view message) noexcept;

/// Prints each of `warnings` with `print_diagnostic`.
void print_warnings(std::span<const std::string> warnings);

/// Reads the model in `file`, and prints its warnings.
Model read_model_and_warn(const std::string& file, const ReadOptions& options = {});

/// Returns `function()`. If that throws Error, rethrows it with "<file>: " before the message.
template <class Function>
auto with_file_context(const std::string& file, const Function& function) {
  try {
    return function();
  } catch (const Error& error) {
    throw Error(file + ": " + error.what());
  }
}

/// Returns `text` with C-style escapes, so that a name from a file cannot inject terminal control sequences.
std::string escape_control_characters(std::string_view text);

/// Returns "center (x, y, z)  radius r", to about seven significant digits of the radius. The radius is
/// rounded up so that the printed sphere encloses `sphere`.
std::string format_sphere(const DSphere& sphere);
/// Returns "(x, y, z)" with seven significant digits.
std::string format_point(const glm::dvec3& point);

Json to_json(const glm::dvec3& point);
Json to_json(const DSphere& sphere);
/// Serialises `json` as one line that ends in a newline. Invalid UTF-8 becomes U+FFFD.
std::string to_json_line(const Json& json);
/// Prints `to_json_line(json)` to standard output.
void print_json_line(const Json& json);

class Stopwatch {
 public:
  /// Restarts the stopwatch, and returns the milliseconds since construction or the previous call.
  double restart() {
    const auto previous_start = start_;
    start_ = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::milli>(start_ - previous_start).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace orrery::app
