#include "commands.hpp"
#include "output.hpp"

#include <orrery/bounds/instruction_set.hpp>
#include <orrery/render/device.hpp>

#include <nlohmann/json.hpp>

#include <format>
#include <print>

namespace orrery::app {

ExitStatus run_doctor(bool json) {
  Json system_info{{"version", ORRERY_VERSION}, {"instruction_set", instruction_set()}};
  std::string text;
  const auto add_line = [&](std::string_view name, const auto& value) {
    text += std::format("{:36}{}\n", name, value);
  };
  add_line("version", ORRERY_VERSION);
  add_line("vector instructions", instruction_set());
  ExitStatus status = success;
  try {
    const HeadlessContext context;
    const Device device = current_device();
    system_info.update({{"renderer", device.renderer},
                        {"vendor", device.vendor},
                        {"gl_version", device.version},
                        {"software", device.software},
                        {"skipped", context.skipped()}});
    for (const std::string& reason : context.skipped()) add_line("skipped", reason);
    add_line("renderer", device.renderer + (device.software ? ", in software" : ""));
    add_line("OpenGL", device.version);
    for (const Limits::Field& field : Limits::fields) {
      system_info["limits"][field.name] = device.limits.*field.value;
      add_line(field.name, device.limits.*field.value);
    }
  } catch (const Error& error) {
    system_info["renderer"] = nullptr;
    print_diagnostic("error", error.what());
    status = input_error;
  }
  if (json) {
    print_json_line(system_info);
  } else {
    std::print("{}", text);
  }
  return status;
}

}  // namespace orrery::app
