#pragma once

#include <string>
#include <vector>

#include "io/output/table.h"

namespace cosift {

struct Figure {
  std::string file;  ///< A name such as roc.svg.
  std::string svg;
};

/// The page's charts, for each method and class that a reader could choose. Node.js draws them;
/// refuses if it is absent.
std::vector<Figure> draw_figures(const Tables& tables);

}  // namespace cosift
