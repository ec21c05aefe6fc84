// The definition of `run_engine_command` in orrery. Loading the engine's shared libraries takes longer than a
// small job does, so only the program orrery-engine links them.
#include "commands.hpp"
#include "io/file_descriptor.hpp"
#include "io/subprocess.hpp"

#include <unistd.h>

namespace orrery::app {

ExitStatus run_engine_command(std::string_view name, const EngineArguments& /*arguments*/, bool /*json*/,
                              char** argv) {
  const std::filesystem::path program =
      (detail::find_module_directory() / ORRERY_ENGINE_PROGRAM).lexically_normal();
  ::execv(program.c_str(), argv);
  const std::string cause = detail::describe_error_number(errno);
  throw Error("cannot execute " + program.string() + ", which runs the subcommand " + std::string(name) +
              ": " + cause);
}

}  // namespace orrery::app
