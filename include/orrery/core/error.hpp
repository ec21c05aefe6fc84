#pragma once

#include <stdexcept>

namespace orrery {

/// The exception that every layer throws for malformed data or an invalid argument, in every build type.
///
/// For an argument, `what()` gives the parameter's name, its valid range and its value. For a file, it starts
/// with the file's path.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace orrery
