#pragma once

#include "core/progress.hpp"

#include <algorithm>
#include <cstddef>

namespace orrery::detail::assets {

/// Passes the progress of reading one file to `ReadOptions::progress`. Each method throws Cancelled if that
/// returns false.
class ReadProgress {
 public:
  /// The fraction of the work that parsing usually is. The remainder is building the model.
  static constexpr double default_parse_fraction = 0.9;

  /// `callback` may be empty, and must outlive this object. `file_size` is in bytes.
  ReadProgress(const std::function<bool(double)>& callback, std::size_t file_size)
      : callback_(callback), file_size_(file_size), threshold_(callback ? compute_threshold(file_size) : 0) {}

  /// Reports that `fraction` of the work is complete, or repeats the last report if that was greater.
  void report(double fraction) {
    completed_fraction_ = std::max(completed_fraction_, fraction);
    report_fraction(callback_, completed_fraction_);
  }

  /// Reports that `index` of `count` records, such as nodes, have been parsed.
  void report_record(std::size_t index, std::size_t count) {
    report(default_parse_fraction * static_cast<double>(index) / static_cast<double>(count));
  }

  /// Reports that `byte_count` bytes remain to be parsed, if that is 1 MiB less than at the last such report.
  /// It otherwise costs one comparison. Parsing the whole file is `parse_fraction` of the work.
  [[gnu::always_inline]] void report_remaining_bytes(std::size_t byte_count,
                                                     double parse_fraction = default_parse_fraction) {
    if (byte_count < threshold_) [[unlikely]]
      report_chunk(byte_count, parse_fraction);
  }

 private:
  static std::size_t compute_threshold(std::size_t remaining_byte_count) {
    constexpr std::size_t chunk_size = std::size_t{1} << 20U;
    return remaining_byte_count - std::min(remaining_byte_count, chunk_size);
  }

  [[gnu::cold, gnu::noinline]] void report_chunk(std::size_t remaining_byte_count, double parse_fraction) {
    threshold_ = compute_threshold(remaining_byte_count);
    report(parse_fraction *
           (1 - static_cast<double>(remaining_byte_count) / static_cast<double>(file_size_)));
  }

  const std::function<bool(double)>& callback_;
  std::size_t file_size_;
  /// The next report is due when fewer bytes than this remain.
  std::size_t threshold_;
  double completed_fraction_ = 0;
};

}  // namespace orrery::detail::assets
