#pragma once

#include "io/source/source.h"

namespace cosift {

/// Takes tallies of unassigned reads, and features of other types such as antibodies or decoys, out
/// of a file of any format, and notes them. Those that --measured or the model names stay.
void set_aside_non_genes(Source& source, const ReadOptions& options);

}  // namespace cosift
