#include "engine/base/wording.h"

namespace cosift {

std::string Vocabulary::respell(std::string_view message) const {
  constexpr std::string_view open = "⟦";
  constexpr std::string_view close = "⟧";
  std::string text;
  for (auto end = message.find(close); end != std::string_view::npos; end = message.find(close)) {
    const auto begin = message.rfind(open, end);
    if (begin == std::string_view::npos) {
      text += message.substr(0, end + close.size());
    } else {
      const std::string_view name = message.substr(0, end).substr(begin + open.size());
      const auto word = words.find(name);
      text += message.substr(0, begin);
      text += word != words.end() ? word->second : prefix + std::string(name);
    }
    message.remove_prefix(end + close.size());
  }
  return text.append(message);
}

}  // namespace cosift
