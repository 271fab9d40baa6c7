#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/base/text.h"

namespace cosift {

/// Finds genes among names that another tool spelled. Equal names match first. A looser form then
/// matches only where no other name on either side shares it, so no two names are ever merged.
class GeneMatch {
 public:
  /// What two spellings of a gene may differ in, in the order in which that is tried.
  enum class Difference : std::uint8_t { none, version, second_name, r_syntax, letter_case };

  /// Whether the offered names should have all the wanted ones, as for a model, or only some.
  enum class Expect : bool { all, some };

  /// Either list may repeat names. Empty ones never match.
  GeneMatch(const Names& wanted, const Names& offered, Expect expect = Expect::all);

  /// How the offered names spell a wanted one; empty if they lack it.
  const std::string& of(const std::string& wanted) const;
  bool has(const std::string& wanted) const { return found_.contains(wanted); }
  /// How many different wanted names were found.
  Index count() const { return std::ssize(found_); }

  /// Says which of `used` matched only loosely. `sides` is such as "'list.txt' to 'data.tsv'".
  void report(const Names& used, std::string_view sides, Names& notes, Names& warnings) const;

  /// A sentence, with a space before it, on one of `absent` that had rivals; or nothing.
  std::string doubts(const Names& absent) const;

 private:
  struct Found {
    std::string name;
    Difference difference;
  };

  void match_loosely(const Names& wanted, const Names& offered);
  void drop_stray_cases();

  std::unordered_map<std::string, Found> found_;
  std::unordered_map<std::string, std::string> doubts_;
};

/// The different genes in a name such as `A /// B`; for most names, the name itself.
Names genes_within(const std::string& name);

}  // namespace cosift
