#include "io/source/source.h"

namespace cosift {

RowMatrix Source::read(const Indices& samples, const Indices& features,
                       const Progress& progress) const {
  return samples_in == SamplesIn::rows ? matrix.read(samples, features, false, progress)
                                       : matrix.read(features, samples, true, progress);
}

}  // namespace cosift
