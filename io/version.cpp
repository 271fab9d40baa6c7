#include "io/version.h"

namespace cosift {

std::string_view version() {
  return COSIFT_VERSION;
}

}  // namespace cosift
