#pragma once

#include <orrery/core/error.hpp>

namespace orrery {

/// The exception that a function throws when its `progress` callback returns false.
class Cancelled : public Error {
 public:
  /// Creates an error with the message "cancelled".
  Cancelled() : Error("cancelled") {}
};

}  // namespace orrery
