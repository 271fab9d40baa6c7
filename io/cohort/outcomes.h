#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/base/text.h"
#include "engine/cohort/outcome.h"
#include "io/cohort/input_file.h"

namespace cosift {

/// The annotations that hold a survival outcome, or else a continuous one.
struct OutcomeColumns {
  std::string time = {};
  std::string event = {};
  std::string event_value = {};  ///< Empty if the values are to say which is the event.
  std::string response = {};

  /// Classes if no column is named.
  OutcomeKind kind() const {
    return !response.empty() ? OutcomeKind::continuous
           : time.empty()    ? OutcomeKind::classes
                             : OutcomeKind::survival;
  }
};

/// Of every sample of a file. One that lacks its time or its event lacks both here.
struct SampleOutcomes {
  Outcome outcome;
  std::string event_value = {};  ///< As the file spells it; empty if no sample has the event.
  Names notes = {};
  Names warnings = {};
};

/// On the root. Refuses whatever could be read in two ways. `fate` tells what becomes of the
/// samples without an outcome.
SampleOutcomes read_outcomes(const InputFile& file, const OutcomeColumns& columns,
                             std::string_view fate = "left out");

/// Refuses outcomes from which no model can be learned.
void require_learnable(const SampleOutcomes& outcomes, const OutcomeColumns& columns,
                       const std::string& file);

}  // namespace cosift
