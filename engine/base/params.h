#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/base/text.h"

namespace cosift {

struct IntegerRange {
  Index least;
  Index most;
  bool or_auto = false;  ///< Whether the word "auto" is a value too.
};

struct RealRange {
  double least;
  double most;
  bool or_auto = false;           ///< Whether the word "auto" is a value too,
  std::string_view or_word = {};  ///< and another word that is.
};

/// The values that a setting may take. Ranges include both ends.
using Domain = std::variant<IntegerRange, RealRange, Names>;
using ParamValue = std::variant<Index, double, std::string>;

/// Declares one parameter; help and validation both come from it.
struct ParamSpec {
  std::string name;
  std::string default_text;
  Domain domain;
  std::string help;
};

/// "a whole number from 1 to 10", "one of auto, exact".
std::string describe(const Domain& domain);

/// Reads `text` as a value of `domain`. Errors call the setting `what`.
ParamValue parse_value(const Domain& domain, std::string_view text, std::string_view what);

/// Refuses a value outside `range`. The error calls the setting `what`.
void require_within(IntegerRange range, Index value, std::string_view what);

/// Checked values for a list of specs, starting at the defaults.
class Params {
 public:
  explicit Params(std::vector<ParamSpec> specs);

  bool has(const std::string& name) const { return values_.contains(name); }
  Params& set(const std::string& name, std::string_view text);

  Index integer(const std::string& name) const { return std::get<Index>(values_.at(name)); }
  double real(const std::string& name) const { return std::get<double>(values_.at(name)); }
  const std::string& choice(const std::string& name) const {
    return std::get<std::string>(values_.at(name));
  }

  bool is_auto(const std::string& name) const { return values_.at(name) == ParamValue("auto"); }

  bool is_number(const std::string& name) const {
    return !std::holds_alternative<std::string>(values_.at(name));
  }
  /// Those of `names` that are not at their defaults.
  Names changed_among(const Names& names) const;

  Names names() const;
  const std::map<std::string, ParamValue>& values() const { return values_; }

 private:
  std::vector<ParamSpec> specs_;
  std::map<std::string, ParamValue> values_;
};

/// The error for a parameter that is not among `known`. `advice` ends it.
[[noreturn]] void refuse_parameter(std::string_view name, const Names& known,
                                   std::string_view advice = {});

}  // namespace cosift
