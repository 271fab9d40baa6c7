#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "engine/base/index.h"

struct zip;  // NOLINT(readability-identifier-naming): libzip's.

namespace cosift {

/// An opening tag. Names are without their namespace's prefix.
struct XmlTag {
  std::string_view name;
  const char** attributes;

  /// Empty if the tag lacks it.
  std::string_view attribute(std::string_view wanted) const;
};

struct XmlListener {
  std::function<void(const XmlTag&)> open;
  /// With the text since the tag before, which is all that an element without children holds.
  std::function<void(std::string_view name, const std::string& text)> close = {};
};

/// A zip archive of XML documents, each parsed as it is unpacked.
class ZippedXml {
 public:
  /// The parts that are read may unpack to `most_bytes` together.
  ZippedXml(std::string file, Index most_bytes);

  bool has(const std::string& part) const;
  void parse(const std::string& part, const XmlListener& listener);

  [[noreturn]] void refuse_damaged(std::string_view cause) const;
  [[noreturn]] void refuse_too_large() const;

 private:
  std::string file_;
  std::shared_ptr<zip> archive_;
  Index most_bytes_;
  Index unpacked_ = 0;
};

}  // namespace cosift
