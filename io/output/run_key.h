#pragma once

#include <map>
#include <string>

namespace cosift {

/// What a run's checkpoints belong to. Never the rank count.
struct RunKey {
  using Settings = std::map<std::string, std::string>;

  Settings settings;
  std::string data = {};  ///< A fingerprint; empty while the data are not yet read.

  /// `settings` are all values in force, defaults included. `defaults` are what they would be if
  /// none were given, by "--option" and by "method.parameter".
  static RunKey of(Settings settings, const Settings& defaults);

  /// The settings that were at the defaults of their time, named as `of` takes defaults.
  Settings left_at_defaults() const;

  /// A stored key that left its defaults out counts as having those of its time, and one that
  /// lacks a parameter as having it at its default.
  bool has_settings_of(const RunKey& earlier) const;
  /// Refuses to resume the work of `earlier` in `folder` if the two differ.
  void require_same_as(const RunKey& earlier, const std::string& folder) const;
};

}  // namespace cosift
