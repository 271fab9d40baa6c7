#include "io/text/unicode.h"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

namespace cosift {

std::optional<std::string> composed(std::string_view text) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 std::ssize(text), &result, UTF8PROC_COMPOSE);
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (size < 0) return std::nullopt;
  return std::string(result, result + size);
}

}  // namespace cosift
