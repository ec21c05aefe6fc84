// Runs one subcommand over many input files in parallel.
#pragma once

#include "commands.hpp"

#include <orrery/assets/read_model.hpp>

#include <format>
#include <functional>

namespace orrery::app {

/// The output for one input file, buffered until that of every earlier input has been printed.
struct BufferedOutput {
  /// Appends formatted text to `text`.
  template <class... Values>
  void print(std::format_string<Values...> format, Values&&... values) {
    std::format_to(std::back_inserter(text), format, std::forward<Values>(values)...);
  }

  /// Reads the model in `file`, and appends its warnings to `warnings`.
  Model read_model(const std::string& file, const ReadOptions& options = {});

  std::string text;  ///< Goes to standard output.
  std::vector<std::string> warnings;
  std::optional<std::string> error;
};

/// Calls `process` for each of `files` in parallel, and prints the outputs in input order. If `process`
/// throws Error, the error is reported, the other files are still processed, and the result is `input_error`.
ExitStatus for_each_input(const std::vector<std::string>& files,
                          const std::function<void(const std::string&, BufferedOutput&)>& process);

}  // namespace orrery::app
