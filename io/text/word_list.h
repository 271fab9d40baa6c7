#pragma once

#include <string_view>

#include "engine/base/text.h"

namespace cosift {

/// Words or phrases, in order. All comparisons are exact.
class WordList {
 public:
  explicit WordList(std::string_view with_commas) : words_(split(with_commas, ',')) {}

  auto begin() const { return words_.begin(); }
  auto end() const { return words_.end(); }

  bool has(std::string_view word) const;
  bool has_any(const Names& words) const;
  bool has_all(const Names& words) const;

  // Whether one of the words is at the start of the text, at its end, or anywhere in it.
  bool starts(std::string_view text) const;
  bool ends(std::string_view text) const;
  bool occurs_in(std::string_view text) const;

 private:
  Names words_;
};

}  // namespace cosift
