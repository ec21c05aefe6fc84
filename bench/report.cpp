#include "report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>
#include <format>
#include <print>

namespace orrery::bench {
namespace {

constexpr const char* missed_target_prefix = "MISSED  ";
constexpr const char* table_row_format = "{:22} {:32} {:>11} {:14} {:>11} {:>7} {:>7}  {}\n";

bool has_peer_time(const ResultRow& row) { return row.peer_ns > 0; }

bool is_peer_missing(const ResultRow& row) { return !row.peer.empty() && !has_peer_time(row); }

bool is_below_target(const ResultRow& row) { return has_peer_time(row) && row.ratio() < row.target_ratio; }

void print_json_row(const ResultRow& row) {
  using Json = nlohmann::ordered_json;
  Json object{{"name", row.name},
              {"input", row.input},
              {"peer", row.peer},
              {"ours_ns", row.orrery_ns},
              {"peer_ns", has_peer_time(row) ? Json(row.peer_ns) : Json()},
              {"ratio", has_peer_time(row) ? Json(row.ratio()) : Json()}};
  if (row.target_ratio > 0) object["target"] = row.target_ratio;
  if (!row.note.empty()) object["note"] = row.note;
  // `input` can be a file name that is not valid UTF-8, so invalid bytes are replaced.
  std::println("{}", object.dump(-1, ' ', false, Json::error_handler_t::replace));
}

/// Formats a time with two decimals below 100 ns, and with none otherwise.
std::string format_nanoseconds(double time_ns) {
  return std::format("{:.{}f}", time_ns, time_ns < 100 ? 2 : 0);
}

void print_table_header() {
  std::print(table_row_format, "row", "input", "Orrery, ns", "peer", "peer, ns", "ratio", "target", "");
}

void print_table_row(const ResultRow& row) {
  std::string peer_time = is_peer_missing(row) ? "missing" : "";
  std::string ratio;
  if (has_peer_time(row)) {
    peer_time = format_nanoseconds(row.peer_ns);
    ratio = std::format("{:.{}f}x", row.ratio(), row.ratio() < 3 ? 2 : 1);
  }
  const std::string target = row.target_ratio > 0 ? std::format("{:g}x", row.target_ratio) : "";
  const std::string note = (is_below_target(row) ? missed_target_prefix : "") + row.note;
  std::print(table_row_format, row.name, row.input, format_nanoseconds(row.orrery_ns), row.peer, peer_time,
             ratio, target, note);
}

}  // namespace

void Report::add_row(const ResultRow& row) {
  if (is_below_target(row)) ++missed_target_count_;
  if (is_peer_missing(row)) ++missing_peer_count_;
  update_worst_row(row);
  if (use_json_) {
    print_json_row(row);
  } else {
    if (!has_printed_header_) print_table_header();
    has_printed_header_ = true;
    print_table_row(row);
  }
  std::fflush(stdout);
}

void Report::time_and_add_row(ResultRow row, const TimedFunction& run_orrery, const TimedFunction& run_peer,
                              std::size_t operation_count) {
  const std::vector<double> times_ns =
      time_interleaved(run_peer ? std::vector{run_orrery, run_peer} : std::vector{run_orrery});
  row.orrery_ns = times_ns[0] / static_cast<double>(operation_count);
  row.peer_ns = run_peer ? times_ns[1] / static_cast<double>(operation_count) : 0;
  add_row(row);
}

std::string Report::record_target(bool is_met, const std::string& note) {
  if (is_met) return note;
  ++missed_target_count_;
  return missed_target_prefix + note;
}

void Report::check_result(bool is_correct, const std::string& failure_message) {
  if (is_correct) return;
  ++failed_check_count_;
  std::println(stderr, "FAILED: {}", failure_message);
}

void Report::print_summary() const {
  std::println(stderr, "{} checks failed, {} targets missed, {} rows without their peer", failed_check_count_,
               missed_target_count_, missing_peer_count_);
}

void Report::update_worst_row(const ResultRow& row) {
  if (row.peer_ns == 0 || row.target_ratio == 0) return;
  const auto worst_row = std::ranges::find_if(
      worst_rows_, [&](const ResultRow& other) { return other.name == row.name && other.peer == row.peer; });
  if (worst_row == worst_rows_.end()) {
    worst_rows_.push_back(row);
  } else if (row.ratio() < worst_row->ratio()) {
    *worst_row = row;
  }
}

}  // namespace orrery::bench
