#include "engine/base/wording.h"

namespace cosift {

std::string Vocabulary::respell(std::string_view message) const {
  constexpr std::string_view open = "⟦";
  constexpr std::string_view close = "⟧";
  std::string text;
  for (auto end = message.find(close); end != std::string_view::npos; end = message.find(close)) {
    const auto begin = message.rfind(open, end);
    const std::string_view name =
        begin == std::string_view::npos ? "" : message.substr(0, end).substr(begin + open.size());
    // Such brackets around anything else are from a user's own text.
    if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_-") != name.npos) {
      text += message.substr(0, end + close.size());
    } else {
      const auto word = words.find(name);
      text += message.substr(0, begin);
      text += word != words.end() ? word->second : prefix + std::string(name);
    }
    message.remove_prefix(end + close.size());
  }
  return text.append(message);
}

}  // namespace cosift
