#pragma once

#include <orrery/render/device.hpp>

#include "core/format.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace orrery::detail::render {

/// The device with its limits lowered to the caller's, and a log of the fallbacks that those limits caused.
class DeviceCapabilities {
 public:
  DeviceCapabilities(Device actual_device, const Limits& limits) : device(std::move(actual_device)) {
    for (const Limits::Field& field : Limits::fields)
      device.limits.*field.value = std::min(device.limits.*field.value, limits.*field.value);
  }

  /// Returns "<OpenGL name of limit> is <value>".
  [[nodiscard]] std::string describe_limit(int Limits::* limit) const {
    return format_text("{} is {}", std::ranges::find(Limits::fields, limit, &Limits::Field::value)->name,
                       device.limits.*limit);
  }

  /// Returns "<needed> are needed, but <OpenGL name of limit> is <value>".
  [[nodiscard]] std::string describe_shortfall(int Limits::* limit, std::size_t needed) const {
    return format_text("{} are needed, but {}", needed, describe_limit(limit));
  }

  /// Throws the Error for `contents`, a plural noun phrase, whose `texel_count` exceeds
  /// `Limits::buffer_texels`.
  [[noreturn]] void throw_buffer_too_large(std::string_view contents, std::size_t texel_count) const {
    throw_error("{} do not fit the device: {}", contents,
                describe_shortfall(&Limits::buffer_texels, texel_count));
  }

  /// Returns the smaller of `requested` and `limit`. Reports `fallback` if `requested` exceeds the limit.
  int clamp_to_limit(int Limits::* limit, int requested, const char* fallback) {
    if (requested <= device.limits.*limit) return requested;
    report_fallback(format_text("{}: {}", fallback, describe_shortfall(limit, requested)));
    return device.limits.*limit;
  }

  /// Queues `fallback` for `take_fallbacks`, unless the same text has been reported before.
  void report_fallback(const std::string& fallback) {
    if (reported_.insert(fallback).second) pending_.push_back(fallback);
  }
  std::vector<std::string> take_fallbacks() { return std::exchange(pending_, {}); }

  Device device;
  /// Whether clip-space depth can range from 0 to 1, which a floating-point depth buffer needs to be precise.
  bool has_clip_control = false;
  /// The largest degree of anisotropic filtering, which is 1 without the extension.
  int max_anisotropy = 1;

 private:
  std::set<std::string> reported_;
  std::vector<std::string> pending_;
};

}  // namespace orrery::detail::render
