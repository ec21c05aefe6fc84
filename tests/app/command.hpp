// A fixture that runs the `orrery` executable as a subprocess.
#pragma once

#include "support/files.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <nlohmann/json.hpp>

namespace orrery::test {

using Json = nlohmann::json;
using testing::HasSubstr;

struct ProcessResult {
  int exit_status;
  std::string standard_output;
  std::string standard_error;

  /// Parses each line of standard output as a JSON value.
  [[nodiscard]] std::vector<Json> parse_json_lines() const {
    std::vector<Json> values;
    std::istringstream stream(standard_output);
    for (std::string line; std::getline(stream, line);) values.push_back(Json::parse(line));
    return values;
  }
};

class Command : public testing::Test {
 protected:
  /// Runs `orrery` through a shell, in `directory`. `shell_prefix` goes before the executable, and can set
  /// environment variables or limits.
  ProcessResult run_orrery(const std::string& arguments, const std::string& shell_prefix = "") {
    const std::string command_line = "cd '" + directory.path().string() + "' && " + shell_prefix +
                                     " '" ORRERY_COMMAND "' >out 2>err " + arguments;
    const int wait_status = std::system(command_line.c_str());  // NOLINT(concurrency-mt-unsafe)
    return {WEXITSTATUS(wait_status), read_file(directory.path() / "out"),
            read_file(directory.path() / "err")};
  }

  TemporaryDirectory directory;
};

}  // namespace orrery::test
