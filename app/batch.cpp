#include "batch.hpp"

#include "output.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <print>

namespace orrery::app {

Model BufferedOutput::read_model(const std::string& file, const ReadOptions& options) {
  Model model = orrery::read_model(file, options);
  warnings.insert(warnings.end(), model.warnings.begin(), model.warnings.end());
  return model;
}

ExitStatus for_each_input(const std::vector<std::string>& files,
                          const std::function<void(const std::string&, BufferedOutput&)>& process) {
  const auto process_file = [&](std::size_t index) {
    BufferedOutput output;
    try {
      process(files[index], output);
    } catch (const Error& error) {
      output.error = error.what();
    }
    return output;
  };
  ExitStatus status = success;
  const auto print_output = [&](const BufferedOutput& output) {
    print_warnings(output.warnings);
    std::print("{}", output.text);
    if (output.error) {
      print_diagnostic("error", *output.error);
      status = input_error;
    }
  };
  if (files.size() == 1) {  // Starting the thread pool would dominate a small job.
    print_output(process_file(0));
    return status;
  }

  std::size_t next_index = 0;
  const auto generate_index = [&](tbb::flow_control& flow) {
    if (next_index == files.size()) flow.stop();
    return next_index++;
  };
  // Isolation stops a thread that blocks inside one input from starting another, so at most one model for
  // each core is in memory.
  const auto process_isolated = [&](std::size_t index) {
    return tbb::this_task_arena::isolate([&] { return process_file(index); });
  };
  constexpr std::size_t max_inputs_in_flight = 256;
  using enum tbb::filter_mode;
  tbb::parallel_pipeline(max_inputs_in_flight,
                         tbb::make_filter<void, std::size_t>(serial_in_order, generate_index) &
                             tbb::make_filter<std::size_t, BufferedOutput>(parallel, process_isolated) &
                             tbb::make_filter<BufferedOutput, void>(serial_in_order, print_output));
  return status;
}

}  // namespace orrery::app
