#pragma once

#include <orrery/core/cancelled.hpp>

#include <functional>

namespace orrery::detail {

/// Passes the completed `fraction` to `callback`, unless that is empty. Throws Cancelled if it returns false.
inline void report_fraction(const std::function<bool(double)>& callback, double fraction) {
  if (callback && !callback(fraction)) throw Cancelled();
}

}  // namespace orrery::detail
