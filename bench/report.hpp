// Collects benchmark results and prints them as a table or as JSON lines.
#pragma once

#include "timing.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace orrery::bench {

/// The result of one benchmark on one input.
struct ResultRow {
  std::string name;         ///< "suite/benchmark".
  std::string input;        ///< The model or generated workload.
  std::string peer{};       ///< What Orrery is compared with; empty if the benchmark has no peer.
  double orrery_ns = 0;     ///< Orrery's time per operation.
  double peer_ns = 0;       ///< The peer's time per operation; 0 if it was not measured.
  double target_ratio = 0;  ///< The minimum `ratio()` that meets the target; 0 if there is no target.
  std::string note{};       ///< Further results, such as counts and quality metrics.

  /// Orrery's speedup over the peer.
  [[nodiscard]] double ratio() const { return peer_ns / orrery_ns; }
};

class Report {
 public:
  /// Rows are printed as JSON lines if `use_json` is set, and as a table otherwise.
  explicit Report(bool use_json) : use_json_(use_json) {}

  /// Prints `row` and includes it in the summary and the chart.
  void add_row(const ResultRow& row);

  /// Times `run_orrery` and `run_peer`, each of which performs `operation_count` operations per call, and
  /// adds `row` with the times per operation. `run_peer` is empty if the peer is unavailable.
  void time_and_add_row(ResultRow row, const TimedFunction& run_orrery, const TimedFunction& run_peer,
                        std::size_t operation_count = 1);

  /// Records the outcome of a target that is not a time ratio, such as a memory limit. Returns `note`, marked
  /// as missed unless `is_met`. A missed target does not fail the run.
  std::string record_target(bool is_met, const std::string& note);

  /// Unless `is_correct`, prints `failure_message` and makes the run fail.
  void check_result(bool is_correct, const std::string& failure_message);

  /// Prints the numbers of failed checks, missed targets and missing peers to standard error.
  void print_summary() const;

  [[nodiscard]] bool has_failures() const { return failed_check_count_ != 0; }

  /// Returns an SVG bar chart of the lowest ratio of each benchmark that has a target ratio.
  [[nodiscard]] std::string to_svg_chart() const;

 private:
  void update_worst_row(const ResultRow& row);

  bool use_json_;
  bool has_printed_header_ = false;
  /// For each benchmark name and peer with a target ratio, the row with the lowest ratio.
  std::vector<ResultRow> worst_rows_;
  int missed_target_count_ = 0;
  int missing_peer_count_ = 0;
  int failed_check_count_ = 0;
};

}  // namespace orrery::bench
