#pragma once

#include <functional>
#include <string>

#include "engine/base/text.h"

namespace cosift {

/// A value for each sample or feature, read when it is wanted; empty where it is missing.
struct Annotation {
  std::string name;
  std::function<Names()> values;
  bool is_categorical = false;  ///< Whether the file says so, even if the values are numbers.
  std::function<Names()> levels = {};  ///< In the order that the file declares, if it does.

  static Annotation of(std::string name, Names values);
  /// `prefix`1, `prefix`2, …, for a file that has no names.
  static Annotation numbered(const std::string& prefix, Index count);
};

}  // namespace cosift
