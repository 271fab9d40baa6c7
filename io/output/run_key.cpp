#include "io/output/run_key.h"

#include "engine/base/error.h"

namespace cosift {

void RunKey::require_same_as(const RunKey& earlier, const std::string& folder) const {
  const auto refuse = [&](const std::string& difference) {
    throw input_error(
        "cannot resume '{}', which was begun with {}. Run it as it was, start afresh with --force, "
        "or choose another -o.",
        folder, difference);
  };
  std::map<std::string, std::string> then = earlier.settings;
  std::map<std::string, std::string> now = settings;
  for (const auto* side : {&settings, &earlier.settings}) {
    for (const auto& [name, value] : *side) {
      if (then[name] != now[name])
        refuse(fmt::format("other settings: {} was '{}' and is now '{}'", name, then[name],
                           now[name]));
    }
  }
  if (!data.empty() && data != earlier.data)
    refuse("other data: the values, names or annotations differ");
}

}  // namespace cosift
