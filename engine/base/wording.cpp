#include "engine/base/wording.h"

namespace cosift {

std::string replace_markers(std::string_view message, const WordFor& word_for) {
  constexpr std::string_view open = "⟦";
  constexpr std::string_view close = "⟧";
  constexpr auto nowhere = std::string_view::npos;
  std::string text;
  for (auto begin = message.find(open); begin != nowhere; begin = message.find(open)) {
    text += message.substr(0, begin);
    message.remove_prefix(begin + open.size());
    const std::string name(
        message.substr(0, message.find_first_not_of("abcdefghijklmnopqrstuvwxyz_-")));
    const std::string_view rest = message.substr(name.size());
    // A quoted value may hold brackets of its own.
    const auto quote = rest.starts_with("='") ? rest.find("'⟧") : nowhere;
    const auto end = quote != nowhere ? quote + 1 : rest.find(close);
    // Such brackets around anything else are from a user's own text.
    if (name.empty() || end == nowhere || (end > 0 && !rest.starts_with('='))) {
      text += open;
      continue;
    }
    text += word_for(name, end > 0 ? rest.substr(1, end - 1) : "");
    message = rest.substr(end + close.size());
  }
  return text.append(message);
}

std::string Vocabulary::respell(std::string_view message) const {
  return replace_markers(message, [&](const std::string& name, std::string_view value) {
    std::string word = words.contains(name) ? words.at(name) : prefix + name;
    if (!value.empty()) word.append(" ").append(value);
    return word;
  });
}

}  // namespace cosift
