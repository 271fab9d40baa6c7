#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/base/params.h"
#include "engine/base/wording.h"

namespace cosift {

struct OptionSpec {
  enum class Use : std::uint8_t { optional, required, repeatable };

  std::string name;
  std::string value_name;  ///< Empty for a flag.
  std::string help;
  std::string default_text = {};
  Use use = Use::optional;
  char letter = 0;
  std::string section = {};  ///< Its heading in the help; empty for the main options.
  Names alternatives = {};   ///< Options with which a required one may be left out.

  bool is_flag() const { return value_name.empty(); }
};

/// What a command accepts.
struct Syntax {
  std::string command;
  Names operands;  ///< "DATA": all are required, and there may be several DATA.
  std::vector<OptionSpec> options;
  bool shows_usage = true;  ///< In errors. A package has no command line to show.

  /// "cosift fit DATA --label COLUMN -o DIR [options]".
  std::string usage() const;
  /// Those of the options, in order of appearance.
  Names sections() const;
};

/// The parts of a value with commas between them; `\,` is a comma within a part.
Names comma_list(const std::string& text);

/// Options by name, and operands by their upper-case name. A flag that is set holds "true".
using OptionValues = std::map<std::string, Names>;

/// A command's arguments, from the command line over the config file over the defaults.
class Arguments {
 public:
  /// Refuses if something required is absent.
  Arguments(const Syntax& syntax, const OptionValues& command_line, OptionValues config);

  bool has(const std::string& name) const { return values_.contains(name); }
  const std::string& text(const std::string& name) const { return values_.at(name).back(); }
  std::string text_or_empty(const std::string& name) const { return has(name) ? text(name) : ""; }
  Index integer(const std::string& name, IntegerRange range) const;
  double real(const std::string& name, RealRange range) const;
  /// The position of the value among `choices`; the first if the option is absent.
  template <class Enum>
  Enum choice(const std::string& name, const Names& choices) const {
    return enumerator<Enum>(
        choices, has(name) ? std::get<std::string>(parse_value(choices, text(name), marker(name)))
                           : choices[0]);
  }

  /// The value as a `comma_list`. None if it is absent.
  Names list(const std::string& name) const;

  /// Every value of a repeatable option, those that win last.
  Names all(const std::string& name) const;

  /// Whether the user gave it, and not its default.
  bool is_given(const std::string& name) const { return has(name) && !defaulted_.contains(name); }
  /// Whether it has the value that it would have if it were not given.
  bool is_default(const std::string& name) const;
  const std::string& default_of(const std::string& name) const { return defaults_.at(name); }
  /// For a default that depends on other options, or that a resumed run keeps. Empty text means
  /// none.
  void set_default(const std::string& name, const std::string& text);

  const Syntax& syntax() const { return *syntax_; }

 private:
  const Syntax* syntax_;
  OptionValues values_;
  std::map<std::string, std::string> defaults_;
  std::set<std::string> defaulted_;
};

}  // namespace cosift
