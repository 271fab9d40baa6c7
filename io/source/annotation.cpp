#include "io/source/annotation.h"

#include <memory>
#include <utility>

namespace cosift {

Annotation Annotation::of(std::string name, Names values) {
  return {std::move(name),
          [kept = std::make_shared<const Names>(std::move(values))] { return *kept; }};
}

Annotation Annotation::numbered(const std::string& prefix, Index count) {
  return {"", [prefix, count] {
            Names names;
            for (Index i = 1; i <= count; ++i) names.push_back(prefix + std::to_string(i));
            return names;
          }};
}

}  // namespace cosift
