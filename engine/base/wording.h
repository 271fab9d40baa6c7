#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace cosift {

/// The engine's messages name a setting or a study as ⟦name⟧, since each front end has its own word
/// for it.
struct Vocabulary {
  std::map<std::string, std::string, std::less<>> words;
  std::string prefix = {};  ///< A name that has no word is given with this in front.

  std::string respell(std::string_view message) const;
};

}  // namespace cosift
