#include "drivers/run/run_folder.h"

#include <utility>

#include "io/output/summary.h"

namespace cosift {

RunFolder::RunFolder(const Job& job, Destination destination,
                     std::map<std::string, std::string> settings)
    : job_(job),
      destination_(std::move(destination)),
      checkpoints_(destination_.path),
      key_{std::move(settings)} {
  for (auto& [name, value] : key_.settings) value = as_stored(value);
  job.comm.on_root([&] { claim(); });
}

// A run that saved nothing leaves nothing.
RunFolder::~RunFolder() {
  if (folder_ && has_begun_ && !checkpoints_.hold_work()) checkpoints_.remove();
}

void RunFolder::claim() {
  const auto& [name, inputs, force, resume] = destination_;
  if (force && resume)
    throw input_error("--force starts afresh and --resume goes on. Give one of them.");
  folder_ = std::make_unique<ResultFolder>(name, inputs);
  const Names& results = folder_->earlier_results();
  if (force || (results.empty() && !checkpoints_.exist())) return;
  if (!resume) {
    if (checkpoints_.exist())
      throw input_error(
          "'{}' holds an unfinished run. Add --resume to its command to go on, or --force to start "
          "afresh.",
          name);
    throw input_error(
        "'{}' already holds results ({}). Add --force to replace them, or choose another folder "
        "with -o.",
        name, list_names(results));
  }
  is_finished_ = !checkpoints_.exist();
  earlier_ = is_finished_ ? Summary::read(name).key : checkpoints_.key();
  if (earlier_) key_.require_same_as(*earlier_, name);
}

bool RunFolder::begin_work(std::uint64_t fingerprint) {
  key_.data = fmt::format("{:016x}", job_.comm.from_root(fingerprint));
  checkpoints_.use(key_);
  job_.comm.on_root([&] {
    if (earlier_) key_.require_same_as(*earlier_, path());
    if (destination_.force) checkpoints_.remove();
  });
  has_begun_ = true;
  if (!job_.comm.from_root(is_finished_)) return true;
  job_.console.say(fmt::format("This run has already finished. Results are in {}.", path()));
  return false;
}

void RunFolder::commit() {
  folder_->commit();
  checkpoints_.remove();
}

}  // namespace cosift
