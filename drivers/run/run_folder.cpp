#include "drivers/run/run_folder.h"

#include <filesystem>
#include <utility>

#include "io/output/atomic_commit.h"
#include "io/output/summary.h"

namespace cosift {

std::optional<RunKey> key_to_resume(const std::string& folder) {
  const Checkpoints checkpoints(folder);
  if (auto intent = checkpoints.intent()) return intent;
  if (auto key = checkpoints.key()) return key;
  std::error_code ignored;
  if (!std::filesystem::exists(std::filesystem::path(folder) / "summary.json", ignored)) return {};
  return Summary::read(folder).key;
}

RunFolder::RunFolder(const Job& job, Destination destination, RunKey key)
    : job_(job),
      destination_(std::move(destination)),
      checkpoints_(destination_.path),
      key_(std::move(key)) {
  for (auto& [name, value] : key_.settings) value = as_stored(value);
  job.comm.on_root([&] { claim(); });
}

// A run that saved nothing leaves nothing, but for its leave to replace earlier results.
RunFolder::~RunFolder() {
  if (!folder_) return;
  try {
    if (has_begun_ && !checkpoints_.hold_work()) {
      if (!is_finished_ && !folder_->earlier_results().empty()) checkpoints_.keep_key_as_intent();
      checkpoints_.remove();
    } else if (!has_begun_ && withdraws_intent_) {
      checkpoints_.remove_intent();
    }
  } catch (const std::exception&) {
    return;  // Out of memory. What is left is what a crash would leave.
  }
}

void RunFolder::claim() {
  const std::string& name = path();
  if (destination_.force && destination_.resume)
    throw input_error("⟦force⟧ starts afresh and ⟦resume⟧ goes on. Give one of them.");
  folder_ = std::make_unique<ResultFolder>(name, destination_.inputs);
  for (const std::string& input : destination_.inputs) atomic_commit::require_complete(input);
  const Names& results = folder_->earlier_results();
  if (results.empty() && !checkpoints_.exist()) return;
  if (destination_.force) {
    announce_replacement();
    return;
  }
  if (!destination_.resume) {
    if (checkpoints_.exist())
      throw input_error(
          "'{}' holds an unfinished run. Add ⟦resume⟧ to its command to go on, or ⟦force⟧ to start "
          "afresh.",
          name);
    throw input_error(
        "'{}' already holds results ({}). Add ⟦force⟧ to replace them, or choose another "
        "⟦output_folder⟧.",
        name, list_names(results));
  }
  const std::optional<RunKey> intent = checkpoints_.intent();
  is_replacing_ = intent && key_.has_settings_of(*intent);
  if (is_replacing_) {
    if (!intent->data.empty()) earlier_ = intent;
    return;
  }
  earlier_ = checkpoints_.key();
  // Checkpoints without a key give no leave to replace results.
  is_finished_ = !earlier_ && !results.empty();
  if (is_finished_) earlier_ = Summary::read(name).key;
  if (earlier_) key_.require_same_as(*earlier_, name);
}

// Earlier checkpoints stay until the data prove readable. Till then the intent tells --resume that
// this run, and not theirs, is the one to go on with.
void RunFolder::announce_replacement() {
  folder_->require_replaceable();
  is_replacing_ = true;
  if (!destination_.is_resumable) return;
  withdraws_intent_ = true;
  try {
    checkpoints_.save_intent(key_);
  } catch (const Error&) {
    return;  // A full disk may have room once those checkpoints are gone.
  }
}

void RunFolder::clear_checkpoints() const {
  checkpoints_.remove();
  if (destination_.is_resumable) checkpoints_.save_key();
}

bool RunFolder::begin_work(std::uint64_t fingerprint) {
  key_.data = fmt::format("{:016x}", job_.comm.from_root(fingerprint));
  checkpoints_.use(key_);
  job_.comm.on_root([&] {
    if (earlier_) key_.require_same_as(*earlier_, path());
    has_begun_ = true;
    // A --force that was stopped while it read has left this very run's work whole.
    const std::optional<RunKey> saved = destination_.resume ? checkpoints_.key() : std::nullopt;
    const bool is_own_work = saved && key_.has_settings_of(*saved) && saved->data == key_.data;
    if (is_replacing_ && !is_own_work) clear_checkpoints();
    if (!is_finished_) checkpoints_.remove_intent();
  });
  if (!job_.comm.from_root(is_finished_)) return true;
  job_.console.say(fmt::format("This run has already finished. Results are in {}.", path()));
  return false;
}

}  // namespace cosift
