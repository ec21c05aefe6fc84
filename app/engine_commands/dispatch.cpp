// The definition of `run_engine_command` in orrery-engine.
#include "commands.hpp"

namespace orrery::app {

ExitStatus run_engine_command(std::string_view name, const EngineArguments& arguments, bool json,
                              char** /*argv*/) {
  if (name == "render") return run_render(arguments.render, json);
  if (name == "view") return run_view(arguments.render, json);
  if (name == "simulate") return run_simulate(arguments.simulate, json);
  if (name == "demo") return run_demo(arguments.demo, json);
  return run_doctor(json);
}

}  // namespace orrery::app
