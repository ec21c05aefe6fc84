// Option parsers shared by the subcommands.
#pragma once

#include "commands.hpp"

#include <CLI/CLI.hpp>

#include <format>

namespace orrery::app {

/// Adds an option that accepts one of the names in `choices`, and stores that name's value in `value`.
template <class T>
void add_choice_option(CLI::App& command, const std::string& name, T& value,
                       const std::vector<std::pair<std::string, T>>& choices, const std::string& help) {
  const auto store_choice = [&value, choices](const std::string& choice) {
    value = std::ranges::find(choices, choice, &std::pair<std::string, T>::first)->second;
  };
  command.add_option_function<std::string>(name, store_choice, help)
      ->check(CLI::IsMember(choices))
      ->type_name("");
}

/// Parses a comma-separated list. Returns an empty vector unless every element is a finite number.
inline std::vector<double> parse_numbers(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string& token : CLI::detail::split(text, ',')) {
    if (!CLI::detail::lexical_cast(CLI::detail::trim_copy(token), numbers.emplace_back()) ||
        !std::isfinite(numbers.back()))
      return {};
  }
  return numbers;
}

/// Returns the number in `text`, or 0 unless it is one finite, positive number.
inline double parse_positive_number(const std::string& text) {
  const std::vector<double> numbers = parse_numbers(text);
  return numbers.size() == 1 ? std::max(numbers[0], 0.0) : 0;
}

/// Returns the number in `text`, or 0 unless it is an integer in [1, `max`].
inline std::size_t parse_count(const std::string& text, std::size_t max) {
  const double count = parse_positive_number(text);
  return count == std::floor(count) && count <= static_cast<double>(max) ? static_cast<std::size_t>(count)
                                                                         : 0;
}

/// Throws the usage error "<name>: must be <requirement>, got "<text>"".
[[noreturn]] inline void throw_invalid_option(const std::string& name, std::string_view requirement,
                                              const std::string& text) {
  throw CLI::ValidationError(name, std::format("must be {}, got {:?}", requirement, text));
}

/// Throws the usage error `message` unless `condition` is true.
inline void require_usage(bool condition, const std::string& message) {
  if (!condition) throw CLI::ValidationError(message);
}

/// Returns the result of `infer_format` for `output_file`, and rethrows its Error as a usage error.
template <class Format>
Format infer_output_format(const std::string& output_file,
                           Format (*infer_format)(const std::filesystem::path&, std::string_view)) {
  try {
    return infer_format(output_file, "without --format, -o");
  } catch (const Error& error) {
    throw CLI::ValidationError(error.what());
  }
}

/// Throws a usage error unless one file can be saved as `output_file`, or printed if that is empty.
inline void validate_single_output(std::size_t input_count, const std::string& output_file, bool json) {
  require_usage(input_count == 1, std::format("-o and --format require one input, got {}", input_count));
  require_usage(!json || !output_file.empty(), "with --json, --format requires -o");
}

/// Adds an option with one value, which the help text shows as `placeholder`. `parse` stores the value and
/// returns whether it is valid; if it is not, the usage error quotes `requirement`.
inline CLI::Option* add_parsed_option(CLI::App& command, const std::string& name, const char* placeholder,
                                      const char* help, const std::string& requirement,
                                      const std::function<bool(const std::string&)>& parse) {
  const auto parse_or_throw = [=](const std::string& text) {
    if (!parse(text)) throw_invalid_option(name, requirement, text);
  };
  return command.add_option_function<std::string>(name, parse_or_throw, help)->option_text(placeholder);
}

/// Adds a repeatable option with values of the form KEY=VALUE. `parse(key, value)` stores one pair and
/// returns whether it is valid. The help text shows `requirement` up to its first comma.
inline CLI::Option* add_key_value_option(
    CLI::App& command, const std::string& name, const std::string& requirement, const std::string& help,
    const std::function<bool(const std::string&, const std::string&)>& parse) {
  const auto parse_or_throw = [=](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t separator = pair.find('=');
      if (separator == std::string::npos || !parse(pair.substr(0, separator), pair.substr(separator + 1)))
        throw_invalid_option(name, requirement, pair);
    }
  };
  return command.add_option_function<std::vector<std::string>>(name, parse_or_throw, help)
      ->allow_extra_args(false)
      ->option_text(requirement.substr(0, requirement.find(',')));
}

/// Adds an option for one finite, positive number.
inline CLI::Option* add_positive_number_option(CLI::App& command, const char* name, const char* placeholder,
                                               const char* help, double& value) {
  return add_parsed_option(command, name, placeholder, help, "a positive number",
                           [&value](const std::string& text) {
                             value = parse_positive_number(text);
                             return value != 0;
                           });
}

/// Adds an option for an integer in [`min`, `max`], where `min` is positive.
inline CLI::Option* add_count_option(CLI::App& command, const char* name, const char* help, std::size_t min,
                                     std::size_t max, std::size_t& count) {
  return add_parsed_option(command, name, "N", help, std::format("an integer in [{}, {}]", min, max),
                           [=, &count](const std::string& text) {
                             count = parse_count(text, max);
                             return count >= min;
                           });
}

/// Adds `--count`, a number of spheres.
inline CLI::Option* add_sphere_count_option(CLI::App& command, const char* help, std::size_t& count) {
  return add_count_option(command, "--count", help, 1, max_cover_spheres, count);
}

/// Adds `-o`, the path of a PNG file.
inline CLI::Option* add_png_output_option(CLI::App& command, std::string& output_file) {
  return add_parsed_option(command, "-o,--output", "FILE.png", "Path of the output image",
                           "a path that ends in .png", [&output_file](const std::string& path) {
                             output_file = path;
                             return get_lowercase_extension(path) == ".png";
                           });
}

/// Adds an option for a simulated duration of at most one day. `seconds` is a double, or an optional one.
inline CLI::Option* add_duration_option(CLI::App& command, const char* name, const char* help,
                                        auto& seconds) {
  return add_parsed_option(command, name, "S", help, "a number in [0, 86400] s",
                           [&seconds](const std::string& text) {
                             const std::vector<double> numbers = parse_numbers(text);
                             if (numbers.size() != 1) return false;
                             seconds = numbers[0];
                             return seconds >= 0 && seconds <= 86400;
                           });
}

/// Adds a repeatable option for joint positions, of which later ones override earlier ones.
inline CLI::Option* add_joint_values_option(CLI::App& command, const std::string& name, const char* help,
                                            JointValues& values) {
  const auto parse_or_throw = [name, &values](const std::vector<std::string>& lists) {
    try {
      for (const std::string& list : lists) {
        for (const auto& [joint, value] : parse_joint_values(list)) values[joint] = value;
      }
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::vector<std::string>>(name, parse_or_throw, help)
      ->allow_extra_args(false)
      ->option_text("NAME=VALUE,...")
      ->group("Robots");
}

/// Adds `--visual`, `--visual-fallback` and `--package`.
inline void add_robot_options(CLI::App& command, RobotOptions& robot) {
  command.add_flag("--visual", robot.visual, "Use the visual geometry, not the collision geometry")
      ->group("Robots");
  command
      .add_flag("--visual-fallback", robot.visual_fallback,
                "Use the visual geometry of links with no collision geometry")
      ->group("Robots");
  add_key_value_option(command, "--package", "NAME=DIR", "Resolve package://NAME to the directory DIR",
                       [&](const std::string& package, const std::string& directory) {
                         robot.packages[package] = directory;
                         return !directory.empty();
                       })
      ->group("Robots");
}

}  // namespace orrery::app
