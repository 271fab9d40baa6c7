#pragma once

#include <string>
#include <string_view>

#include "drivers/cli/arguments.h"
#include "drivers/package/package.h"

namespace cosift::package {

/// Translates between the command line's options and a package's arguments.
class Language {
 public:
  explicit Language(Words words) : words_(std::move(words)) {}

  /// A command's syntax, without what only files and folders need.
  static Syntax in_memory(Syntax syntax);

  /// Refuses an argument that the syntax lacks, and several values where one belongs.
  OptionValues options_of(const std::map<std::string, Texts>& arguments,
                          const Syntax& syntax) const;

  /// A message with the package's words in place of its markers.
  std::string respell(std::string_view message) const;

 private:
  std::string name_of(const std::string& option) const;
  std::string word_for(const std::string& name, std::string_view value) const;

  Words words_;
};

}  // namespace cosift::package
