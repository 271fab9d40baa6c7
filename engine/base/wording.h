#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace cosift {

// A message names a setting or a study as ⟦name⟧, and a setting with its value as ⟦name=value⟧,
// since each front end has its own word for it. A user's text as a value is quoted as for a shell.

inline std::string marker(const std::string& name) {
  return "⟦" + name + "⟧";
}

/// `value` is empty if the marker has none.
using WordFor = std::function<std::string(const std::string& name, std::string_view value)>;

std::string replace_markers(std::string_view message, const WordFor& word_for);

/// For a front end that writes a value after its setting.
struct Vocabulary {
  std::map<std::string, std::string, std::less<>> words;
  std::string prefix = {};  ///< A name that has no word is given with this in front.

  std::string respell(std::string_view message) const;
};

}  // namespace cosift
