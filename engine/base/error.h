#pragma once

#include <fmt/core.h>
#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace cosift {

/// A failure with a message for the user. Throw it only where every rank will throw it too, or
/// inside Communicator::agree: it unwinds without aborting the job.
class Error : public std::runtime_error {
 public:
  /// The values are the program's exit codes.
  enum class Kind : std::uint8_t { runtime = 1, input = 2, stopped = 75 };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// Bad usage or input. The message names the cause and the mend.
template <class... Args>
Error input_error(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::input, fmt::format(format, std::forward<Args>(args)...)};
}

/// A failure of the machine or of the arithmetic.
template <class... Args>
Error run_error(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::runtime, fmt::format(format, std::forward<Args>(args)...)};
}

}  // namespace cosift
