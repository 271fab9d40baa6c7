#pragma once

#include <filesystem>

#include "engine/base/text.h"
#include "io/output/staging.h"

/// How a run's results take the place of earlier ones. One rename makes them the folder's results,
/// still hidden. Then the earlier ones go, summary.json first, and the new ones come, summary.json
/// last. So the folder never shows files of two runs, shows summary.json only beside all of its
/// run's files, and whatever step a crash ends at, the next holder of its lock can go on from.
namespace cosift::atomic_commit {

/// The results that `folder` shows, summary.json first.
Names results_in(const std::filesystem::path& folder);

/// The one rename. `replaced` are the results that are to go.
void begin(Staging& staging, const Names& replaced);

/// The other steps, if any are left. The run's checkpoints go too. Needs the folder's lock.
void complete(const std::filesystem::path& folder);

/// Refuses to read `file` if it is a result in a folder whose commit is not complete.
void require_complete(const std::filesystem::path& file);

}  // namespace cosift::atomic_commit
