#pragma once

#include <map>
#include <string>

namespace cosift {

/// What a run's checkpoints belong to. Never the rank count.
struct RunKey {
  std::map<std::string, std::string> settings;
  std::string data = {};  ///< A fingerprint; empty while the data are not yet read.

  /// `settings` are all values in force, defaults included.
  static RunKey of(std::map<std::string, std::string> settings);

  /// A stored key that left its defaults out counts as having those of its time.
  bool has_settings_of(const RunKey& other) const;
  /// Refuses to resume the work of `earlier` in `folder` if the two differ.
  void require_same_as(const RunKey& earlier, const std::string& folder) const;
};

}  // namespace cosift
